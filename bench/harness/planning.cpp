#include "bench/harness/planning.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/model/error.h"

namespace blocksched {
namespace {

// A multiple of every architecture's allocation unit.
constexpr int shared_unit = 256;

}  // namespace

std::optional<std::string> lack_of(const DeviceLimits& limits, Feature feature) {
  switch (feature) {
    case Feature::cooperative_launch:
      if (!limits.cooperative_launch) return "this GPU has no cooperative launch";
      break;
    case Feature::clusters:
      if (!limits.cluster_launch) return "this GPU has no clusters";
      break;
    case Feature::dependent_launch:
    case Feature::dependent_edges:
      if (limits.code_capability < 90) {
        return "programmatic dependent launch needs a GPU and code of compute capability 9.0";
      }
      if (feature == Feature::dependent_edges && limits.cuda_version < 12030) {
        return "programmatic edges in graphs need CUDA 12.3 in toolkit and driver";
      }
      break;
    case Feature::large_arguments:
      if (limits.code_capability < 70) return "before compute capability 7.0, arguments end at 4096 bytes";
      if (limits.cuda_version < 12010) {
        return "before CUDA 12.1 in toolkit and driver, arguments end at 4096 bytes";
      }
      break;
  }
  return std::nullopt;
}

int warps_in(const DeviceLimits& limits, int block_size) {
  return (block_size + limits.warp_size - 1) / limits.warp_size;
}

std::optional<int> shared_bytes_for(const DeviceLimits& limits, int block_size, int blocks_per_sm) {
  const int free =
      std::min(limits.blocks_per_sm, limits.threads_per_sm / limits.warp_size / warps_in(limits, block_size));
  const int share = limits.shared_bytes_per_sm / blocks_per_sm - limits.reserved_shared_bytes;
  const int bytes = std::min(share, limits.shared_bytes_per_block) / shared_unit * shared_unit;
  if (bytes <= 0 ||
      std::min(free, limits.shared_bytes_per_sm / (bytes + limits.reserved_shared_bytes)) != blocks_per_sm) {
    return std::nullopt;
  }
  return bytes;
}

std::vector<std::int64_t> spread_grids(std::int64_t largest, int sizes) {
  std::vector<std::int64_t> grids;
  const std::int64_t last = sizes + 1;
  for (std::int64_t step = 2; step <= last; ++step) grids.push_back(largest * step * step / (last * last));
  return grids;
}

std::vector<std::uint32_t> sweep_points(std::span<const std::int64_t> grids, std::int64_t wave,
                                        std::size_t min_points, std::mt19937& random) {
  std::set<std::uint32_t> sizes;
  for (const auto grid : grids) {
    sizes.insert(static_cast<std::uint32_t>(std::max<std::int64_t>(1, (grid + wave / 2) / wave) * wave));
  }
  if (sizes.size() < 3) {
    throw CannotMeasure(
        fmt::format("rounded to whole waves of {} blocks, the grids give {} different sizes, and a fit "
                    "needs 3; choose larger ones",
                    wave, sizes.size()));
  }
  std::vector<std::uint32_t> points;
  do {
    points.insert(points.end(), sizes.begin(), sizes.end());
  } while (points.size() < min_points);
  std::ranges::shuffle(points, random);
  return points;
}

}  // namespace blocksched
