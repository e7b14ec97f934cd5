#pragma once

#include "harness/judge/result.h"
#include "harness/support/secrets.h"

namespace gamut {

// What the launches of a job printed, beside its journal.
constexpr const char* kLogName = "output.log";

// One job's results, a line each, written as they come so that no death of the writer loses one.
class Journal {
 public:
  struct Contents {
    bool started = false;
    bool finished = false;
    bool out_of_time = false;
    bool resumes = false;
    std::map<std::string, CaseResult> results;  // the last of each case
  };

  explicit Journal(const fs::path& job_folder, Secrets secrets = Secrets())
      : file_(job_folder / "journal.jsonl"), secrets_(std::move(secrets)) {}

  // With these results from before, and no others.
  void start(const std::vector<CaseResult>& kept = {}) const;
  // Tells the next worker to go on from what is here.
  void resume() const;
  void append(const CaseResult& result) const;
  void finish() const;
  void run_out_of_time() const;

  Contents read() const;

 private:
  fs::path file_;
  Secrets secrets_;
};

// Withholds them from all that a journal keeps of the result.
void hide_secrets(CaseResult& result, const Secrets& secrets);

}  // namespace gamut
