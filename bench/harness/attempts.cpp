#include "bench/harness/attempts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/model/error.h"

namespace blocksched {
namespace {

// The long watch outlasts several time slices, so that a neighbour cannot hide behind one of ours.
constexpr std::uint64_t long_watch_cycles = 24'000'000;
constexpr std::uint64_t short_watch_cycles = 400'000;
constexpr int max_warm_rounds = 16;

}  // namespace

/// A short watch fits into one of our own time slices, so only its wait tells of a neighbour.
ClockReading Attempts::glance() {
  const auto watch = instrument_->watch(short_watch_cycles);
  if (came_late(watch)) {
    if (auto longer = read_clock(instrument_->watch(long_watch_cycles)); longer.problem) return longer;
  }
  return read_clock(watch);
}

ClockReading Attempts::steady_clock() {
  std::optional<Warning> change;
  for (int round = 0; round < max_warm_rounds; ++round) {
    auto earlier = std::exchange(trusted_mhz_, std::nullopt);
    if (!earlier) {
      auto warming = read_clock(instrument_->watch(long_watch_cycles));
      if (!warming.mhz) return warming;
      earlier = warming.mhz;
    }
    auto reading = glance();
    if (!reading.mhz) return reading;
    change = clock_change(*earlier, *reading.mhz);
    if (!change) return reading;
  }
  return {.problem = change};
}

Outcome Attempts::attempt(const Experiment& experiment, const Case& benchmark) {
  Outcome outcome;
  auto& result = outcome.result;
  const auto before = steady_clock();
  if (before.problem) result.disturb(*before.problem);
  if (!before.mhz) return outcome;

  Measurement measurement;
  try {
    measurement = experiment.measure(*instrument_, benchmark);
  } catch (const Disturbed& error) {
    result.disturb({error.kind, error.what()});
    return outcome;
  }
  outcome.trace = measurement.trace;
  auto after = glance();
  if (after.mhz) after.problem = clock_change(*before.mhz, *after.mhz);
  if (after.problem) result.disturb(*after.problem);
  if (after.problem || !after.mhz) return outcome;

  const double mhz = (*before.mhz + *after.mhz) / 2;
  result = measurement.estimate({instrument_->environment().sm_count, mhz});
  result.sm_clock_mhz = mhz;
  for (const auto& [name, value] : result.metrics) {
    if (!std::isfinite(value)) throw CannotMeasure(fmt::format("{} came out as {}", name, value));
  }
  if (result.status == Status::ok) trusted_mhz_ = after.mhz;
  return outcome;
}

void Attempts::add_standing_warnings(ProcessResult& result) {
  auto reasons = instrument_->throttle_reasons();
  // A clock that an administrator has set is no throttling.
  std::erase_if(reasons, [](const std::string& reason) { return reason.ends_with("_clocks"); });
  if (!reasons.empty()) {
    result.warnings.push_back(
        {WarningKind::throttled, fmt::format("the driver reports {}", fmt::join(reasons, ", "))});
  }
  for (const auto& tool : instrument_->environment().attached_tools) {
    Warning warning{WarningKind::tool_attached, tool + " is attached"};
    if (tool == sanitizer_tool) {
      result.disturb(std::move(warning));  // It rewrites the probes.
    } else {
      result.warnings.push_back(std::move(warning));
    }
  }
}

Outcome Attempts::measure(const Experiment& experiment, const Case& benchmark) {
  try {
    Outcome outcome;
    // What was measured before CUDA was touched cannot be measured again.
    for (int count = 1; count <= (experiment.measure_untouched ? 1 : limit); ++count) {
      outcome = attempt(experiment, benchmark);
      outcome.result.attempts = count;
      if (outcome.result.status != Status::disturbed) break;
    }
    add_standing_warnings(outcome.result);
    if (outcome.result.status != Status::ok) {
      outcome.result.metrics.clear();
      outcome.result.findings.clear();
    }
    return outcome;
  } catch (const Unsupported& error) {
    return {{.status = Status::unsupported, .reason = error.what()}};
  } catch (const CannotMeasure& error) {
    return {{.status = Status::failed, .reason = error.what()}};
  }
}

}  // namespace blocksched
