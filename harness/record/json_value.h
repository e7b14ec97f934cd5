// Writes and reads any value whose fields are described in fields.h.
#pragma once

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <bitset>

#include "harness/record/fields.h"

namespace gamut {

// A private file is read only by the build that wrote it, and has every field.
enum class Audience { everyone, this_build };

template <typename Value>
concept JsonOptional = requires(Value value) {
  value.has_value();
};
template <typename Value>
concept JsonMap = requires {
  typename Value::mapped_type;
};
template <typename Value>
concept JsonList = std::ranges::range<Value> && !JsonMap<Value> && !std::same_as<Value, std::string>;
template <typename Value>
concept JsonName = NamedEnum<Value> || std::same_as<Value, Device>;
template <typename Value>
concept JsonScalar = std::is_arithmetic_v<Value> || JsonName<Value>;

class JsonWriter {
 public:
  explicit JsonWriter(Audience audience) : audience_(audience) {}

  std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

  template <typename Value>
  void write(const Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      write_text(value);
    } else if constexpr (std::same_as<Value, bool>) {
      writer_.Bool(value);
    } else if constexpr (std::floating_point<Value>) {
      writer_.Double(value);
    } else if constexpr (std::signed_integral<Value>) {
      writer_.Int64(value);
    } else if constexpr (std::unsigned_integral<Value>) {
      writer_.Uint64(value);
    } else if constexpr (JsonName<Value>) {
      write_text(name(value));
    } else if constexpr (JsonOptional<Value>) {
      write(*value);
    } else if constexpr (JsonList<Value>) {
      writer_.StartArray();
      for (const auto& element : value) write(element);
      writer_.EndArray();
    } else {
      write_object(value);
    }
  }

  // Writes one object with the members of all the values.
  void write_object(const auto&... values) {
    writer_.StartObject();
    (write_members(values), ...);
    writer_.EndObject();
  }

  // Writes an object up to the start of its last member, which is a list. The caller adds the rest, with each
  // element on a line of its own, so that grep and diff work on the file.
  void begin_object_with_list(const std::string& key, const auto&... values) {
    writer_.StartObject();
    (write_members(values), ...);
    write_text(key);
    writer_.StartArray();
  }

 private:
  void write_members(const JsonMap auto& map) {
    for (const auto& [key, value] : map) {
      write_text(key);
      write(value);
    }
  }

  void write_members(const auto& described) {
    describe_fields(described, [this](const char* key, const auto& value, unsigned options = 0) {
      if (!is_written(value, options)) return;
      writer_.Key(key);
      write(value);
    });
  }

  template <typename Value>
  bool is_written(const Value& value, unsigned options) const {
    bool is_empty = false;
    if constexpr (JsonScalar<Value>) is_empty = value == Value{};
    if constexpr (std::ranges::range<Value>) is_empty = value.empty();
    if constexpr (JsonOptional<Value>) {
      if (!value) return false;
    }
    if (audience_ == Audience::this_build) return true;
    return (options & kPrivate) == 0 && (!is_empty || (options & kAlways) != 0);
  }

  void write_text(const std::string& text) {
    // Other readers of JSON refuse bytes that are not UTF-8.
    unsigned char all_bits = 0;
    for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
    if (all_bits < 0x80 || audience_ == Audience::this_build) return write_bytes(text);
    write_bytes(printable(text));
  }

  void write_bytes(const std::string& text) {
    writer_.String(text.data(), static_cast<unsigned>(text.size()));
  }

  Audience audience_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

std::string json_text(Audience audience, const auto&... values) {
  JsonWriter writer(audience);
  writer.write_object(values...);
  return writer.text();
}

// A parsed value, and the key that it stands under. A value of the wrong type gives std::invalid_argument.
class JsonValue {
 public:
  JsonValue(std::string_view key, const rapidjson::Value& json, Audience audience)
      : key_(key), json_(json), audience_(audience) {}

