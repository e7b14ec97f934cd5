#include "harness/launch/suite_launch.h"

#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

// A verifier computes the whole of the expected result, and reports no progress.
constexpr double kPatienceFactor = 6;

void verify(const LaunchRequest& request, const fs::path& folder, const std::string& case_name,
            OutputFile& file) try {
  Command verifier = request.recipe.verifier(request.binary, case_name);
  verifier.folder = folder;
  const Captured said = capture(verifier, Seconds(request.limits.hang_seconds * kPatienceFactor));
  if (said.exit.ok()) {
    file.state = OutputFile::right;
  } else if (said.exit.signal != 0 || (said.exit.code == 1 && !said.out.empty())) {
    file.state = OutputFile::corrupt;
    file.detail = said.exit.signal != 0 ? "the process that read it " + said.exit.describe()
                                        : split(said.out, '\n').back();
  } else {
    file.detail = "its verifier " + said.exit.describe() + ": " + first_lines(said.err, 3);
  }
} catch (const SetupError& error) {
  file.detail = error.what();
}

std::string keep(const fs::path& file, const fs::path& destination) {
  std::error_code error;
  fs::create_directories(destination, error);
  for (const fs::path name : names_in(file.parent_path())) {
    if (name.stem() == file.stem())
      fs::copy_file(file.parent_path() / name, destination / name, fs::copy_options::overwrite_existing,
                    error);
  }
  return fs::exists(destination / file.filename(), error) ? destination / file.filename() : "";
}

}  // namespace

void verify_outputs(const LaunchRequest& request, const fs::path& folder, Transcript& transcript) try {
  for (CaseTrace& trace : transcript.cases) {
    if (!trace.output || pending_interrupt() != 0) continue;
    OutputFile& file = *trace.output;
    verify(request, folder, trace.name, file);
    file.detail = printable(file.detail);
    if (request.kept_files.empty()) continue;
    // A case that is run again must not replace the evidence of its failure.
    const fs::path destination = request.kept_files / (file.state == OutputFile::right ? "right" : "corrupt");
    if (file.state == OutputFile::corrupt || (file.state == OutputFile::right && !fs::exists(destination)))
      file.kept = keep(folder / fs::path(file.name).filename(), destination);
  }
} catch (const Interrupted&) {
  transcript.ending = Ending::interrupted;
}

}  // namespace gamut
