#include "harness/record/junit.h"

#include <pugixml.hpp>
#include <sstream>

#include "harness/judge/status.h"
#include "harness/record/provenance.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

void set(pugi::xml_node node, const char* attribute, const std::string& value) {
  node.append_attribute(attribute) = printable(value).c_str();
}

const char* outcome_element(const CaseResult& result) {
  if (result.expected()) return "skipped";
  return result.verdict == Verdict::blocked ? "error" : "failure";
}

std::string explanation(const CaseResult& result, const DataFiles& data) {
  Strings lines{result.detail};
  append(lines, result.output);
  for (const std::string& id : result.diagnoses) {
    if (const Diagnosis* diagnosis = data.find_diagnosis(id)) {
      append(lines, {fmt::format("cause ({}): {}", id, diagnosis->cause), "fix: " + diagnosis->fix});
    }
  }
  if (!result.section.empty()) lines.push_back("standard: MPI 4.1, section " + result.section);
  if (!result.known.reason.empty()) lines.push_back("known defect: " + result.known.reason);
  lines.push_back("reproduce: " + result.reproduce);
  return printable(join(lines, "\n"));
}

// Each step gives up all that the steps before it do.
enum class Folding { nothing, passes, excused, explanations };

struct JunitCounts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;

  void add(pugi::xml_node suite) {
    for (const pugi::xml_node test : suite.children("testcase")) {
      ++tests;
      if (!test.child("failure").empty()) ++failures;
      if (!test.child("error").empty()) ++errors;
      if (!test.child("skipped").empty()) ++skipped;
    }
  }

  void set_on(pugi::xml_node node) const {
    set(node, "tests", std::to_string(tests));
    set(node, "failures", std::to_string(failures));
    set(node, "errors", std::to_string(errors));
    set(node, "skipped", std::to_string(skipped));
  }
};

pugi::xml_node add_test(pugi::xml_node suite, const std::string& class_name, const std::string& name,
                        double seconds) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", class_name);
  set(test, "name", name);
  set(test, "time", fmt::format("{:.3f}", seconds));
  return test;
}

void add_outcome(pugi::xml_node test, const CaseResult& result, Folding folding, const DataFiles& data) {
  pugi::xml_node outcome = test.append_child(outcome_element(result));
  set(outcome, "message",
      fmt::format("{} ({}): {}", name(result.verdict), standing(result), first_lines(result.detail, 1)));
  if (!result.expected()) set(outcome, "type", name(result.verdict));
  if (folding < Folding::explanations) outcome.text() = explanation(result, data).c_str();
}

void add_tests(pugi::xml_node node, const std::string& class_name, const SuiteResults& suite, Folding folding,
               const DataFiles& data) {
  struct Folded {
    std::size_t cases = 0;
    double seconds = 0;
  };
  Folded passes;
  Folded excused;
  for (const CaseResult& result : suite.cases) {
    const bool has_passed = result.verdict == Verdict::pass;
    if (result.expected() && folding >= (has_passed ? Folding::passes : Folding::excused)) {
      Folded& folded = has_passed ? passes : excused;
      ++folded.cases;
      folded.seconds += result.seconds;
    } else {
      const pugi::xml_node test = add_test(node, class_name, result.name, result.seconds);
      if (!has_passed) add_outcome(test, result, folding, data);
    }
  }
  const auto add_folded = [&](const Folded& folded, const char* kind) {
    const std::string name = fmt::format("{}: {} {}", suite.job.suite, counted(folded.cases, "case"), kind);
    return add_test(node, class_name, name, folded.seconds);
  };
  if (passes.cases != 0) add_folded(passes, "passed");
  if (excused.cases != 0)
    set(add_folded(excused, "excused").append_child("skipped"), "message", "results.json lists these cases");
}

void add_properties(pugi::xml_node suite, const Provenance& lines) {
  pugi::xml_node properties = suite.child("properties");
  if (properties.empty()) properties = suite.prepend_child("properties");
  for (const auto& [label, text] : lines) {
    pugi::xml_node property = properties.append_child("property");
    set(property, "name", label);
    set(property, "value", text);
  }
}

