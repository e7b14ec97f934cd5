#include "harness/record/case_shelf.h"

#include <cstring>

#include "harness/record/json_value.h"

namespace gamut {
namespace {

constexpr std::size_t kMostBytesInMemory = std::size_t{16} << 20;
// Most texts and lists are shorter than this, and their length takes one byte.
constexpr std::uint8_t kLongLength = 255;

class CasePacker {
 public:
  explicit CasePacker(std::string& bytes) : bytes_(bytes) {}

  void pack_length(std::size_t length) {
    bytes_.push_back(static_cast<char>(std::min<std::size_t>(length, kLongLength)));
    if (length >= kLongLength) pack(length);
  }

  template <typename Value>
  void pack(const Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      pack_length(value.size());
      if (!value.empty()) bytes_ += value;
    } else if constexpr (JsonScalar<Value>) {
      pack_length(value == Value{} ? 0 : 1);
      if (value != Value{}) bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (JsonOptional<Value>) {
      pack_length(value ? 1 : 0);
      if (value) pack(*value);
    } else if constexpr (JsonMap<Value>) {
      pack_length(value.size());
      for (const auto& [key, member] : value) {
        pack(key);
        pack(member);
      }
    } else if constexpr (JsonList<Value>) {
      pack_length(value.size());
      for (const auto& element : value) pack(element);
    } else {
      describe_fields(value, [this](const char* /*key*/, const auto& field, auto&&... /*options*/) {
        this->pack(field);
      });
    }
  }

 private:
  std::string& bytes_;
};

class CaseUnpacker {
 public:
  explicit CaseUnpacker(std::string_view bytes) : rest_(bytes) {}

  bool is_at_end() const { return rest_.empty(); }

  std::size_t unpack_length() {
    std::size_t length = static_cast<std::uint8_t>(take(1).front());
    if (length == kLongLength) unpack(length);
    return length;
  }

  // The value's texts, lists and maps must be empty.
  template <typename Value>
  void unpack(Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      if (const std::size_t length = unpack_length(); length != 0) value = take(length);
    } else if constexpr (JsonScalar<Value>) {
      value = Value{};
      if (unpack_length() != 0) std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else if constexpr (JsonOptional<Value>) {
      if (unpack_length() != 0) unpack(value.emplace());
    } else if constexpr (JsonMap<Value>) {
      for (std::size_t left = unpack_length(); left != 0; --left) {
        std::string key;
        unpack(key);
        unpack(value[key]);
      }
    } else if constexpr (JsonList<Value>) {
      value.resize(unpack_length());
      for (auto& element : value) unpack(element);
    } else {
      describe_fields(
          value, [this](const char* /*key*/, auto& field, auto&&... /*options*/) { this->unpack(field); });
    }
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

void CaseShelf::add(std::size_t configuration, const std::string& suite, const CaseResult& result) {
  if (configuration >= slots_.size()) {
    if (!slots_.empty()) put_away(slots_.back());
    slots_.resize(configuration + 1);
  }
  Slot& slot = slots_.back();
  const auto place = static_cast<std::size_t>(std::ranges::find(slot.suites, suite) - slot.suites.begin());
  if (place == slot.suites.size()) {
    slot.suites.push_back(suite);
    slot.cases_in_suite.push_back(0);
  }
  ++slot.cases_in_suite[place];
  CasePacker packer(slot.bytes);
  packer.pack_length(place);
  packer.pack(result);
  // Only a result that was read from a file has these two, so they are not among its fields.
  packer.pack(result.is_reconstructed);
  packer.pack(result.traffic.stated_path);
}

void CaseShelf::put_away(Slot& slot) {
  if (bytes_in_memory_ + slot.bytes.size() <= kMostBytesInMemory) {
    bytes_in_memory_ += slot.bytes.size();
  } else {
    if (!file_) file_.emplace();
    slot.spilled_at = file_->append(slot.bytes);
    slot.spilled_size = slot.bytes.size();
    slot.bytes.clear();
  }
  slot.bytes.shrink_to_fit();
}

Strings CaseShelf::suites_of(std::size_t configuration) const {
  return configuration < slots_.size() ? slots_[configuration].suites : Strings();
}

void CaseShelf::load(std::size_t configuration, ConfigurationResults& results) const {
  if (configuration >= slots_.size()) return;
  const Slot& slot = slots_[configuration];
  for (std::size_t place = 0; place < slot.suites.size(); ++place)
    results.suite(slot.suites[place]).cases.reserve(slot.cases_in_suite[place]);
  const std::string spilled = slot.spilled_size == 0 ? "" : file_->read(slot.spilled_at, slot.spilled_size);
  for (CaseUnpacker unpacker(spilled.empty() ? slot.bytes : spilled); !unpacker.is_at_end();) {
    CaseResult& result = results.suite(slot.suites.at(unpacker.unpack_length())).cases.emplace_back();
    unpacker.unpack(result);
    unpacker.unpack(result.is_reconstructed);
    unpacker.unpack(result.traffic.stated_path);
  }
}

}  // namespace gamut
