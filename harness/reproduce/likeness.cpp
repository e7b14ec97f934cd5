#include "harness/reproduce/likeness.h"

#include "harness/support/regex.h"

namespace gamut {
namespace {

// Shrinking may replace the call that returns the error, as when MPI_Test becomes MPI_Wait.
std::string error_class_in(const Failure& failure) {
  return line_shape(Regex("returned an error: ([^,:\n]*)").capture(failure.text).value_or(""));
}

}  // namespace

bool has_same_symptom(const Failure& sought, const Failure& found) {
  if (sought.kind != found.kind) return false;
  switch (sought.kind) {
    case FailureKind::crash:
      // Where a corrupt heap brings a rank down is chance, but softgpu names a fault at once.
      return sought.text.starts_with("softgpu: ") == found.text.starts_with("softgpu: ");
    case FailureKind::error:
      return error_class_in(sought) == error_class_in(found);
    case FailureKind::printed_error:
      return essence(sought) == essence(found);
    default:
      return true;
  }
}

}  // namespace gamut
