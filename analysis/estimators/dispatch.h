// The time that a block adds to a grid, and which limit sets it.
#pragma once

#include <optional>
#include <vector>

#include "analysis/estimators/conditions.h"
#include "analysis/model/run.h"

namespace blocksched {

/// All of the empty kernel.
struct DispatchObservations {
  int blocks_per_sm = 0;
  Sweep sweep;
  /// The same block size at one block an SM, where the GPU can be held to that.
  std::optional<Sweep> one_block;
  /// One-warp blocks, as many an SM as fit and half as many. Equal slopes demonstrate a plateau.
  Sweep full_occupancy;
  Sweep half_occupancy;
};

std::vector<Metric> dispatch_metrics();
ProcessResult estimate_dispatch(const DispatchObservations& observed, const Conditions& conditions);

/// The hardware's count of launched blocks, during one empty kernel.
struct CountedBlocks {
  struct Sample {
    std::uint64_t begin_ns;
    std::uint64_t end_ns;
    double blocks;
  };

  std::uint32_t launched = 0;
  std::vector<Sample> samples{};
};

ProcessResult estimate_counted(const CountedBlocks& observed, const Conditions& conditions);

}  // namespace blocksched
