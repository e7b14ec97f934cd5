// The MPI calls that a program can make.
#pragma once

#include "suites/lib/program/choices.h"

namespace gamut::program {

enum class CallFamily {
  send,
  receive,
  exchange,
  partitioned,
  pack,
  movement,
  neighbours,
  reduction,
  window,
  file
};

// A split call, such as MPI_File_read_all_begin, is completed by another call of its own.
enum class CallForm { blocking, nonblocking, persistent, split };

struct CallInfo {
  std::string name;
  CallFamily family;
  std::string stem;  // The forms of a call share this, such as "Bcast", "Put" or "read_at_all".
  CallForm form;
  std::string section;  // This is a section of MPI 4.1.
  bool needs_mpi_4 = false;
  bool has_large_counts = false;  // The name ends in _c.

  bool is(const Names& stems) const { return is_among(stem, stems); }
  bool stem_has(const std::string& part) const { return stem.find(part) != std::string::npos; }

  bool is_local() const { return family == CallFamily::pack || stem == "Reduce_local"; }
  bool is_message() const;
  bool has_root() const { return is({"Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Reduce"}); }
  // The call takes arrays of counts.
  bool lists_counts() const;
  bool takes_in_place() const;
  bool takes_two_groups() const;
  bool is_atomic() const { return is({"Fetch_and_op", "Compare_and_swap"}); }
  bool combines() const;
  bool uses_shared_pointer() const { return stem_has("_shared") || stem_has("_ordered"); }
  bool reads_file() const { return family == CallFamily::file && stem_has("read"); }
};

const std::vector<CallInfo>& all_calls();

// Returns null if a program cannot make this call.
const CallInfo* find_call(const std::string& name);

}  // namespace gamut::program
