#include "suites/lib/program/tool/expressions.h"

#include <array>

namespace gamut::program {
namespace {

std::string compared_with(RankSet ranks, const std::string& comparison, const std::string& separator) {
  Names parts;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank]) parts.push_back("rank " + comparison + " " + std::to_string(rank));
  }
  return joined(parts, separator);
}

Progression progression_with_step(const std::vector<ExpectedCell>& cells, long cell, long step) {
  const auto is_alike = [&](long other) {
    return other >= 0 && other < static_cast<long>(cells.size()) && cells[other].is_defined &&
           cells[other].has_arrived == cells[cell].has_arrived;
  };
  long long rise = 0;
  if (is_alike(cell + step)) {
    rise = cells[cell + step].value - cells[cell].value;
  } else if (is_alike(cell - step)) {
    rise = cells[cell].value - cells[cell - step].value;
  }
  long first = cell;
  long last = cell;
  while (is_alike(first - step) && cells[first - step].value + rise == cells[first].value) first -= step;
  while (is_alike(last + step) && cells[last].value + rise == cells[last + step].value) last += step;
  return {first, step, (last - first) / step + 1, cells[first].value, rise};
}

}  // namespace

std::string joined(const Names& parts, const std::string& separator) {
  std::string text;
  for (const std::string& part : parts) text += (&part == &parts.front() ? "" : separator) + part;
  return text;
}

std::string c_type_of(Element element) {
  constexpr std::array kTypes{"int",  "signed char",   "short",  "unsigned",
                              "long", "unsigned long", "double", "MPI_Offset"};
  return kTypes.at(static_cast<std::size_t>(element));
}

std::string condition_for(RankSet ranks, RankSet among) {
  const RankSet others = among & ~ranks;
  if (others.none()) return "";
  return ranks.count() <= others.count() ? compared_with(ranks, "==", " || ")
                                         : compared_with(others, "!=", " && ");
}

std::string by_rank(const Names& texts, RankSet ranks) {
  std::map<std::string, RankSet> users;
  bool is_own_number = true;
  for (std::size_t rank = 0; rank < texts.size(); ++rank) {
    if (!ranks[rank]) continue;
    users[texts[rank]].set(rank);
    is_own_number = is_own_number && texts[rank] == std::to_string(rank);
  }
  if (is_own_number && users.size() > 1) return "rank";
  const auto commonest = std::max_element(users.begin(), users.end(), [](const auto& one, const auto& other) {
    return one.second.count() < other.second.count();
  });
  std::string expression;
  for (const auto& [text, of_text] : users) {
    if (text != commonest->first) expression += compared_with(of_text, "==", " || ") + " ? " + text + " : ";
  }
  return expression + commonest->first;
}

Progression progression_through(const std::vector<ExpectedCell>& cells, long cell) {
  constexpr long kWidestStep = 64;
  Progression longest{cell, 1, 1, cells.at(cell).value, 0};
  for (long step = 1; step <= kWidestStep; ++step) {
    const Progression other = progression_with_step(cells, cell, step);
    // Any two cells make a progression, which would explain nothing.
    if (other.length > std::max(longest.length, step == 1 ? 1L : 2L)) longest = other;
  }
  return longest;
}

std::string linear_in_i(long long first, long long step) {
  if (step == 0) return std::to_string(first);
  std::string term = std::abs(step) == 1 ? "i" : std::to_string(std::abs(step)) + " * i";
  if (first == 0 && step > 0) return term;
  return std::to_string(first) + (step > 0 ? " + " : " - ") + term;
}

}  // namespace gamut::program
