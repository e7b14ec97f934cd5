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
  const fs::path& file() const { return file_; }

 private:
  fs::path file_;
  Secrets secrets_;
};

// Follows a journal while a worker writes it.
class JournalTail {
 public:
  struct News {
    bool begins_anew = false;  // The worker has started the journal again, which voids the earlier news.
    std::vector<CaseResult> results;
  };

  explicit JournalTail(const fs::path& job_folder) : file_(Journal(job_folder).file()) {}

  News read();

 private:
  fs::path file_;
  ino_t inode_ = 0;
  std::streamoff offset_ = 0;
};

}  // namespace gamut
