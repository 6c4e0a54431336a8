#include "analysis/estimators/trace_analysis.h"

#include <fmt/format.h>

#include "analysis/estimators/preemption.h"
#include "analysis/model/error.h"

namespace blocksched {

TraceAnalysis analyze_trace(const Recording& trace, std::optional<unsigned> blocks_per_sm) {
  const auto& file = trace.file;
  if (trace.blocks() == 0) {
    return {.file = file,
            .benchmark = trace.benchmark,
            .gpu = trace.gpu,
            .turnaround = {.reason = "the trace holds no block"}};
  }
  const auto launch = trace.process ? LaunchRecord{} : trace.launches.front().record;
  if (launch.blocks_per_sm != 0) {
    if (blocks_per_sm && blocks_per_sm != launch.blocks_per_sm) {
      throw BadInput(
          fmt::format("{}: the file says that an SM holds {} of its blocks, but --blocks_per_sm is {}", file,
                      launch.blocks_per_sm, *blocks_per_sm));
    }
    blocks_per_sm = launch.blocks_per_sm;
  }

  std::vector<std::span<const BlockRecord>> launches;
  launches.reserve(trace.launches.size());
  for (const auto& one : trace.launches) launches.emplace_back(one.blocks);
  auto statistics = block_statistics(launches);
  auto turnaround = judge_turnaround(statistics, blocks_per_sm);
  if (trace.process) {
    // The common timer tells pauses better than the cycles alone do.
    statistics.preempted_blocks = 0;
    for (const auto blocks : launches) {
      statistics.preempted_blocks += static_cast<std::uint64_t>(std::ranges::count_if(blocks, is_preempted));
    }
    turnaround = {.reason =
                      "the tracer's own exit lies in every gap; blocksched_bench measures the turnaround"};
  } else if ((launch.flags & LaunchRecord::loose_probe) != 0) {
    turnaround = {.reason = "the probe was loose: work behind its exit stamp inflates every gap"};
  } else if ((launch.flags & LaunchRecord::disturbed) != 0) {
    turnaround = {.reason = "the measurement that wrote this trace was disturbed"};
  } else if (turnaround.cycles && trace.missing_blocks > trace.blocks() / 4) {
    // A few holes are set aside as pauses. Many can be regular, and then lengthen every gap alike.
    turnaround = {.reason = fmt::format("{} block ids have no row, so a gap may span a missing block; if "
                                        "only whole SMs were left out, remove the column 'block'",
                                        trace.missing_blocks)};
  }
  return {file,
          trace.benchmark,
          trace.gpu,
          trace.sm_clock_mhz,
          blocks_per_sm,
          trace.cut_off,
          std::move(statistics),
          std::move(turnaround)};
}

}  // namespace blocksched
