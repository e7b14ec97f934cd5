// The harness handles a program only as a line of text. libexec/programs knows what the line means.
#pragma once

#include "harness/reproduce/failed_case.h"

namespace gamut {

struct TestProgram {
  std::string text;
  int ranks = 0;
  Strings calls{};
};
using TestPrograms = std::vector<TestProgram>;

class ProgramTool {
 public:
  ProgramTool(const FailedCase& failed, const Installation& installation);

  // From now on, no program has the trigger of a known defect other than the case's own.
  void start_steering();
  // From now on, a program may have the trigger of any known defect.
  void stop_steering();
  bool steers() const;

  // Returns parts of the case's own program, or the programs that resemble a written case.
  TestPrograms starting_points() const;
  TestPrograms simpler(const TestProgram& program, const std::string& step) const;

  std::string in_c(const TestProgram& program, const Failure& failure) const;
  // Returns a program of the folder `reproducers`, on the case's kinds of memory.
  std::string adapted(const fs::path& source) const;

 private:
  std::string ask(const std::string& command, const std::string& request) const;
  fs::path stored(const TestProgram& program) const;

  const FailedCase& failed_;
  fs::path tool_;
  Environment environment_;
  TemporaryFolder folder_;
};

}  // namespace gamut
