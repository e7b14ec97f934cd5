#include "harness/support/log_file.h"

namespace gamut {

void LogFile::add_line(std::string_view line) {
  if (file_.empty()) return;
  std::string text = secrets_.hidden_in(line) + "\n";
  if (end_.empty() && start_size_ + text.size() <= kLargestStart) {
    start_size_ += text.size();
    unwritten_ += text;
    return;
  }
  end_size_ += text.size();
  end_.push_back(std::move(text));
  while (end_size_ > kLargestEnd && end_.size() > 1) {
    end_size_ -= end_.front().size();
    end_.pop_front();
    ++lines_left_out_;
  }
}

void LogFile::flush() try {
  if (!unwritten_.empty()) append_to_file(file_, std::exchange(unwritten_, ""));
} catch (const std::system_error&) {
  error_ = std::current_exception();
}

void LogFile::finish() {
  if (lines_left_out_ != 0) unwritten_ += fmt::format("--- {} lines are left out\n", lines_left_out_);
  for (const std::string& line : end_) unwritten_ += line;
  end_.clear();
  flush();
  if (error_) std::rethrow_exception(error_);
}

}  // namespace gamut
