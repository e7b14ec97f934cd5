#pragma once

#include <deque>
#include <exception>

#include "harness/support/secrets.h"

namespace gamut {

// Appends what one launch prints to a file, without its secrets. It keeps the start and the end of a flood.
class LogFile {
 public:
  static constexpr std::size_t kLargestStart = std::size_t{768} << 10;
  static constexpr std::size_t kLargestEnd = std::size_t{255} << 10;

  LogFile(fs::path file, Secrets secrets) : file_(std::move(file)), secrets_(std::move(secrets)) {}

  void add_line(std::string_view line);
  // This never throws, so that a full disk does not keep the caller from ending its ranks.
  void flush();
  // Throws std::system_error if any line could not be written.
  void finish();

 private:
  fs::path file_;
  Secrets secrets_;
  std::string unwritten_;
  std::size_t start_size_ = 0;
  std::deque<std::string> end_;
  std::size_t end_size_ = 0;
  std::size_t lines_left_out_ = 0;
  std::exception_ptr error_;
};

}  // namespace gamut
