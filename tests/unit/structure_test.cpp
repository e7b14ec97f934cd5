#include <gmock/gmock.h>

#include "tests/unit/shipped.h"

#include "harness/record/summaries.h"
#include "harness/support/seal.h"

namespace gamut {
namespace {

// The lowest layer comes first. docs/architecture.md says what each folder holds.
std::vector<Strings> layers() {
  return {{"support"},
          {"model"},
          {"data_files", "launch"},
          {"matrix", "judge"},
          {"stacks", "record", "batch"},
          {"plan", "work", "compare", "accept", "report"},
          {"pipeline"},
          {"reproduce"},
          {"commands"},
          {"cli"}};
}

std::ptrdiff_t layer_of(const fs::path& folder) {
  const std::vector<Strings> all = layers();
  const auto found = std::ranges::find_if(
      all, [&](const Strings& layer) { return contains(layer, folder.begin()->string()); });
  EXPECT_NE(found, all.end()) << folder << " is in no layer";
  return found - all.begin();
}

TEST(Layers, AFolderIncludesOnlyItselfItsParentAndLowerLayers) {
  const fs::path harness = source_dir() / "harness";
  const Regex include(R"(#include "harness/([\w/]+)/\w+\.h")");
  std::size_t checked = 0;
  for (const fs::path file : files_below(harness)) {
    const fs::path folder = file.parent_path().lexically_relative(harness);
    for (const Strings& groups : include.groups_of_all(read_file(file))) {
      const fs::path included = groups[0];
      const bool is_own = included == folder || included == folder.parent_path();
      EXPECT_TRUE(is_own || layer_of(included) < layer_of(folder)) << file << " includes " << included;
      ++checked;
    }
  }
  EXPECT_GT(checked, 0U);
}

TEST(Fields, TheSchemaDescribesEachPublicField) {
  const std::string schema = read_file(source_dir() / "results" / "results.schema.json");
  const auto check = [&](const auto& value) {
    describe_fields(value, [&](const std::string& key, const auto& /*field*/, unsigned options = 0) {
      EXPECT_TRUE((options & kPrivate) != 0 || schema.find('"' + key + "\":") != std::string::npos) << key;
    });
  };
  CaseResult result;
  result.memory = {"host", "device"};
  std::apply([&](const auto&... values) { (check(values), ...); },
             std::tuple(result, CaseSummary(), Failure(), Configuration(), ConfigurationSummary(),
                        StoredLeftOut(), RunFacts(), RunSummary(), Origin()));
}

}  // namespace
}  // namespace gamut
