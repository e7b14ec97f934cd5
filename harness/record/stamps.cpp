#include "harness/record/kept_results.h"

#include <fstream>

namespace gamut {
namespace {

constexpr const char* kStampsFile = "stamps";
constexpr std::size_t kStampedChunk = 1 << 18;

}  // namespace

std::string content_stamp(const fs::path& file) {
  if (!is_file(file)) return "";
  std::ifstream in(file, std::ios::binary);
  if (!in) return "";
  Digest digest;
  std::string chunk(kStampedChunk, '\0');
  while (in) {
    in.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
    // Digest takes a byte at a time, which is too slow for CUDA's libraries.
    const std::string_view bytes(chunk.data(), static_cast<std::size_t>(in.gcount()));
    digest.add(std::to_string(std::hash<std::string_view>()(bytes)));
  }
  return digest.hex();
}

Stamps read_stamps(const fs::path& job_folder) {
  Stamps stamps;
  std::ifstream lines(job_folder / kStampsFile);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t space = line.find(' ');
    if (space != std::string::npos) stamps.emplace(line.substr(space + 1), line.substr(0, space));
  }
  return stamps;
}

void append_stamps(const fs::path& job_folder, const Stamps& stamps, const Secrets& secrets) {
  std::string lines;
  for (const auto& [file, stamp] : stamps) lines += join({stamp, secrets.hidden_in(file)}, " ") + "\n";
  if (!lines.empty()) append_to_file(job_folder / kStampsFile, lines);
}

}  // namespace gamut
