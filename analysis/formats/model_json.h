// The model as JSON, for the run file and for the pipe from a measuring process.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "analysis/model/run.h"

/// A missing value is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json>
  static void to_json(Json& out, const std::optional<T>& value) {
    out = value ? Json(*value) : Json(nullptr);
  }
  template <class Json>
  static void from_json(const Json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.template get<T>());
  }
};

namespace blocksched {

using Json = nlohmann::json;

// The readers throw `Json::exception` or `BadInput`.
void to_json(Json&, const Axis&);
void to_json(Json&, const Warning&);
void to_json(Json&, const Finding&);
void to_json(Json&, const Environment&);
void to_json(Json&, const GpuEnvironment&);
void from_json(const Json&, GpuEnvironment&);
void to_json(Json&, const ProcessResult&);
void from_json(const Json&, ProcessResult&);
void to_json(Json&, const Run&);
void from_json(const Json&, Run&);

/// Strict JSON and a line end, even where a name is not valid UTF-8.
template <class AnyJson>
std::string json_text(const AnyJson& value, int indent = -1) {
  return value.dump(indent, ' ', false, AnyJson::error_handler_t::replace) + '\n';
}

/// With replacement characters for what is not UTF-8.
inline std::string valid_utf8(const std::string& text) { return Json::parse(json_text(Json(text))); }

}  // namespace blocksched