  template <typename Value>
  void read(Value& value) const {
    if constexpr (std::same_as<Value, std::string>) {
      require(json_.IsString(), "text");
      value.assign(json_.GetString(), json_.GetStringLength());
    } else if constexpr (std::same_as<Value, bool>) {
      require(json_.IsBool(), "true or false");
      value = json_.GetBool();
    } else if constexpr (std::floating_point<Value>) {
      require(json_.IsNumber(), "a number");
      value = json_.GetDouble();
    } else if constexpr (std::integral<Value>) {
      require(json_.Is<Value>(), "a whole number");
      value = json_.Get<Value>();
    } else if constexpr (std::same_as<Value, Device>) {
      value = read_name(device_named);
    } else if constexpr (NamedEnum<Value>) {
      value = read_name(value_named<Value>);
    } else if constexpr (JsonOptional<Value>) {
      read(value.emplace());
    } else if constexpr (JsonList<Value>) {
      require(json_.IsArray(), "a list");
      value.clear();
      if constexpr (requires { value.reserve(0); }) value.reserve(json_.Size());
      for (const rapidjson::Value& json : json_.GetArray()) {
        typename Value::value_type element{};
        JsonValue(key_, json, audience_).read(element);
        value.insert(value.end(), std::move(element));
      }
    } else if constexpr (JsonMap<Value>) {
      require(json_.IsObject(), "an object");
      for (const auto& member : json_.GetObject()) {
        const std::string key(member.name.GetString(), member.name.GetStringLength());
        JsonValue(key, member.value, audience_).read(value[key]);
      }
    } else {
      read_fields(value);
    }
  }

  // Reads the value into the field that has its key, if there is one.
  void read_as_field_of(auto& described) const {
    describe_fields(described, [this](std::string_view key, auto& field, unsigned options = 0) {
      if (key == key_ && (options & kPrivate) == 0) read(field);
    });
  }

 private:
  static constexpr std::size_t kLongestKey = 64;

  static bool has_key(const rapidjson::Value::Member& member, std::string_view key) {
    return member.name.GetStringLength() == key.size() && member.name.GetString()[0] == key[0] &&
           std::string_view(member.name.GetString(), key.size()) == key;
  }

  rapidjson::Value::ConstMemberIterator find_member(std::string_view key) const {
    auto member = json_.MemberBegin();
    while (member != json_.MemberEnd() && !has_key(*member, key)) ++member;
    return member;
  }

  void read_fields(auto& described) const {
    require(json_.IsObject(), "an object");
    // Most fields are absent, and the lengths of the keys that are there tell that quickest.
    std::bitset<kLongestKey> has_key_of_length;
    for (const auto& member : json_.GetObject())
      has_key_of_length.set(member.name.GetStringLength() % kLongestKey);
    describe_fields(described, [&, this]<typename Field>(std::string_view key, Field& field,
                                                         unsigned options = 0) {
      const auto member = has_key_of_length[key.size() % kLongestKey] ? find_member(key) : json_.MemberEnd();
      const bool is_required =
          (options & kRequired) == kRequired || (audience_ == Audience::this_build && !JsonOptional<Field>);
      if (member != json_.MemberEnd()) {
        const auto is_same_key = [&](const auto& other) { return has_key(other, key); };
        if (is_required && std::any_of(member + 1, json_.MemberEnd(), is_same_key))
          throw std::invalid_argument(fmt::format("'{}' is given twice", key));
        JsonValue(key, member->value, audience_).read(field);
      } else if (is_required) {
        throw std::invalid_argument(fmt::format("an entry of '{}' needs '{}'", key_, key));
      }
    });
  }

  template <typename Value>
  Value read_name(std::optional<Value> (*find)(std::string_view)) const {
    std::string word;
    read(word);
    if (const std::optional<Value> found = find(lower_case(word))) return *found;
    throw std::invalid_argument(fmt::format("'{}' is not a {}", word, key_));
  }

  void require(bool holds, const char* what) const {
    if (!holds) throw std::invalid_argument(fmt::format("'{}' has to be {}", key_, what));
  }

  std::string_view key_;
  const rapidjson::Value& json_;
  Audience audience_;
};

// Returns nothing if the text is no JSON object, and throws std::invalid_argument if it is the wrong one.
template <typename Value>
std::optional<Value> parse_json(const std::string& text, std::string_view what, Audience audience) {
  rapidjson::Document document;
  document.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseFullPrecisionFlag>(text.c_str());
  if (document.HasParseError() || !document.IsObject()) return std::nullopt;
  Value value;
  JsonValue(what, document, audience).read(value);
  return value;
}

}  // namespace gamut
