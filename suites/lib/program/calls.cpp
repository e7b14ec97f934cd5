#include "suites/lib/program/calls.h"

#include <cctype>

namespace gamut::program {
namespace {

using Calls = std::vector<CallInfo>;

std::string uncapitalized(std::string word) {
  word.front() = static_cast<char>(std::tolower(word.front()));
  return word;
}

// `sections` has a section for the blocking, the non-blocking and, if there is one, the persistent form.
void add_forms(Calls& calls, CallFamily family, const std::string& stem, const Names& sections) {
  const bool is_collective = family != CallFamily::send && family != CallFamily::receive;
  calls.push_back({"MPI_" + stem, family, stem, CallForm::blocking, sections.at(0)});
  calls.push_back({"MPI_I" + uncapitalized(stem), family, stem, CallForm::nonblocking, sections.at(1),
                   family == CallFamily::exchange});
  if (sections.size() > 2)
    calls.push_back(
        {"MPI_" + stem + "_init", family, stem, CallForm::persistent, sections[2], is_collective});
}

void add_messages(Calls& calls) {
  add_forms(calls, CallFamily::send, "Send", {"3.2", "3.7", "3.9"});
  for (const char* stem : {"Ssend", "Bsend", "Rsend"})
    add_forms(calls, CallFamily::send, stem, {"3.4", "3.7", "3.9"});
  add_forms(calls, CallFamily::receive, "Recv", {"3.2", "3.7", "3.9"});
  add_forms(calls, CallFamily::receive, "Mrecv", {"3.8.3", "3.8.3"});
  for (const char* stem : {"Sendrecv", "Sendrecv_replace"})
    add_forms(calls, CallFamily::exchange, stem, {"3.2.7", "3.7.2"});
  calls.push_back({"MPI_Psend_init", CallFamily::partitioned, "Psend", CallForm::persistent, "4.2", true});
  for (const std::string stem : {"Pack", "Unpack"})
    calls.push_back({"MPI_" + stem, CallFamily::pack, stem, CallForm::blocking, "5.2"});
}

void add_collectives(Calls& calls) {
  const auto add = [&](CallFamily family, const Names& stems, const Names& sections) {
    for (const std::string& stem : stems) add_forms(calls, family, stem, sections);
  };
  add(CallFamily::movement, {"Bcast"}, {"6.4", "6.12.2", "6.13.2"});
  add(CallFamily::movement, {"Gather", "Gatherv"}, {"6.5", "6.12.3", "6.13.3"});
  add(CallFamily::movement, {"Scatter", "Scatterv"}, {"6.6", "6.12.4", "6.13.4"});
  add(CallFamily::movement, {"Allgather", "Allgatherv"}, {"6.7", "6.12.5", "6.13.5"});
  add(CallFamily::movement, {"Alltoall", "Alltoallv", "Alltoallw"}, {"6.8", "6.12.6", "6.13.6"});
  add(CallFamily::neighbours, {"Neighbor_allgather", "Neighbor_allgatherv"}, {"8.6.1", "8.7.1", "8.8.1"});
  add(CallFamily::neighbours, {"Neighbor_alltoall", "Neighbor_alltoallv", "Neighbor_alltoallw"},
      {"8.6.2", "8.7.2", "8.8.2"});
  add(CallFamily::reduction, {"Reduce"}, {"6.9.1", "6.12.7", "6.13.7"});
  add(CallFamily::reduction, {"Allreduce"}, {"6.9.6", "6.12.8", "6.13.8"});
  add(CallFamily::reduction, {"Reduce_scatter_block"}, {"6.10.1", "6.12.9", "6.13.9"});
  add(CallFamily::reduction, {"Reduce_scatter"}, {"6.10.2", "6.12.10", "6.13.10"});
  add(CallFamily::reduction, {"Scan"}, {"6.11.1", "6.12.11", "6.13.11"});
  add(CallFamily::reduction, {"Exscan"}, {"6.11.2", "6.12.12", "6.13.12"});
  calls.push_back({"MPI_Reduce_local", CallFamily::reduction, "Reduce_local", CallForm::blocking, "6.9.7"});
}

void add_window_calls(Calls& calls) {
  const std::vector<std::pair<std::string, std::string>> stems{
      {"Put", "12.3.1"}, {"Get", "12.3.2"}, {"Accumulate", "12.3.4"}, {"Get_accumulate", "12.3.4"}};
  for (const auto& [stem, section] : stems) {
    calls.push_back({"MPI_" + stem, CallFamily::window, stem, CallForm::blocking, section});
    calls.push_back(
        {"MPI_R" + uncapitalized(stem), CallFamily::window, stem, CallForm::nonblocking, "12.3.5"});
  }
  for (const std::string stem : {"Fetch_and_op", "Compare_and_swap"})
    calls.push_back({"MPI_" + stem, CallFamily::window, stem, CallForm::blocking, "12.3.4"});
}

void add_file_calls(Calls& calls) {
  const std::vector<std::pair<std::string, std::string>> endings{
      {"_at", "14.4.2"},  {"_at_all", "14.4.2"}, {"", "14.4.3"},
      {"_all", "14.4.3"}, {"_shared", "14.4.4"}, {"_ordered", "14.4.4"}};
  for (const char* direction : {"read", "write"}) {
    for (const auto& [ending, section] : endings) {
      const std::string stem = direction + ending;
      calls.push_back({"MPI_File_" + stem, CallFamily::file, stem, CallForm::blocking, section});
      if (ending != "_ordered")
        calls.push_back({"MPI_File_i" + stem, CallFamily::file, stem, CallForm::nonblocking, section});
      if (is_among(ending, {"_at_all", "_all", "_ordered"}))
        calls.push_back({"MPI_File_" + stem + "_begin", CallFamily::file, stem, CallForm::split, "14.4.5"});
    }
  }
}

Calls list_calls() {
  Calls calls;
  add_messages(calls);
  add_collectives(calls);
  add_window_calls(calls);
  add_file_calls(calls);
  for (CallInfo large : Calls(calls)) {
    if (large.is_atomic() || large.family == CallFamily::partitioned) continue;
    large.name += "_c";
    large.needs_mpi_4 = true;
    large.has_large_counts = true;
    calls.push_back(large);
  }
  return calls;
}

}  // namespace

bool CallInfo::is_message() const {
  return family == CallFamily::send || family == CallFamily::receive || family == CallFamily::exchange ||
         family == CallFamily::partitioned;
}

bool CallInfo::lists_counts() const {
  const bool moves_blocks = family == CallFamily::movement || family == CallFamily::neighbours;
  return stem == "Reduce_scatter" || (moves_blocks && (stem.back() == 'v' || stem.back() == 'w'));
}

bool CallInfo::takes_in_place() const {
  return (family == CallFamily::movement || family == CallFamily::reduction) &&
         !is({"Bcast", "Reduce_local"});
}

bool CallInfo::takes_two_groups() const {
  return is_message() || family == CallFamily::movement ||
         (family == CallFamily::reduction && !is({"Scan", "Exscan", "Reduce_local"}));
}

bool CallInfo::combines() const {
  return family == CallFamily::reduction || is({"Accumulate", "Get_accumulate", "Fetch_and_op"});
}

const std::vector<CallInfo>& all_calls() {
  static const Calls calls = list_calls();
  return calls;
}

const CallInfo* find_call(const std::string& name) {
  for (const CallInfo& call : all_calls()) {
    if (call.name == name) return &call;
  }
  return nullptr;
}

}  // namespace gamut::program
