#include "analysis/estimators/probe_check.h"

#include <fmt/format.h>

#include <utility>

#include "analysis/estimators/sweep.h"
#include "analysis/model/error.h"
#include "analysis/stats/descriptive.h"

namespace blocksched {
namespace {

// One store behind the exit stamp costs about 6%, and address arithmetic there 35% or more.
constexpr double max_probe_cost = 0.10;
// Where the two limits meet, blocks take up to a tenth longer than either explains, and still 2% at 1.13.
constexpr double min_dispatch_headroom = 1.15;
constexpr double stall_over_median = 20;
constexpr double max_stall_share = 0.001;

/// The share of all gap time that lies in gaps far too long to be scheduling.
double stall_share(const Histogram& gaps) {
  const double above = stall_over_median * quantile(gaps, 0.5);
  double stalled = 0;
  for (std::size_t bin = 0; bin < gaps.cycles.size(); ++bin) {
    const auto cycles = static_cast<double>(gaps.cycles[bin]);
    if (cycles > above) stalled += cycles * static_cast<double>(gaps.counts[bin]);
  }
  return stalled / (mean(gaps) * static_cast<double>(count(gaps)));
}

}  // namespace

BlockStatistics checked_statistics(const Trace& trace, const Conditions& conditions, ProcessResult& result) {
  auto statistics = block_statistics(trace.blocks);
  const bool one_block = trace.launch && trace.launch->blocks_per_sm == 1;
  if (statistics.preempted_blocks > 0) {
    result.disturb(
        {WarningKind::shared_gpu, fmt::format("{} blocks were preempted", statistics.preempted_blocks)});
  } else if (std::cmp_less(statistics.sms, conditions.sm_count)) {
    result.disturb({WarningKind::shared_gpu,
                    fmt::format("blocks ran on {} of {} SMs", statistics.sms, conditions.sm_count)});
  } else if (one_block && count(statistics.gaps) == 0) {
    result.disturb({WarningKind::irregular_gaps, "blocks overlapped on an SM that holds only one"});
  } else if (one_block && stall_share(statistics.gaps) > max_stall_share) {
    result.disturb({WarningKind::shared_gpu,
                    fmt::format("SMs stood idle for up to {} cycles", statistics.gaps.cycles.back())});
  }
  return statistics;
}

double period_cycles(double slope_ns, const Conditions& conditions) {
  return conditions.to_cycles(slope_ns * conditions.sm_count);
}

bool gap_is_tight(double gap_cycles, double reference_cycles, ProcessResult& result) {
  const double cost = gap_cycles / reference_cycles - 1;
  if (cost <= max_probe_cost) return true;
  result.warnings.push_back(
      {WarningKind::loose_probe, fmt::format("the mean gap is {:.0f}% above its control", 100 * cost)});
  return false;
}

void check_dispatch_headroom(double one_block_ns, const Sweep& free_occupancy, ProcessResult& result) {
  ProcessResult strict;
  const double free_ns = fit_sweep("control_free_occupancy", free_occupancy, strict).slope;
  result.observations.merge(strict.observations);
  // On few SMs this sweep scatters by 2%. But whatever spoils a launch lengthens it, so any one that is fast
  // enough shows the headroom, line or no line.
  for (std::size_t i = 0; i < free_occupancy.blocks.size(); ++i) {
    if (one_block_ns * free_occupancy.blocks[i] >= min_dispatch_headroom * free_occupancy.time_ns[i]) return;
  }
  for (auto& flaw : strict.warnings) result.disturb(std::move(flaw));
  if (result.status == Status::ok && one_block_ns < min_dispatch_headroom * free_ns) {
    throw Unsupported(fmt::format(
        "blocks take {:.3g} ns each at one an SM and {:.3g} ns at free occupancy: the SMs wait for dispatch",
        one_block_ns, free_ns));
  }
}

Metric probe_cost_metric() {
  return {"probe_cost", "%", "mean gap above the empty kernel's period, at one warp a block"};
}

std::optional<double> check_probe(const ProbeControl& control, const Conditions& conditions,
                                  ProcessResult& result) {
  const double one_block_ns = fit_sweep("control", control.empty, result).slope;
  const auto statistics = checked_statistics(control.stamps, conditions, result);
  check_dispatch_headroom(one_block_ns, control.free_occupancy, result);
  if (result.status != Status::ok) return std::nullopt;
  const double gap = mean(statistics.gaps);
  const double period = period_cycles(one_block_ns, conditions);
  result.metrics["probe_cost"] = 100 * (gap / period - 1);
  if (!gap_is_tight(gap, period, result)) return std::nullopt;
  return gap;
}

}  // namespace blocksched
