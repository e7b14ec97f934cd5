// Finds a small generated program with the symptom of a case. The suite `generated` runs the candidates, many
// in one launch.
#pragma once

#include <span>

#include "harness/launch/transcript.h"
#include "harness/reproduce/program_tool.h"

namespace gamut {

struct FailingProgram {
  TestProgram program;
  Failure failure;
};

class Shrinker {
 public:
  Shrinker(const FailedCase& failed, ProgramTool& tool, fs::path suite, const DataFiles& data,
           Clock::time_point deadline);

  // Returns each program that had the symptom, the smallest last. Throws SetupError if nothing can be
  // launched.
  std::vector<FailingProgram> shrink();

 private:
  using Batch = std::span<const TestProgram>;
  struct Launched {
    std::size_t judged = 0;  // The launch ended with the last of these programs.
    std::optional<Failure> symptom{};
  };

  void find_start();
  bool take_step(const std::string& step);
  std::optional<FailingProgram> first_failing(Batch programs);
  std::optional<FailingProgram> first_failing_of_one_size(Batch programs);
  Launched launch_until_failure(Batch programs);
  std::optional<Failure> symptom_among(const Failures& failures) const;
  bool has_time() const { return Clock::now() < deadline_; }

  const FailedCase& failed_;
  ProgramTool& tool_;
  fs::path suite_;
  const DataFiles& data_;
  Clock::time_point deadline_;
  TemporaryFolder folder_;
  std::vector<FailingProgram> found_;
  int other_failures_ = 0;
};

}  // namespace gamut
