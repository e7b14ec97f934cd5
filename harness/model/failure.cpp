#include "harness/model/failure.h"

#include "harness/support/regex.h"

namespace gamut {
namespace {

// How many bytes are wrong can vary by chance, where they are garbage, but not by a factor of two.
bool is_like_amount_wrong(const Failure& one, const Failure& other) {
  static const Regex amount(R"((\d{1,18})(?: of \d+)? bytes )");
  const double ours = std::stod(amount.capture(one.text).value_or("0"));
  const double theirs = std::stod(amount.capture(other.text).value_or("0"));
  return std::max(ours, theirs) <= 2 * std::min(ours, theirs);
}

}  // namespace

Verdict verdict_of(FailureKind kind) {
  switch (kind) {
    case FailureKind::crash:
      return Verdict::crash;
    case FailureKind::hang:
      return Verdict::hang;
    case FailureKind::printed_error:
      return Verdict::noisy;
    default:
      return Verdict::fail;
  }
}

std::string effect_of(FailureKind kind) {
  switch (kind) {
    case FailureKind::wrong_data:
      return "delivers wrong data";
    case FailureKind::wrong_status:
      return "gives a wrong status";
    case FailureKind::error:
      return "returns an error";
    case FailureKind::misuse:
      return "misuses device memory";
    case FailureKind::crash:
      return "crashes";
    case FailureKind::hang:
      return "hangs";
    case FailureKind::printed_error:
      return "prints an error";
    case FailureKind::check:
      break;
  }
  return "fails a check";
}

std::string describe(const MpiCall& call) {
  std::string text = call.name;
  if (call.count) text += fmt::format("{}{} {}", text.empty() ? "" : " of ", *call.count, call.datatype);
  if (!call.operation.empty()) text += " with " + call.operation;
  return text;
}

std::string describe(const Failure& failure) {
  const bool names_rank_itself = failure.text.starts_with("rank ");
  std::string text = failure.text;
  if (failure.rank && !names_rank_itself) text = fmt::format("rank {}: {}", *failure.rank, text);
  if (const std::string call = describe(failure.call); !call.empty())
    text.insert(std::min(text.find('\n'), text.size()), " [" + call + "]");
  return text;
}

std::string essence(const Failure& failure) {
  static const Regex varying(
      R"(\[[^\]]*\] *|expected( [0-9a-f]{2})+, found( [0-9a-f]{2})+| \(\w+\.\w+:\d+\))");
  return line_shape(varying.replaced_in(failure.text.substr(0, failure.text.find('\n')), ""));
}

bool are_alike(const Failure& one, const Failure& other) {
  if (verdict_of(one.kind) != verdict_of(other.kind)) return false;
  if (one.kind == FailureKind::hang) return true;
  // Which rank dies first, and what the launcher makes of that, is chance.
  if (one.kind == FailureKind::crash)
    return one.function.empty() || other.function.empty() || one.function == other.function;
  if (one.text != other.text && essence(one) != essence(other)) return false;
  if (!one.call.count || !other.call.count) return true;
  return describe(one.call) == describe(other.call) &&
         (one.kind != FailureKind::wrong_data || one.text == other.text || is_like_amount_wrong(one, other));
}

std::string line_shape(std::string_view line) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0; };
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  std::string shape;
  for (const auto* start = line.begin(); start != line.end();) {
    const auto* end = std::max(std::find_if_not(start, line.end(), is_word), start + 1);
    shape += std::any_of(start, end, is_digit) ? std::string_view("#") : std::string_view(start, end);
    start = end;
  }
  return shape;
}

}  // namespace gamut
