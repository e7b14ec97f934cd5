// How a vendor's compute GPUs show in /dev and /sys. harness/data/gpus.toml explains each field.
#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

struct GpuKind {
  std::string vendor;
  std::string device_files;
  std::string described_by;
  std::optional<Regex> is_gpu;
  std::vector<Regex> is_graphics;
  bool needs_description = false;
  bool runs_cuda = false;

  // `descriptions` holds the text of sysfs files, by their paths.
  bool counts(const fs::path& device_file, const std::map<std::string, std::string>& descriptions) const;
};

GpuKind read_gpu_kind(const TomlTable& entry);

}  // namespace gamut
