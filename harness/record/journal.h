#pragma once

#include "harness/model/result.h"
#include "harness/support/secrets.h"

namespace gamut {

constexpr const char* kLogName = "output.log";

// A journal has a line for each result of a job, written at once so that none is lost if the worker dies.
class Journal {
 public:
  struct Contents {
    bool started = false;
    bool finished = false;
    bool out_of_time = false;
    bool resumes = false;
    std::map<std::string, CaseResult> results;
  };

  explicit Journal(const fs::path& job_folder, Secrets secrets = Secrets())
      : file_(job_folder / "journal.jsonl"), secrets_(std::move(secrets)) {}

  // The journal then holds only the kept results.
  void start(const std::vector<CaseResult>& kept = {}) const;
  void resume() const;
  void append(const CaseResult& result) const;
  void finish() const;
  void run_out_of_time() const;

  Contents read() const;

 private:
  fs::path file_;
  Secrets secrets_;
};

}  // namespace gamut
