// Launch planning, as pure functions of a device's limits. The occupancy API has the last word on each plan.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace blocksched {

struct DeviceLimits {
  int sm_count = 0;
  int warp_size = 0;
  int threads_per_sm = 0;
  int blocks_per_sm = 0;
  int shared_bytes_per_sm = 0;
  int shared_bytes_per_block = 0;  ///< With the opt-in.
  int reserved_shared_bytes = 0;   ///< What the system adds to each block.
  bool cooperative_launch = false;
  bool cluster_launch = false;
  int code_capability = 0;  ///< What the probes were compiled for, as 90 for 9.0. The GPU's may be higher.
  int cuda_version = 0;     ///< The toolkit's or the driver's, whichever is older, as 12030 for 12.3.
};

enum class Feature { cooperative_launch, clusters, dependent_launch, dependent_edges, large_arguments };

/// Why the feature cannot be used here, if it cannot.
std::optional<std::string> lack_of(const DeviceLimits& limits, Feature feature);

/// Such blocks leave no thread slot free: it divides every GPU's threads an SM, into few enough blocks.
inline constexpr int filling_block_size = 512;

int warps_in(const DeviceLimits& limits, int block_size);

/// The dynamic shared memory with which exactly so many blocks fit an SM, if there is such an amount.
std::optional<int> shared_bytes_for(const DeviceLimits& limits, int block_size, int blocks_per_sm);

/// Sizes up to `largest`, closer together at the small end, where they pin the intercept and cost little.
std::vector<std::int64_t> spread_grids(std::int64_t largest, int sizes);

/// The grids rounded to whole waves, repeated to `min_points` or more, and shuffled so that a drift shows as
/// scatter and not as slope. Throws `CannotMeasure` if fewer than three different ones remain.
std::vector<std::uint32_t> sweep_points(std::span<const std::int64_t> grids, std::int64_t wave,
                                        std::size_t min_points, std::mt19937& random);

}  // namespace blocksched