void add_run_failures(pugi::xml_node suite, const Results& results, bool has_pass) {
  Strings problems = results.unmet_requirements;
  if (!has_pass) problems.emplace_back("no case passed");
  std::vector<Judgement> judgements = results.acceptance;
  if (results.baseline) judgements.push_back(*results.baseline);
  for (const Judgement& each : judgements) {
    if (!each.is_met) problems.push_back(each.name + ": " + each.detail);
  }
  for (const std::string& problem : problems) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", "run");
    set(test, "name", problem);
    set(test.append_child("failure"), "message", problem);
  }
}

// Holds the elements of one suite at a time, and only the text of the others.
class JunitFile {
 public:
  JunitFile(const Results& outline, Folding folding, const DataFiles& data)
      : outline_(outline), folding_(folding), data_(data) {}

  void add(const ConfigurationResults& results) {
    const Configuration& configuration = results.configuration;
    Conclusion& conclusion = conclusions_.emplace_back();
    for (const SuiteResults& suite : results.suites) {
      conclusion.add(conclusion_of(suite));
      const pugi::xml_node node = begin_suite(test_name(configuration, suite.job));
      add_properties(node, {{"device", name(configuration.device)}});
      add_properties(node, provenance_of(configuration));
      add_tests(node, configuration.id, suite, folding_, data_);
      end_suite(node);
    }
  }

  bool is_within(const JunitLimits& limits) const {
    return suites_.size() < limits.bytes && counts_.tests <= limits.cases;
  }

  std::string finish() {
    const pugi::xml_node run = begin_suite("run");
    add_run_failures(run, outline_, conclusion_of(outline_, conclusions_).has_pass);
    if (!run.first_child().empty()) end_suite(run);
    return fmt::format(
        "<?xml version=\"1.0\"?>\n"
        "<testsuites name=\"gamut\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
        "skipped=\"{}\">\n{}</testsuites>\n",
        counts_.tests, counts_.failures, counts_.errors, counts_.skipped, suites_);
  }

 private:
  pugi::xml_node begin_suite(const std::string& name) {
    document_.reset();
    const pugi::xml_node suite = document_.append_child("testsuite");
    set(suite, "name", name);
    return suite;
  }

  // JUnit has properties only for a suite. The parts of a merged run may be many, so only the first lists
  // them.
  void end_suite(pugi::xml_node suite) {
    if (outline_.origin) add_properties(suite, provenance_of(*outline_.origin));
    if (suites_.empty()) add_properties(suite, provenance_of_parts(outline_));
    JunitCounts own;
    own.add(suite);
    own.set_on(suite);
    counts_.add(suite);
    std::ostringstream text;
    suite.print(text, " ", pugi::format_default, pugi::encoding_auto, /*depth=*/1);
    suites_ += text.view();
  }

  const Results& outline_;
  Folding folding_;
  const DataFiles& data_;
  pugi::xml_document document_;
  std::string suites_;
  JunitCounts counts_;
  std::vector<Conclusion> conclusions_;
};

// Gives up as soon as the file is past a limit.
std::optional<std::string> junit_within(const JunitLimits& limits, const RunView& run, Folding folding,
                                        const DataFiles& data) {
  JunitFile file(run.outline(), folding, data);
  for (std::size_t index = 0; index < run.size(); ++index) {
    file.add(*run.with_cases(index));
    if (!file.is_within(limits)) return std::nullopt;
  }
  std::string text = file.finish();
  if (!file.is_within(limits) || text.size() >= limits.bytes) return std::nullopt;
  return text;
}

}  // namespace

std::string junit_xml(const RunView& run, const DataFiles& data, const JunitLimits& limits) {
  for (const Folding folding : {Folding::nothing, Folding::passes, Folding::excused}) {
    if (std::optional<std::string> text = junit_within(limits, run, folding, data)) return std::move(*text);
  }
  return junit_within({SIZE_MAX, SIZE_MAX}, run, Folding::explanations, data).value();
}

}  // namespace gamut
