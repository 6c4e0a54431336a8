// The checks that the stamping probe's records pass before their gaps are reported.
#pragma once

#include "analysis/estimators/block_statistics.h"
#include "analysis/estimators/conditions.h"
#include "analysis/model/run.h"

namespace blocksched {

/// The probe beside the empty kernel, at one warp a block and one block an SM. With more warps the empty
/// kernel's period grows and the gap does not, which would hide a loose probe.
struct ProbeControl {
  Sweep empty;
  Trace stamps;
  Sweep free_occupancy;  ///< The empty kernel again, with as many blocks an SM as fit.
};

/// The statistics of a trace that we recorded. Preemption, missing SMs and, at one block an SM, overlap or
/// stalls mark `result` as disturbed.
BlockStatistics checked_statistics(const Trace& trace, const Conditions& conditions, ProcessResult& result);

/// The time between blocks on one SM, from the slope of a sweep at one block an SM.
double period_cycles(double slope_ns, const Conditions& conditions);

/// Whether the mean gap is close enough to a control's to be the hardware's. Warns if not.
bool gap_is_tight(double gap_cycles, double reference_cycles, ProcessResult& result);

/// Takes the time a block at one an SM, and keeps the sweep. Throws `Unsupported` where the GPU cannot hand
/// out blocks as fast as its SMs replace them, since nothing is a turnaround there.
void check_dispatch_headroom(double one_block_ns, const Sweep& free_occupancy, ProcessResult& result);

Metric probe_cost_metric();

/// Requires that headroom, sets `probe_cost`, and gives the control's mean gap if the probe is tight.
std::optional<double> check_probe(const ProbeControl& control, const Conditions& conditions,
                                  ProcessResult& result);

}  // namespace blocksched
