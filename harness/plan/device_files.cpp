#include "harness/plan/device_files.h"

#include "harness/launch/supervised_job.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

// The script takes globs of device files and of descriptions. A launcher may add a prefix to each line.
constexpr const char* kListDevices =
    R"sh(for f in $1; do [ -e "$f" ] && echo "gamut-device $f"; done; )sh"
    R"sh(for f in $2; do [ -r "$f" ] && echo "gamut-description $f $(tr '\n' ' ' <"$f")"; done; )sh"
    R"sh(echo gamut-looked)sh";

// The shell gets as long as a suite gets for its start, and a little more for a busy machine.
constexpr double kStartFactor = 3;
constexpr double kSpareSeconds = 5;

Strings list_devices(LaunchRecipe& recipe, const std::vector<GpuKind>& kinds, const Limits& limits) {
  Strings devices;
  Strings descriptions;
  for (const GpuKind& kind : kinds) {
    devices.push_back(kind.device_files);
    descriptions.push_back(replaced(kind.described_by, "{name}", "*"));
  }
  const TemporaryFolder folder(limits.scratch_folder());
  if (!recipe.is_remote) recipe.environment.emplace("TMPDIR", folder.path());
  recipe.name_job_uniquely();
  // A launcher may split an argument at spaces, so the globs are in the script too.
  const fs::path script = folder.path() / "list-devices";
  replace_file(script, "set -- " + shell_quoted(join(devices, " ")) + " " +
                           shell_quoted(join(descriptions, " ")) + "\n" + kListDevices + "\n");
  const Seconds patience(kStartFactor * limits.hang_seconds + kSpareSeconds);
  Captured listing;
  try {
    listing = capture(recipe.command(1, {"sh", script}), patience);
  } catch (const SetupError&) {
    cancel_job(recipe);
    throw;
  }
  if (listing.out.find("gamut-looked") == std::string::npos) {
    throw SetupError(trimmed("the launcher " + listing.exit.describe() +
                             " before a rank had looked for GPUs\n" +
                             first_lines(listing.err + listing.out, 8)));
  }
  return split(listing.out, '\n');
}

}  // namespace

std::optional<DeviceFile> find_device_file(LaunchRecipe recipe, const std::vector<GpuKind>& kinds,
                                           const Limits& limits) {
  const Regex device(R"(gamut-device (\S+))");
  const Regex description(R"(gamut-description (\S+))");
  Strings files;
  std::map<std::string, std::string> descriptions;
  for (const std::string& line : list_devices(recipe, kinds, limits)) {
    if (const auto file = device.capture(line)) files.push_back(*file);
    if (const auto file = description.capture(line)) descriptions[*file] = line;
  }
  for (const GpuKind& kind : kinds) {
    for (const std::string& file : files) {
      if (kind.counts(file, descriptions)) return DeviceFile{&kind, file};
    }
  }
  return std::nullopt;
}

}  // namespace gamut
