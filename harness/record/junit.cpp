#include "harness/record/junit.h"

#include <pugixml.hpp>
#include <sstream>

#include "harness/judge/status.h"
#include "harness/record/provenance.h"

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

void add_case(pugi::xml_node suite, const std::string& class_name, const CaseResult& result,
              const DataFiles& data) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", class_name);
  set(test, "name", result.name);
  set(test, "time", fmt::format("{:.3f}", result.seconds));
  if (result.verdict == Verdict::pass) return;
  pugi::xml_node outcome = test.append_child(outcome_element(result));
  set(outcome, "message",
      fmt::format("{} ({}): {}", name(result.verdict), standing(result), first_lines(result.detail, 1)));
  if (!result.expected()) set(outcome, "type", name(result.verdict));
  outcome.text() = explanation(result, data).c_str();
}

void add_counts(pugi::xml_node node) {
  const auto count = [&](const char* query) { return std::to_string(node.select_nodes(query).size()); };
  set(node, "tests", count(".//testcase"));
  set(node, "failures", count(".//failure"));
  set(node, "errors", count(".//error"));
  set(node, "skipped", count(".//skipped"));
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

// JUnit has properties only for a suite. The parts of a merged run may be many, so only the first lists them.
void add_run_properties(pugi::xml_node root, const Results& results) {
  if (results.origin) {
    for (const pugi::xml_node suite : root.children()) add_properties(suite, provenance_of(*results.origin));
  }
  add_properties(root.first_child(), provenance_of_parts(results));
}

void add_run_failures(pugi::xml_node root, const Results& results) {
  Strings problems = results.unmet_requirements;
  if (!conclusion_of(results).has_pass) problems.emplace_back("no case passed");
  std::vector<Judgement> judgements = results.acceptance;
  if (results.baseline) judgements.push_back(*results.baseline);
  for (const Judgement& each : judgements) {
    if (!each.is_met) problems.push_back(each.name + ": " + each.detail);
  }
  if (problems.empty()) return;
  pugi::xml_node suite = root.append_child("testsuite");
  set(suite, "name", "run");
  for (const std::string& problem : problems) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", "run");
    set(test, "name", problem);
    set(test.append_child("failure"), "message", problem);
  }
  add_counts(suite);
}

}  // namespace

std::string junit_xml(const Results& results, const DataFiles& data) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "gamut");
  for (const auto& [configuration, suites, stamps] : results.configurations) {
    for (const SuiteResults& suite : suites) {
      pugi::xml_node node = root.append_child("testsuite");
      set(node, "name", test_name(configuration, suite.job));
      add_properties(node, {{"device", name(configuration.device)}});
      add_properties(node, provenance_of(configuration));
      for (const CaseResult& result : suite.cases) add_case(node, configuration.id, result, data);
      add_counts(node);
    }
  }
  add_run_failures(root, results);
  add_run_properties(root, results);
  add_counts(root);
  std::ostringstream text;
  document.save(text, " ");
  return text.str();
}

}  // namespace gamut
