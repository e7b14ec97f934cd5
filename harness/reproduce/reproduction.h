// docs/reproduce.md describes the search for a C program, and the files that it ends with.
#pragma once

#include "harness/judge/status.h"
#include "harness/pipeline/selection.h"
#include "harness/reproduce/failed_case.h"

namespace gamut {

constexpr double kUsualSecondsToShrink = 40;

struct Reproduction {
  std::string source{};  // Without a source, `why_unconfirmed` says why there is none.
  int ranks = 0;
  // The program is one of Gamut's collection, and was not shrunk from a generated one.
  bool is_written = false;
  std::string title{};
  std::string section{};
  Strings seen{};  // The program showed the symptom in these lines, if it is confirmed.
  Strings compiler{"mpicc"};
  LaunchRecipe recipe{};
  Strings needless_settings{};  // The symptom stayed without these variables.
  bool needs_overwritten_heap = false;
  std::string why_unconfirmed{};

  bool is_confirmed() const { return !seen.empty(); }
};

// For any other case, the report has only the case's own launch line.
bool may_have_c_program(const std::string& case_name, const DataFiles& data);

Reproduction find_reproducer(const FailedCase& failed, Seconds time_to_shrink, const Context& context);

// Throws InputError if writing would replace a file of the user's.
void claim_reproducer_files(const fs::path& out);
void remove_reproducer_files(const fs::path& out);
// Writes report.md, reproducer.json and reproducer.c, and returns a sentence about them.
std::string write_reproduction(const FailedCase& failed, const Reproduction& reproduction,
                               const fs::path& out, const Context& context);

}  // namespace gamut
