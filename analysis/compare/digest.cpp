#include "analysis/compare/digest.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/estimators/summarize.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

void apply(const Rules& rules, const std::string& benchmark, Reading& reading) {
  std::size_t index = 0;
  for (const auto& pattern : rules.also_judged) {
    if (pattern.names(benchmark, reading.metric)) {
      reading.judged = true;
      reading.named_by.push_back(index);
    }
    ++index;
  }
  if (!reading.judged) return;
  // A minor metric that is judged follows the rules for its benchmark too.
  Metric as_main = reading.metric;
  as_main.role = Role::judged;
  for (const auto& [pattern, general, threshold] : rules.overrides) {
    if (pattern.names(benchmark, as_main)) {
      reading.judged = threshold.has_value();
      reading.threshold = threshold;
      reading.named_by.push_back(index);
    }
    ++index;
  }
}

RowDigest row_digest(const Result& result, const ControlValues& control, bool judged, const Rules& rules) {
  const auto summary = summarize(result);
  const auto with = [&result](Status status) {
    return std::ranges::count(result.processes, status, &ProcessResult::status);
  };
  RowDigest row{result.name,
                result.revision,
                result.axes,
                result.sweeps,
                summary.status,
                summary.reason,
                static_cast<int>(std::ssize(result.processes) - with(Status::not_run)),
                static_cast<int>(with(Status::disturbed)),
                summary.sm_clock_mhz};
  for (const auto& metric : result.metrics) {
    Reading reading{metric};
    reading.metric.meaning = std::string();
    if (metric.better != Better::neither && result.name != host_control) {
      reading.judged = judged && is_main(metric);
      apply(rules, result.name, reading);
    }
    if (!is_main(metric) && reading.named_by.empty()) continue;
    if (const auto found = summary.metrics.find(metric.name); found != summary.metrics.end()) {
      reading.mean = found->second;
      if (result.name == host_control) {
        reading.mean = control_mean(control);
      } else if (metric.side == Side::host) {
        reading.beside_control = beside_control(result, metric.name, control);
      }
    }
    row.readings.push_back(std::move(reading));
  }
  return row;
}

std::map<std::uint32_t, double> cells_of(const SmTable& table, const std::string& column) {
  std::map<std::uint32_t, double> values;
  if (!table.columns.contains(column)) return values;
  const auto& cells = table.columns.at(column);
  for (std::size_t i = 0; i < std::min(cells.size(), table.sm.size()); ++i) {
    if (const auto cell = cells[i]) values[table.sm[i]] = *cell;
  }
  return values;
}

std::vector<SmValue> sm_gaps_in(const Run& run) {
  for (const auto* const experiment : {"scheduler/map", "block/turnaround"}) {
    for (const auto& result : run.results) {
      if (result.experiment != experiment || summarize(result).status != Status::ok) continue;
      if (auto sms = sm_gaps(result); !sms.empty()) return sms;
    }
  }
  return {};
}

}  // namespace

std::vector<SmValue> medians_by_sm(const Result& result, const std::string& table,
                                   const std::string& column) {
  std::map<std::uint32_t, std::vector<double>> all;
  for (const auto* const one : observations_of<SmTable>(result, table)) {
    for (const auto& [sm, value] : cells_of(*one, column)) all[sm].push_back(value);
  }
  std::vector<SmValue> medians;
  medians.reserve(all.size());
  for (const auto& [sm, values] : all) medians.push_back({sm, std::nullopt, quantile(values, 0.5)});
  return medians;
}

std::vector<SmValue> sm_gaps(const Result& result) {
  const auto* const table = result.experiment == "scheduler/map" ? "map" : "gaps_by_sm";
  // Numbers of groups mean nothing between processes, so one process gives them all.
  std::map<std::uint32_t, double> gpcs;
  for (const auto* const one : observations_of<SmTable>(result, table)) {
    if (auto own = cells_of(*one, "gpc"); own.size() > gpcs.size()) gpcs = std::move(own);
  }
  std::erase_if(gpcs, [](const auto& cell) { return cell.second < 0 || cell.second >= 1e9; });
  auto sms = medians_by_sm(result, table, "gap_mean");
  std::erase_if(sms, [](const SmValue& one) { return one.value <= 0 || one.value >= 1e9; });
  for (auto& one : sms) {
    if (gpcs.contains(one.sm)) one.gpc = static_cast<int>(gpcs.at(one.sm));
  }
  return sms;
}

const Reading* RowDigest::reading(const std::string& metric) const {
  const auto found =
      std::ranges::find_if(readings, [&metric](const Reading& one) { return one.metric.name == metric; });
  return found == readings.end() ? nullptr : &*found;
}

const RowDigest* Digest::row(const std::string& name) const {
  const auto found = std::ranges::find(rows, name, &RowDigest::name);
  return found == rows.end() ? nullptr : &*found;
}

std::size_t Digest::shares() const {
  std::size_t sum = 0;
  for (const auto& one : rows) {
    for (const auto& reading : one.readings) sum += reading.judged ? shares_of(reading.metric) : 0;
  }
  return sum;
}

std::optional<double> Digest::sm_clock_mhz() const {
  std::vector<double> clocks;
  for (const auto& one : rows) {
    if (one.sm_clock_mhz) clocks.push_back(*one.sm_clock_mhz);
  }
  return clocks.empty() ? std::nullopt : std::optional(quantile(clocks, 0.5));
}

std::optional<std::string> Digest::flaw(const RowDigest& of) const {
  switch (of.status) {
    case Status::failed:
      return fmt::format("failed ({})", of.reason.value_or("no reason given"));
    case Status::disturbed:
      return "was disturbed";
    case Status::not_run:
      return "did not run";
    case Status::ok:
      if (of.processes < processes) return fmt::format("ran in {} of {} processes", of.processes, processes);
      break;
    case Status::unsupported:
      break;
  }
  return std::nullopt;
}

Digest digest_of(const Run& run, std::string file, const Rules& rules) {
  Digest digest{std::move(file), run.environment, run.processes, run.repetitions, run.partial};
  const auto counts = [&rules](const Result& result) {
    return !rules.rows || rules.rows(result) || result.name == host_control;
  };
  const bool any_judged =
      std::ranges::any_of(run.results, [&](const Result& one) { return one.judged && counts(one); });
  const auto* const found = run.result(host_control);
  const auto control = found == nullptr ? ControlValues{} : control_values(*found);
  digest.rows.reserve(run.results.size());
  for (const auto& result : run.results) {
    if (counts(result)) {
      digest.rows.push_back(row_digest(result, control, result.judged || !any_judged, rules));
    }
  }
  digest.sms = sm_gaps_in(run);
  return digest;
}

void check_rules_apply(const Rules& rules, std::span<const Digest> runs) {
  std::set<std::size_t> applied;
  for (const auto& run : runs) {
    for (const auto& row : run.rows) {
      for (const auto& reading : row.readings) {
        applied.insert(reading.named_by.begin(), reading.named_by.end());
      }
    }
  }
  std::size_t index = 0;
  for (const auto& pattern : rules.also_judged) {
    if (!applied.contains(index++)) throw BadInput(pattern.origin() + " names no metric that can be judged");
  }
  for (const auto& rule : rules.overrides) {
    if (!applied.contains(index++)) {
      throw BadInput(rule.pattern.origin() +
                     " names no judged metric; --judge=PATTERN adds metrics to those");
    }
  }
}

}  // namespace blocksched
