#include "driver/notices.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "driver/state.h"

namespace softgpu {
namespace {

// A program that repeats itself must fill neither the disk nor the terminal.
constexpr std::size_t kMostTexts = 200;

// The line goes out in one write, because processes share the file. Nothing is allocated, because a signal
// handler calls this.
bool write_line(int file, const char* lead, const char* text) {
  std::array<char, 800> line{};
  const int length = std::snprintf(line.data(), line.size(), "%.64s%.700s\n", lead, text);
  return write(file, line.data(), static_cast<std::size_t>(length)) == length;
}

void tell_once(SoftgpuNotice notice, const std::string& text) {
  const Call call;
  if (call->observer == nullptr) {
    std::set<std::string>& told = call->told[notice];
    if (told.size() >= kMostTexts || !told.insert(text).second) return;
  }
  tell(notice, text.c_str());
}

}  // namespace

void tell(SoftgpuNotice notice, const char* text) {
  constexpr std::array kWords{"unmodelled", "fault", "note", "misuse", "kernel", "busy"};
  const SoftgpuObserver observer = driver().observer;
  if (observer != nullptr) observer(notice, text);
  const bool heard = log_line(kWords[notice], text) || observer != nullptr;
  if (notice == kSoftgpuFault || (notice == kSoftgpuMisuse && !heard)) write_line(STDERR_FILENO, "", text);
  if (notice == kSoftgpuUnmodelled && !heard) write_line(STDERR_FILENO, "softgpu: not modelled: ", text);
  if (notice == kSoftgpuKernel && !heard)
    write_line(STDERR_FILENO, "softgpu: cannot execute the kernel ", text);
}

void note(const std::string& text) {
  tell_once(kSoftgpuNote, "softgpu: " + text);
}

void misuse(const std::string& text) {
  tell_once(kSoftgpuMisuse, "softgpu: " + text);
}

CUresult refuse_kernel(const std::string& name) {
  tell_once(kSoftgpuKernel, name);
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult refuse_kernel(const std::string& name, const std::string& reason) {
  return refuse_kernel(name + ", although the toolkit has compiled it: " + reason);
}

CUresult unmodelled(const std::string& call) {
  tell_once(kSoftgpuUnmodelled, call);
  return CUDA_ERROR_NOT_SUPPORTED;
}

bool log_line(const char* word, const char* text) {
  const char* path = std::getenv("SOFTGPU_LOG");
  const int file = path != nullptr ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (file < 0) return false;
  std::array<char, 16> lead{};
  std::snprintf(lead.data(), lead.size(), "%s ", word);
  const bool written = write_line(file, lead.data(), text);
  close(file);
  return written;
}

}  // namespace softgpu
