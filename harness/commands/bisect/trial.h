#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "harness/model/verdict.h"

namespace gamut {

// A point is a release, a commit, or a set of settings.
using Point = std::string;

struct Outcome {
  Verdict verdict = Verdict::blocked;
  std::string sign;  // Failures that are alike have the same sign. A pass has none.
  std::string detail;
  Strings output;
  std::string diagnosis;
  std::string known_issue;
  std::string reproduce;
  std::string case_name{};
  std::string configuration{};
  bool is_generated = false;
};

// The case of this name stands for all that goes wrong outside a case.
constexpr const char* kLaunch = "launch";

struct Trial {
  std::string problem;
  std::string device;
  std::string build;  // This is a digest of the files that the ranks loaded.
  Environment versions;
  Strings hosts;  // The report must not name these.
  std::map<std::string, Outcome> cases;
};

struct Sight {
  enum Kind { shown, absent, unknown } kind = unknown;
  std::string why{};
};

struct Symptom {
  std::string sign;
  // These cases had the symptom at the bad end. Each is listed with its sign at the good end.
  std::map<std::string, std::string> cases;
  Strings shared;  // These cases have the symptom at the good end too, and so say nothing.

  Sight in(const Trial& trial) const;
  const std::pair<const std::string, Outcome>* example(const Trial& trial) const;
  // One of the trials has to show the symptom.
  const Trial& first_to_show(const std::deque<Trial>& trials) const {
    return *std::ranges::find_if(trials, [this](const Trial& trial) { return example(trial) != nullptr; });
  }
};

// Returns the failure that most cases have in `bad` and not in `good`, or the one with the sign `wanted`.
std::optional<Symptom> symptom_between(const Trial& good, const Trial& bad, const std::string& wanted,
                                       bool with_known_defects);

// Each trial is written to a journal at once, so that an interrupted search can resume.
class Trials {
 public:
  using Run = std::function<Trial(const Point&)>;

  // The journal's trials are kept if they answer the same `question` and their search did not end.
  explicit Trials(Run run, fs::path journal = {}, const std::string& question = "");

  const std::deque<Trial>& at(const Point& point) { return trials_[point]; }
  const Trial& first(const Point& point) { return at(point).empty() ? another(point) : at(point).front(); }
  const Trial& another(const Point& point);

  const std::vector<Point>& points() const { return points_; }

  void finish() const;

 private:
  const Trial& add(const Point& point, Trial trial);

  Run run_;
  fs::path journal_;
  std::map<Point, std::deque<Trial>> trials_;
  std::vector<Point> points_;
};

}  // namespace gamut
