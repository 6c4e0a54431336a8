#include "bench/harness/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "analysis/compare/rules.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr std::size_t max_axis_values = 128;
constexpr std::size_t min_sweep_values = 3;

std::vector<Case> expand(const Experiment& experiment, const Variant& variant,
                         const std::vector<Axis>& axes) {
  const auto name = variant.name.empty() ? experiment.name : experiment.name + '/' + variant.name;
  std::vector<Case> cases{{name, experiment.name, variant.name, variant.environment, variant.wear}};
  cases.front().noise = variant.noise;
  for (const auto& sweep : experiment.sweeps) {
    if (const auto own = std::ranges::find(axes, sweep.name, &Axis::name); own != axes.end()) {
      cases.front().sweeps[sweep.name] = own->values;
    }
  }
  for (const auto& spec : variant.axes) {
    const auto own = std::ranges::find(axes, spec.name, &Axis::name);
    std::vector<Case> longer;
    for (const auto& shorter : cases) {
      for (const auto value : own == axes.end() ? spec.values : own->values) {
        auto& next = longer.emplace_back(shorter);
        next.name += fmt::format("/{}:{}", spec.name, value);
        next.axes[spec.name] = value;
        next.judged |= !experiment.judged.empty() && std::ranges::count(spec.values, value) == 0;
      }
    }
    cases = std::move(longer);
  }
  for (auto& one : cases) {
    const auto label = one.name.substr(std::min(one.name.size(), experiment.name.size() + 1));
    one.judged |= std::ranges::count(experiment.judged, label) > 0;
  }
  return cases;
}

bool fits(const Axis& axis, const AxisSpec& spec) {
  return !axis.values.empty() && axis.values.size() <= max_axis_values &&
         std::ranges::min(axis.values) >= spec.lowest && std::ranges::max(axis.values) <= spec.highest;
}

void check_range(const Axis& axis, const AxisSpec& spec, bool is_sweep) {
  if (!fits(axis, spec)) {
    throw BadInput(fmt::format("--axis={} takes values from {} to {}", axis.name, spec.lowest, spec.highest));
  }
  if (is_sweep && axis.values.size() < min_sweep_values) {
    throw BadInput(fmt::format("--axis={} needs {} different values or more, to tell a line from a curve",
                               axis.name, min_sweep_values));
  }
}

}  // namespace

Axis parse_axis(const std::string& text) {
  const auto colon = text.find(':');
  Axis axis{std::string(trimmed(std::string_view(text).substr(0, colon))), {}};
  std::istringstream list(colon == std::string::npos ? "" : text.substr(colon + 1));
  for (std::string item; std::getline(list, item, ',');) {
    const auto value = parse_integer<std::int64_t>(trimmed(item));
    if (!value) throw BadInput(fmt::format("--axis={}: '{}' is no whole number", axis.name, item));
    if (item.size() > 1 && item.starts_with('0')) {
      throw BadInput(
          fmt::format("--axis={}: '{}' begins with 0; commas part values, not thousands", axis.name, item));
    }
    if (std::ranges::count(axis.values, *value) == 0) axis.values.push_back(*value);
    if (axis.values.size() > max_axis_values) {
      throw BadInput(
          fmt::format("--axis={} has more than the limit of {} values", axis.name, max_axis_values));
    }
  }
  if (axis.values.empty()) {
    throw BadInput(fmt::format("--axis={} has no values; write --axis=block_size:96,192", text));
  }
  return axis;
}

std::function<bool(const std::string& name, bool judged)> filter_for(const std::string& filter) {
  const bool negated = filter.starts_with('-');
  if (filter.substr(negated ? 1 : 0) == "judged") {
    return [negated](const std::string& name, bool judged) {
      return (judged || name == host_control) != negated;
    };
  }
  if (filter.find("judged") != std::string::npos) {
    throw BadInput("--benchmark_filter: `judged` is no part of any name, and has to stand alone");
  }
  const Pattern pattern(filter == "all" ? "" : filter.substr(negated ? 1 : 0), "--benchmark_filter");
  return [pattern, negated](const std::string& name, bool /*judged*/) {
    return pattern.matches(name) != negated;
  };
}

std::optional<Case> find_case(std::span<const Experiment> all, const std::string& name,
                              const std::vector<Axis>& axes) {
  const auto in_range = [&axes](const AxisSpec& spec) {
    const auto own = std::ranges::find(axes, spec.name, &Axis::name);
    return own == axes.end() || fits(*own, spec);
  };
  for (const auto& experiment : all) {
    for (const auto& variant : experiment.variants) {
      if (!std::ranges::all_of(variant.axes, in_range) || !std::ranges::all_of(experiment.sweeps, in_range)) {
        continue;
      }
      for (auto& one : expand(experiment, variant, axes)) {
        if (one.name == name) return std::move(one);
      }
    }
  }
  return std::nullopt;
}

std::vector<Case> select_cases(std::span<const Experiment> all, const std::string& filter,
                               const std::vector<Axis>& axes) {
  const auto matches = filter_for(filter);
  std::vector<Case> selected;
  std::set<std::string> offered;
  const auto offer = [&](const std::vector<AxisSpec>& specs, bool are_sweeps) {
    for (const auto& spec : specs) {
      offered.insert(spec.name);
      const auto own = std::ranges::find(axes, spec.name, &Axis::name);
      if (own != axes.end()) check_range(*own, spec, are_sweeps);
    }
  };
  for (const auto& experiment : all) {
    for (const auto& variant : experiment.variants) {
      auto cases = expand(experiment, variant, axes);
      std::erase_if(cases, [&](const Case& one) { return !matches(one.name, one.judged); });
      if (cases.empty()) continue;
      offer(variant.axes, false);
      offer(experiment.sweeps, true);
      selected.insert(selected.end(), cases.begin(), cases.end());
    }
  }

  if (selected.empty()) {
    throw BadInput(
        fmt::format("--benchmark_filter={} matches no benchmark; see --benchmark_list_tests", filter));
  }
  for (const auto& axis : axes) {
    if (std::ranges::count(axes, axis.name, &Axis::name) > 1) {
      throw BadInput(fmt::format("--axis={} is given twice; list its values once", axis.name));
    }
    if (!offered.contains(axis.name)) {
      throw BadInput(fmt::format("no selected benchmark has the axis '{}'; they have: {}", axis.name,
                                 offered.empty() ? "none" : fmt::format("{}", fmt::join(offered, ", "))));
    }
  }
  return selected;
}

}  // namespace blocksched
