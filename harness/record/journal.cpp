#include "harness/record/journal.h"

#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "harness/record/free_text.h"
#include "harness/support/errors.h"

namespace gamut {

namespace {

constexpr std::string_view kFinished = R"("finished")";
constexpr std::string_view kOutOfTime = R"("out of time")";
constexpr std::string_view kResume = R"("resume")";

std::string line_of(const CaseResult& result, const Secrets& secrets) {
  return json_text(Audience::this_build, with_secrets_hidden(result, secrets)) + "\n";
}

}  // namespace

void Journal::start(const std::vector<CaseResult>& kept) const {
  std::string lines;
  for (const CaseResult& result : kept) lines += line_of(result, secrets_);
  replace_file(file_, lines);
}

void Journal::resume() const {
  if (fs::exists(file_)) append_to_file(file_, "\n" + std::string(kResume) + "\n");
}

void Journal::append(const CaseResult& result) const {
  append_to_file(file_, line_of(result, secrets_));
}

void Journal::finish() const {
  append_to_file(file_, std::string(kFinished) + "\n");
}

void Journal::run_out_of_time() const {
  append_to_file(file_, std::string(kOutOfTime) + "\n");
}

Journal::Contents Journal::read() const {
  Contents contents;
  contents.started = fs::exists(file_);
  if (!contents.started) return contents;
  std::istringstream lines(read_file(file_));
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.empty()) continue;
    contents.finished = line == kFinished;
    contents.out_of_time = line == kOutOfTime;
    contents.resumes = line == kResume;
    try {
      // A line that was cut short is no JSON, and is skipped.
      if (const auto result = parse_json<CaseResult>(line, "the journal", Audience::this_build))
        contents.results[result->name] = *result;
    } catch (const std::invalid_argument& error) {
      throw InputError(fmt::format("{}:{}: this is no result: {}; run again without --resume", file_.string(),
                                   number, error.what()));
    }
  }
  return contents;
}

JournalTail::News JournalTail::read() {
  News news;
  struct stat status {};
  if (stat(file_.c_str(), &status) != 0) return news;
  news.begins_anew = std::exchange(inode_, status.st_ino) != status.st_ino || status.st_size < offset_;
  if (news.begins_anew) offset_ = 0;
  std::ifstream lines(file_);
  lines.seekg(offset_);
  // A line without its end is still being written.
  for (std::string line; std::getline(lines, line) && !lines.eof(); offset_ += std::ssize(line) + 1) {
    try {
      if (auto result = parse_json<CaseResult>(line, "the journal", Audience::this_build))
        news.results.push_back(std::move(*result));
    } catch (const std::invalid_argument&) {
      continue;  // Journal::read names such a line, once the results are collected.
    }
  }
  return news;
}

}  // namespace gamut
