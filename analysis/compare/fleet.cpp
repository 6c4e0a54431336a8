#include "analysis/compare/fleet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/compare/camps.h"
#include "analysis/compare/circumstances.h"

namespace blocksched {
namespace {

constexpr const char* clock_row = "(all)";

struct Column {
  MetricNorm about;
  double threshold;
  std::vector<GpuValue> values{};
  std::vector<double> run_errors{};  ///< Relative, and with the drift from run to run.
};

const std::string& node_of(const Digest* gpu) { return gpu->environment.host.name; }

/// Between healthy cards of one model, and between like hosts.
double expected_spread(const Metric& metric) {
  if (depends_on_machine(metric)) return 0.05;
  return metric.noise == Noise::extreme ? 0.01 : 0.003;
}

/// On a restless host, one GPU differs from itself by more than like hosts do. The most restless run is left
/// out, or it would excuse itself.
double expected_in(const Column& column) {
  const double usual = expected_spread(column.about.metric);
  if (!depends_on_machine(column.about.metric)) return usual;
  auto errors = column.run_errors;
  std::ranges::sort(errors);
  return std::max(usual, errors[3 * (errors.size() - 1) / 4]);
}

class Columns {
 public:
  explicit Columns(const Group& group) {
    const Reading clock{{"sm_clock", "MHz", "", Role::judged, Noise::steady, Better::higher}};
    for (const auto* const gpu : group.gpus) {
      if (const auto mhz = gpu->sm_clock_mhz()) add(*gpu, {clock_row}, clock, {*mhz, 1});
      for (const auto& row : gpu->rows) {
        for (const auto& reading : row.readings) {
          if (reading.mean && (reading.judged || row.name == host_control)) {
            add(*gpu, row, reading, *reading.mean);
          }
        }
      }
    }
  }

  std::vector<Column> all;

 private:
  void add(const Digest& gpu, const RowDigest& row, const Reading& reading, const Mean& mean) {
    if (mean.value <= 0 || !std::isfinite(mean.value)) return;
    const auto& host = gpu.environment.host;
    const auto cpu = depends_on_machine(reading.metric) ? host.cpu.value_or(host.architecture) : "";
    const auto [entry, fresh] =
        known_.try_emplace({row.name, reading.metric.name, cpu, row.revision, row.sweeps}, all.size());
    if (fresh) {
      all.push_back({{row.name, reading.metric, cpu},
                     reading.threshold.value_or(default_threshold(reading.metric, true))});
    }
    auto& column = all[entry->second];
    column.values.push_back({&gpu, mean.value, mean.deviation / std::sqrt(mean.count) / mean.value});
    column.run_errors.push_back(mean.standard_error() / mean.value);
  }

