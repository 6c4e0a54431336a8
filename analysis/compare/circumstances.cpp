#include "analysis/compare/circumstances.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace blocksched {
namespace {

// Half the smallest default threshold.
constexpr double clock_tolerance = 0.005;

template <class Value>
std::optional<std::string> text_of(const std::optional<Value>& value) {
  return value ? std::optional(fmt::format("{}", *value)) : std::nullopt;
}

std::string on_or_off(bool on) { return on ? "on" : "off"; }

std::string listed(const std::vector<std::string>& words) {
  return words.empty() ? "none" : fmt::format("{}", fmt::join(words, ", "));
}

std::string assignments(const std::map<std::string, std::string>& values) {
  std::vector<std::string> words;
  for (const auto& [name, value] : values) {
    if (!chooses_gpu(name)) words.push_back(fmt::format("{}={}", name, value));
  }
  return listed(words);
}

bool clocks_differ(std::optional<double> base, std::optional<double> now) {
  return base && now && std::abs(*now / *base - 1) > clock_tolerance;
}

/// The tag that the stand-ins of one anonymous export share. A real UUID has none.
std::string export_of(const std::string& uuid) {
  return uuid.starts_with(stand_in_prefix) ? uuid.substr(0, uuid.find('-')) : "";
}

/// What holds for a row's headline holds for its tail too.
bool follows_machine(const RowDigest& row) {
  return std::ranges::any_of(row.readings, [](const Reading& one) {
    return one.metric.role == Role::headline &&
           (one.metric.noise == Noise::machine || depends_on_machine(one.metric));
  });
}

std::optional<Cause> row_cause(const RowDigest& base, const RowDigest& now) {
  if (base.revision != now.revision) {
    return Cause{fmt::format("the method's revision differs ({}, {})", base.revision, now.revision),
                 "measure both sides with one build of blocksched_bench", true};
  }
  if (base.sweeps != now.sweeps) {
    return Cause{"the sweeps differ", "measure both sides with the same --axis", true};
  }
  if (clocks_differ(base.sm_clock_mhz, now.sm_clock_mhz)) {
    return Cause{"the SM clocks differ",
                 "measure both sides at one clock, as locked by nvidia-smi --lock-gpu-clocks", true};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Field> fields_of(const Digest& run) {
  using enum Effect;
  const auto& gpu = run.environment.gpu;
  const auto& host = run.environment.host;
  return {
      {"driver", gpu.driver_version, none},
      {"driver's CUDA", gpu.driver_cuda_version, none},
      {"GPU", model_of(gpu), identity},
      {"UUID", card_of(gpu.uuid), identity},
      {"MPS", on_or_off(gpu.mps == true), voids},
      {"SMs in use", std::to_string(gpu.sms_seen), voids},
      {"toolkit", gpu.toolkit_version, voids},
      {"probe code", gpu.probe_code, voids},
      {"JIT compilation", on_or_off(gpu.jit), voids},
      {"highest SM clock (MHz)", text_of(gpu.max_sm_clock_mhz), explains},
      {"memory clock (MHz)", text_of(gpu.memory_clock_mhz), explains},
      {"repetitions", std::to_string(run.repetitions), explains},
      {"attached tools", listed(gpu.attached_tools), rivals_driver},
      {"CUDA variables", assignments(gpu.cuda_variables), rivals_driver},
      {"host", host.name, explains_machine},
      {"CPU", host.cpu, explains_machine},
      {"CPU architecture", host.architecture, explains_machine},
      {"CPUs near the GPU", text_of(gpu.cpus_near_gpu), explains_machine},
      {"usable CPUs", std::to_string(gpu.usable_cpus), mentioned},
      {"OS kernel", host.os_kernel, mentioned},
      {"throttle reasons", gpu.throttle_reasons ? std::optional(listed(*gpu.throttle_reasons)) : std::nullopt,
       mentioned},
      {"persistence mode", text_of(gpu.persistence_mode), mentioned},
      {"compute mode", gpu.compute_mode, mentioned},
      {"blocksched", run.environment.project_version, none},
      {"context", assignments(run.environment.context), identity},
  };
}

Driver driver_between(const GpuEnvironment& base, const GpuEnvironment& now) {
  if (base.driver_cuda_version != now.driver_cuda_version) return Driver::changed;
  if (!base.driver_version || !now.driver_version) return Driver::unknown;
  return base.driver_version == now.driver_version ? Driver::same : Driver::changed;
}

Circumstances::Circumstances(const Digest& base, const Digest& now)
    : driver(driver_between(base.environment.gpu, now.environment.gpu)),
      other_model(model_of(base.environment.gpu) != model_of(now.environment.gpu)),
      other_card(card_of(base.environment.gpu.uuid) != card_of(now.environment.gpu.uuid)),
      maybe_one_card(export_of(base.environment.gpu.uuid) != export_of(now.environment.gpu.uuid)),
      other_slice(other_card && base.environment.gpu.mig == true) {
  const auto old_fields = fields_of(base);
  const auto new_fields = fields_of(now);
  for (std::size_t i = 0; i < old_fields.size(); ++i) {
    const auto& [what, before, effect] = old_fields[i];
    const auto& after = new_fields[i].value;
    if (before == after) continue;
    differences.push_back({what, before.value_or("unknown"), after.value_or("unknown"),
                           before && after ? effect : Effect::none});
  }
  const auto before = base.sm_clock_mhz();
  if (const auto after = now.sm_clock_mhz(); before && after && clocks_differ(before, after)) {
    differences.push_back({"SM clock (MHz)", fmt::format("{:.0f}", *before), fmt::format("{:.0f}", *after)});
  }
  if (base.environment.gpu.jit && now.environment.gpu.jit && driver != Driver::same) {
    differences.push_back({"probes' compiler", "the old driver", "the new driver", Effect::explains});
  }
}

std::optional<Cause> Circumstances::cause(const RowDigest& base, const RowDigest& now,
                                          const Metric& metric) const {
  if (other_model) return Cause{"the GPUs are of different models", "compare two runs of one GPU", true};
  const auto from = [](const Difference& difference) {
    return Cause{
        fmt::format("the runs differ in {} ({}, {})", difference.what, difference.base, difference.now),
        "measure both sides alike, with one build of blocksched_bench", difference.effect == Effect::voids};
  };
  if (const auto found = std::ranges::find(differences, Effect::voids, &Difference::effect);
      found != differences.end()) {
    return from(*found);
  }
  if (auto own = row_cause(base, now)) return own;
  for (const auto& difference : differences) {
    if (difference.effect == Effect::explains ||
        (difference.effect == Effect::explains_machine && depends_on_machine(metric)) ||
        (difference.effect == Effect::rivals_driver && driver != Driver::same)) {
      return from(difference);
    }
  }
  if (other_slice && metric.side == Side::device) {
    return Cause{slices_differ, "compare two runs of one instance"};
  }
  // Host names repeat between clusters and virtual machines, and a card's slot matters too.
  if (other_card && (depends_on_machine(metric) || follows_machine(base))) {
    return Cause{"the cards differ, and with them the host or the slot", "compare two runs of one GPU"};
  }
  return std::nullopt;
}

std::string model_of(const GpuEnvironment& gpu) {
  return fmt::format("{} (compute capability {}, {} SMs{})", short_name(gpu), gpu.compute_capability,
                     gpu.sm_count, gpu.mig == true ? ", MIG" : "");
}

std::string setup_of(const Digest& run) {
  std::vector<std::string> parts;
  for (const auto& [what, value, effect] : fields_of(run)) {
    if (effect == Effect::voids) parts.push_back(fmt::format("{} {}", what, value.value_or("unknown")));
  }
  return listed(parts);
}

}  // namespace blocksched
