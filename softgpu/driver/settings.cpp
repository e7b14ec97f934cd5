#include "driver/settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace softgpu {
namespace {

constexpr std::array kFaults{Fault::out_of_memory, Fault::no_ipc, Fault::no_peer_access};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> entries(const std::string& list) {
  std::vector<std::string> parts;
  std::istringstream stream(list);
  for (std::string part; std::getline(stream >> std::ws, part, ',');) parts.push_back(part);
  return parts;
}

std::optional<std::uint64_t> parse_number(const std::string& text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::uint64_t number(const char* name, std::uint64_t usual, std::uint64_t least, std::uint64_t most) {
  const std::string text = variable(name);
  if (text.empty()) return usual;
  const auto value = parse_number(text);
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument(std::string(name) + " is '" + text + "', not a number from " +
                              std::to_string(least) + " to " + std::to_string(most));
}

std::set<Fault> read_faults() {
  std::set<Fault> faults;
  for (const std::string& word : entries(variable("SOFTGPU_FAULTS"))) {
    const auto* fault =
        std::find_if(kFaults.begin(), kFaults.end(), [&](Fault f) { return word == name(f); });
    if (fault == kFaults.end()) {
      throw std::invalid_argument("SOFTGPU_FAULTS has '" + word +
                                  "', which is none of out-of-memory, no-ipc, no-peer-access");
    }
    faults.insert(*fault);
  }
  return faults;
}

std::string uuid_text(int installed_device) {
  const CUuuid uuid = device_uuid(installed_device);
  std::string text = "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    std::array<char, 3> digits{};
    std::snprintf(digits.data(), digits.size(), "%02x", static_cast<unsigned char>(uuid.bytes[i]));
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += digits.data();
  }
  return text;
}

// The entry is an index, or the start of exactly one UUID.
std::optional<int> named_device(const std::string& entry, int installed) {
  std::vector<int> named;
  for (int device = 0; device < installed; ++device) {
    if (parse_number(entry) == device || (entry.size() > 4 && uuid_text(device).rfind(entry, 0) == 0))
      named.push_back(device);
  }
  return named.size() == 1 ? std::optional(named[0]) : std::nullopt;
}

// As on a GPU, the list ends at its first bad entry.
std::vector<int> read_visible_devices(int installed) {
  std::vector<int> visible;
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) {
    for (int device = 0; device < installed; ++device) visible.push_back(device);
  }
  for (const std::string& entry : entries(variable("CUDA_VISIBLE_DEVICES"))) {
    const auto device = named_device(entry, installed);
    if (!device || std::count(visible.begin(), visible.end(), *device) != 0) break;
    visible.push_back(*device);
  }
  return visible;
}

}  // namespace

const char* name(Fault fault) {
  constexpr std::array<const char*, kFaults.size()> kNames{"out-of-memory", "no-ipc", "no-peer-access"};
  return kNames.at(static_cast<std::size_t>(fault));
}

Settings Settings::from_environment() {
  Settings settings;
  settings.installed_devices = static_cast<int>(number("SOFTGPU_DEVICES", 2, 1, 16));
  settings.visible_devices = read_visible_devices(settings.installed_devices);
  settings.device_bytes = number("SOFTGPU_MEMORY_MIB", 16384, 2, 65536) << 20;
  settings.seed = number("SOFTGPU_SEED", 1, 0, UINT64_MAX);
  settings.delay = std::chrono::milliseconds(number("SOFTGPU_DELAY_MS", 500, 1, 3600000));
  settings.faults = read_faults();
  settings.starved_library = variable("SOFTGPU_STARVE");
  settings.counted_library = variable("SOFTGPU_COUNT");
  return settings;
}

CUuuid device_uuid(int installed_device) {
  CUuuid uuid{"?softgpu-device"};
  uuid.bytes[0] = static_cast<char>(installed_device);
  return uuid;
}

}  // namespace softgpu