  std::map<std::tuple<std::string, std::string, std::string, int, std::vector<Axis>>, std::size_t> known_;
};

std::string unlike(const Digest& usual, const Digest& odd) {
  std::vector<std::string> parts;
  for (const auto& [what, base, now, effect] : Circumstances(usual, odd).differences) {
    if (effect != Effect::identity && what != "host") {
      parts.push_back(fmt::format("{} {}, not {}", what, now, base));
    }
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// Where most GPUs of a node are off in one direction, the node is named in their place.
/// If the GPUs are `split` by driver, those on the better side are not at fault.
void add_outliers(const Column& column, const Norm& norm, bool split, Group& group) {
  const auto& usual = *std::ranges::min(column.values, {}, [&norm](const GpuValue& one) {
                         return std::abs(one.value - norm.median);
                       }).gpu;
  std::map<std::string, std::size_t> gpus_on;
  std::map<std::pair<std::string, bool>, std::vector<GpuValue>> odd;
  for (const auto& one : column.values) {
    ++gpus_on[node_of(one.gpu)];
    if (split && (one.value > norm.median) == (column.about.metric.better == Better::higher)) continue;
    if (norm.excludes(one.value, one.own_error)) {
      odd[{node_of(one.gpu), one.value > norm.median}].push_back(one);
    } else if (norm.excludes(one.value)) {
      group.outliers.push_back(
          {group.metrics.size(), {one.gpu}, false, one.value, true, unlike(usual, *one.gpu)});
    }
  }
  for (const auto& [place, values] : odd) {
    const bool node = 2 * values.size() > gpus_on[place.first] &&
                      (values.size() > 1 || column.about.metric.side == Side::host);
    Outlier together{group.metrics.size(), {}, true};
    for (const auto& one : values) {
      if (!node) {
        group.outliers.push_back(
            {together.metric, {one.gpu}, false, one.value, false, unlike(usual, *one.gpu)});
      }
      together.gpus.push_back(one.gpu);
      together.value += one.value / static_cast<double>(values.size());
    }
    if (node) {
      together.unlike = unlike(usual, *values.front().gpu);
      group.outliers.push_back(std::move(together));
    }
  }
}

std::string camps(const Column& column, const Norm& norm) {
  const auto found = two_camps(column.values, norm, expected_spread(column.about.metric));
  if (!found) return {};
  const auto [low, high] = *found;
  const auto differences = unlike(*low, *high);
  return fmt::format(
      "the GPUs are too unlike to have a norm: one such as {} on {} is far above one such as {} on {}{}",
      high->environment.gpu.uuid, node_of(high), low->environment.gpu.uuid, node_of(low),
      differences.empty() ? "" : ", and has " + differences);
}

void examine(Group& group, std::size_t among) {
  std::set<std::string> all_nodes;
  for (const auto* const gpu : group.gpus) all_nodes.insert(node_of(gpu));
  group.nodes = all_nodes.size();
  for (auto& column : Columns(group).all) {
    auto& about = column.about;
    std::vector<double> values;
    for (const auto& one : column.values) {
      values.push_back(one.value);
      about.nodes.insert(node_of(one.gpu));
    }
    about.gpus = values.size();
    if (about.gpus < fewest_peers) {
      about.doubt = fmt::format("it takes {} like GPUs to tell an odd one out, and {} has {}", fewest_peers,
                                fmt::join(about.nodes, " with "), about.gpus);
    } else if (group.gpus.front()->environment.gpu.mig == true && about.metric.side == Side::device &&
               about.benchmark != clock_row) {
      about.doubt = slices_differ;
    } else {
      const auto independent = depends_on_machine(about.metric) ? about.nodes.size() : values.size();
      const auto norm = norm_of(values, {column.threshold, expected_in(column), independent,
                                         std::max<std::size_t>(1, among / shares_of(about.metric))});
      const auto named = group.outliers.size();
      const bool split = camps_by_driver(column.values, norm.threshold).has_value();
      add_outliers(column, norm, split, group);
      about.norm = norm;
      if (split || group.outliers.size() == named) about.doubt = camps(column, norm);
    }
    group.metrics.push_back(std::move(about));
  }
  group.odd_sms = odd_sms(group.gpus, among);
}

/// A node or two that were measured unlike the rest of their model have only themselves to be held against.
/// The usual GPUs are no such minority beside an odd one on their own nodes.
void doubt_minorities(std::vector<Group>& groups) {
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<MetricNorm*>> rivals;
  for (auto& group : groups) {
    for (auto& one : group.metrics) rivals[{group.model, one.benchmark, one.metric.name}].push_back(&one);
  }
  for (const auto& [name, all] : rivals) {
    for (auto* const one : all) {
      const auto within = [one](const MetricNorm* other) {
        return other == one || (other->gpus < one->gpus && std::ranges::includes(one->nodes, other->nodes));
      };
      if (std::ranges::all_of(all, within) || one->nodes.size() >= fewest_peers || !one->doubt.empty()) {
        continue;
      }
      one->doubt = fmt::format(
          "{} cannot be held against the other GPUs of this model, which differ in CPU, set-up or method",
          fmt::join(one->nodes, " and "));
    }
  }
}

/// A run is incomplete also if it lacks a judged row that most of its group has.
std::vector<std::string> flaws_of(const Digest* gpu, const Group& group) {
  std::vector<std::string> flaws;
  if (gpu->partial) flaws.emplace_back("the run is partial");
  for (const auto& row : gpu->rows) {
    if (const auto flaw = gpu->flaw(row)) flaws.push_back(fmt::format("{} {}", row.name, *flaw));
  }
  for (const auto& common : group.metrics) {
    if (2 * common.gpus <= group.gpus.size() || common.benchmark == clock_row) continue;
    const auto* const row = gpu->row(common.benchmark);
    const auto* const reading = row == nullptr ? nullptr : row->reading(common.metric.name);
    if ((reading == nullptr || !reading->mean) && (row == nullptr || !gpu->flaw(*row))) {
      flaws.push_back(fmt::format("it has no {} of {}", common.metric.name, common.benchmark));
    }
  }
  return flaws;
}

void add_incomplete(const Group& group, std::vector<Incomplete>& incomplete) {
  for (const auto* const gpu : group.gpus) {
    const auto flaws = flaws_of(gpu, group);
    if (flaws.empty()) continue;
    incomplete.push_back({gpu, flaws.size() == 1
                                   ? flaws.front()
                                   : fmt::format("{}, and {} more", flaws.front(), flaws.size() - 1)});
  }
}

}  // namespace

ExitStatus Fleet::status() const {
  auto status = incomplete.empty() ? ExitStatus::fine : ExitStatus::not_measured;
  for (const auto& group : groups) {
    if (!std::ranges::all_of(group.outliers, &Outlier::erratic) || !group.odd_sms.empty()) {
      status = ExitStatus::regression;
    }
    if (group.metrics.empty() || !group.outliers.empty() ||
        std::ranges::any_of(group.metrics, [](const MetricNorm& one) { return !one.doubt.empty(); })) {
      status = graver(status, ExitStatus::undecided);
    }
  }
  return status;
}

Fleet fleet_of(std::span<const Digest> runs) {
  std::map<std::string, const Digest*> latest;
  for (const auto& run : runs) {
    auto& known = latest[card_of(run.environment.gpu.uuid)];
    if (known == nullptr || known->environment.date <= run.environment.date) known = &run;
  }
  std::map<std::pair<std::string, std::string>, std::vector<const Digest*>> alike;
  std::size_t tests = 0;
  for (const auto& [card, run] : latest) {
    alike[{model_of(run->environment.gpu), setup_of(*run)}].push_back(run);
    tests += run->shares() + 6;  // The clock, the host control and the SMs.
  }
  Fleet fleet{.superseded = runs.size() - latest.size()};
  for (const auto& [kind, gpus] : alike) {
    auto& group = fleet.groups.emplace_back(Group{kind.first, kind.second, gpus});
    examine(group, tests);
    add_incomplete(group, fleet.incomplete);
  }
  doubt_minorities(fleet.groups);
  return fleet;
}

}  // namespace blocksched
