#include "analysis/formats/model_json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/formats/json_numbers.h"

/// An enumerator is its word, and an unknown word is an error.
template <blocksched::Named Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(json& out, Enum value) { out = name_of(value); }
  static void from_json(const json& in, Enum& value) {
    const auto word = in.get<std::string>();
    const auto names = names_of(value);
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) {
      throw blocksched::BadInput(fmt::format("'{}' is none of: {}", word, fmt::join(names, ", ")));
    }
    value = static_cast<Enum>(found - names.begin());
  }
};

// The library's own macro makes inline functions, which other files could not call.
// NOLINTBEGIN(misc-use-internal-linkage): the macro serves exported types and inner ones alike.
#define BLOCKSCHED_FROM(key) read_value(nlohmann_json_j.at(#key), #key, nlohmann_json_t.key);
#define BLOCKSCHED_JSON(Type, ...)                                           \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__)) \
  }                                                                          \
  void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(BLOCKSCHED_FROM, __VA_ARGS__))  \
  }

namespace blocksched {

BLOCKSCHED_JSON(Sweep, blocks, time_ns, residual_ns)
BLOCKSCHED_JSON(Quantiles, unit, samples, levels, values)
BLOCKSCHED_JSON(Histogram, cycles, counts)
BLOCKSCHED_JSON(SmTable, sm, columns)
BLOCKSCHED_JSON(Table, columns)

}  // namespace blocksched

template <>
struct nlohmann::adl_serializer<blocksched::Observation> {
  static constexpr std::array kinds{"sweep", "quantiles", "histogram", "sm_table", "table"};

  static void to_json(json& out, const blocksched::Observation& value) {
    std::visit([&out](const auto& alternative) { out = alternative; }, value);
    out["kind"] = kinds.at(value.index());
  }

  template <std::size_t Index = 0>
  static void from_json(const json& in, blocksched::Observation& value) {
    if constexpr (Index == kinds.size()) {
      throw blocksched::BadInput(
          fmt::format("'{}' is no kind of observation", in.at("kind").get<std::string>()));
    } else if (in.at("kind") == kinds[Index]) {
      in.get_to(value.emplace<Index>());
    } else {
      from_json<Index + 1>(in, value);
    }
  }
};

namespace blocksched {

BLOCKSCHED_JSON(Metric, name, unit, meaning, role, noise, better, side)
BLOCKSCHED_JSON(Warning, kind, observed)
BLOCKSCHED_JSON(Finding, name, value, why, caveat)
BLOCKSCHED_JSON(Axis, name, values)
BLOCKSCHED_JSON(GpuEnvironment, name, uuid, compute_capability, sm_count, sms_seen, threads_per_sm,
                blocks_per_sm, memory_bytes, driver_version, driver_cuda_version, toolkit_version, probe_code,
                jit, sm_clock_mhz, max_sm_clock_mhz, memory_clock_mhz, throttle_reasons, mig, mps,
                persistence_mode, compute_mode, usable_cpus, cpus_near_gpu, attached_tools, cuda_variables)
BLOCKSCHED_JSON(HostEnvironment, name, cpu, architecture, cpus, os_kernel)
BLOCKSCHED_JSON(Environment, date, project_version, gpu, host, context)
BLOCKSCHED_JSON(ProcessResult, status, reason, sm_clock_mhz, attempts, metrics, findings, warnings,
                observations)
BLOCKSCHED_JSON(Result, name, experiment, question, revision, judged, axes, sweeps, metrics, processes)
BLOCKSCHED_JSON(Run, environment, processes, repetitions, partial, wall_time_s, results)

}  // namespace blocksched
// NOLINTEND(misc-use-internal-linkage)
