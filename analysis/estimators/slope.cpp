#include "analysis/estimators/slope.h"

#include "analysis/estimators/probe_check.h"
#include "analysis/estimators/sweep.h"

namespace blocksched {

std::vector<Metric> period_metrics() {
  return {{"period", "cycles", "time between blocks on an SM that holds one, by regression", Role::headline},
          {"period_ns", "ns", "period at the measured clock", Role::shown},
          {"registers", "a thread", "as compiled", Role::shown, Noise::steady, Better::neither}};
}

ProcessResult estimate_period(const PeriodObservations& observed, const Conditions& conditions) {
  ProcessResult result;
  const double one_block_ns = fit_sweep("sweep", observed.sweep, result).slope;
  check_dispatch_headroom(one_block_ns, observed.free_occupancy, result);
  if (result.status != Status::ok) return result;
  const double period = period_cycles(one_block_ns, conditions);
  result.metrics = {
      {"period", period}, {"period_ns", conditions.to_ns(period)}, {"registers", observed.registers}};
  return result;
}

std::vector<Metric> per_block_metrics() {
  return {
      {"per_block", "ns", "time that one more empty block adds to a grid, by regression", Role::headline},
      {"intercept", "ns", "fitted time of a grid of no blocks, events included", Role::shown, Noise::launch}};
}

ProcessResult estimate_per_block(const Sweep& observed, const Conditions& /*conditions*/) {
  ProcessResult result;
  // On some idle cards, grids in clusters of one scatter by most of this.
  constexpr double scatter = 0.01;
  const auto fit = fit_sweep("sweep", observed, result, scatter);
  result.metrics = {{"per_block", fit.slope}, {"intercept", fit.intercept}};
  return result;
}

}  // namespace blocksched
