// Reading JSON into the model. The library by itself would cast any number to any type.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "analysis/formats/model_json.h"
#include "analysis/model/error.h"

namespace blocksched {

/// Sums, squares and ratios of such numbers stay finite.
inline bool is_measurement(double number) {
  return number == 0 || (std::abs(number) >= 1e-60 && std::abs(number) <= 1e30);
}

/// A field for a number holds something else, or a number that it cannot.
struct OddNumber : BadInput {
  OddNumber(const Json& number, std::string_view key)
      : BadInput(fmt::format("'{}' cannot be {:.60}", key,
                             number.is_primitive() ? number.dump() : "a list or object")) {}
};

template <class Integer>
bool holds(const Json& number) {
  if (number.is_number_unsigned()) return std::in_range<Integer>(number.get<std::uint64_t>());
  if (number.is_number_integer()) return std::in_range<Integer>(number.get<std::int64_t>());
  const double value = number.get<double>();
  return value == std::floor(value) && std::abs(value) <= 0x1p53 &&
         std::in_range<Integer>(static_cast<std::int64_t>(value));
}

/// Throws `OddNumber`, which names the key, or `Json::exception`.
template <class Value>
void read_value(const Json& json, std::string_view key, Value& into) {
  if constexpr (std::is_same_v<Value, double>) {
    if (!json.is_number() || !is_measurement(json.get_to(into))) throw OddNumber(json, key);
  } else if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
    if (!json.is_number() || !holds<Value>(json)) throw OddNumber(json, key);
    json.get_to(into);
  } else if constexpr (requires { into.has_value(); }) {
    into.reset();
    if (!json.is_null()) read_value(json, key, into.emplace());
  } else if constexpr (requires { typename Value::mapped_type; }) {
    into.clear();
    for (const auto& [name, one] : json.get_ref<const Json::object_t&>()) read_value(one, name, into[name]);
  } else if constexpr (requires { into.emplace_back(); }) {
    const auto& all = json.get_ref<const Json::array_t&>();
    into.resize(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) read_value(all[i], key, into[i]);
  } else {
    json.get_to(into);
  }
}

template <class Value>
Value field(const Json& object, const char* key) {
  Value value{};
  read_value(object.at(key), key, value);
  return value;
}

template <class Value>
Value field_or(const Json& object, const char* key, Value otherwise) {
  return object.contains(key) ? field<Value>(object, key) : otherwise;
}

}  // namespace blocksched
