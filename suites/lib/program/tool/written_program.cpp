#include "suites/lib/program/tool/written_program.h"

#include "suites/lib/program/tool/expressions.h"
#include "suites/lib/program/tool/preamble.h"

namespace gamut::program {

std::string adapted_source(const std::string& source, Memory from, Memory to, const PrintOptions& options) {
  const auto for_both = [&](const auto& spell) {
    std::string sender = spell(from, "pointer", "(bytes)");
    if (from == to) return sender;
    return "do { if (rank == 0) " + sender + "; else " + spell(to, "pointer", "(bytes)") + "; } while (0)";
  };
  Names lines;
  std::istringstream stream(source);
  for (std::string line; std::getline(stream, line);) {
    const auto starts_with = [&](const char* text) { return line.rfind(text, 0) == 0; };
    if (starts_with("// Cases:")) continue;
    if (starts_with("#define GPU ")) {
      const Names helpers = helpers_for({from, to});
      if (!helpers.empty()) lines.insert(lines.end(), {"#include <cuda.h>", ""});
      lines.insert(lines.end(), helpers.begin(), helpers.end());
      if (from == Memory::host || to == Memory::host || !options.gpu_variable.empty())
        lines.emplace_back("#include <stdlib.h>");
      line = "#define GPU " + gpu_in_c(options.gpu_variable);
    }
    if (starts_with("#define ALLOCATE("))
      line = "#define ALLOCATE(pointer, bytes) " + for_both(allocation_in_c);
    if (starts_with("#define RELEASE(")) line = "#define RELEASE(pointer, bytes) " + for_both(release_in_c);
    lines.push_back(line);
  }
  return joined(lines, "\n") + "\n";
}

}  // namespace gamut::program
