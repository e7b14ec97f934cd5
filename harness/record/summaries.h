// The keys that results.json has besides the fields of the values. They are derived for its readers.
#pragma once

#include "harness/data_files/diagnosis.h"
#include "harness/record/fields.h"

namespace gamut {

// The version of results.json.
constexpr unsigned kSchema = 1;

struct CaseSummary {
  std::string suite;
  bool is_expected = false;
  bool as_in_baseline = false;
  bool reported_fault = false;
  std::string path{};
};

void describe_fields(Is<CaseSummary> auto& summary, auto&& field) {
  field("suite", summary.suite, kRequired);
  field("expected", summary.is_expected, kRequired);
  field("as_in_baseline", summary.as_in_baseline);
  field("reported_fault", summary.reported_fault);
  field("path", summary.path);
}

// Most configurations leave out the same cases of a suite, so each such list is stored once for the run.
struct StoredLeftOut {
  LeftOut left_out;
  std::vector<std::size_t> lists{};
};

void describe_fields(Is<StoredLeftOut> auto& stored, auto&& field) {
  describe_fields(stored.left_out, field);
  field("lists", stored.lists);
}

struct ConfigurationSummary {
  Environment logs;                              // The key is a suite.
  std::map<std::string, Environment> libraries;  // Each optional library has its details here.
  Environment scratch;
  Stamps stamps;
  std::map<std::string, KnownDefect> known_defects;
  std::optional<StoredLeftOut> left_out;
};

void describe_fields(Is<ConfigurationSummary> auto& summary, auto&& field) {
  field("logs", summary.logs, kAlways | kVerbatim);
  field("parts", summary.libraries);
  field("scratch", summary.scratch);
  field("stamps", summary.stamps);
  field("known_defects", summary.known_defects);
  field("left_out", summary.left_out);
}

void describe_fields(Is<Diagnosis> auto& diagnosis, auto&& field) {
  field("cause", diagnosis.cause, kAlways);
  field("fix", diagnosis.fix, kAlways);
  field("confirm", diagnosis.confirm);
  field("source", diagnosis.source);
}

struct RunSummary {
  unsigned schema = kSchema;
  int exit_status = 0;
  std::map<std::string, Diagnosis> diagnoses{};
  std::vector<Strings> left_out_lists{};
};

void describe_fields(Is<RunSummary> auto& summary, auto&& field) {
  // A file is known to hold results by these first two keys.
  field("schema", summary.schema, kAlways);
  field("exit_status", summary.exit_status, kAlways);
  field("diagnoses", summary.diagnoses, kAlways);
  field("left_out_lists", summary.left_out_lists, kVerbatim);
}

}  // namespace gamut
