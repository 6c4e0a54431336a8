// How a kernel's launches used the SMs: occupancy, balance, the tail, and the time between blocks.
#pragma once

#include <span>
#include <vector>

#include "analysis/model/observations.h"
#include "analysis/model/recording.h"
#include "analysis/stats/descriptive.h"

namespace blocksched {

/// Gaps in which a slot stood empty while blocks of its launch were waiting.
struct Gaps {
  std::uint64_t count = 0;
  double share = 0;  ///< Of all slots' time, from their SM's first entry to its last exit.
};

struct SmLoad {
  std::uint16_t sm = 0;
  std::uint64_t blocks = 0;
  double busy_ns = 0;
};

struct SmUse {
  std::size_t launches = 0;
  double mean_ns = 0;  ///< Of a launch, from its first entry to its last exit.
  /// Resident warps, as a share of an SM's most: over the time in which an SM has a block, and at best.
  double achieved_occupancy = 0;
  double possible_occupancy = 0;
  double imbalance = 0;  ///< By what share the busiest SM of a launch was busier than the mean of those used.
  double tail_ns = 0;    ///< From when a launch's first SM finishes to its end.
  bool has_gaps = false;  ///< Some launch's entries are known to the cycle.
  Gaps lost{};  ///< Nothing else was seen on the GPU, and the gap is as short as scheduling makes it.
  Gaps beside_traced{};
  Gaps unexplained{};
  Histogram lost_cycles{};
  std::vector<SmLoad> by_sm{};  ///< Those that had a block, in order.
};

struct LaunchAmong {
  const Launch* launch;
  std::span<const Period> neighbours;  ///< In order: when other traced launches ran.
};

/// Of at least one launch, each with a record for every block.
SmUse sm_use_of(std::span<const LaunchAmong> launches, const TracedProcess& process);

/// Resident warps as a share of the GPU's most, in so many equal steps from the launch's start to its end.
std::vector<double> occupancy_over_time(const Launch& launch, const TracedProcess& process,
                                        std::size_t steps);

}  // namespace blocksched
