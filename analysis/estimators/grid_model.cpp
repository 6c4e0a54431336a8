#include "analysis/estimators/grid_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/model/error.h"

namespace blocksched {
namespace {

constexpr int warp_size = 32;
constexpr double negligible_loss = 0.001;

int warps_in(std::int64_t block_size) { return static_cast<int>((block_size + warp_size - 1) / warp_size); }

void take(const Summary& summary, const char* metric, int warps, std::map<int, double>& by_warps) {
  if (const auto estimate = summary.metric(metric)) by_warps[warps] = estimate->value;
}

std::optional<double> interpolated(const std::map<int, double>& by_warps, int warps) {
  const auto above = by_warps.lower_bound(warps);
  if (above == by_warps.end()) return std::nullopt;
  if (above->first == warps) return above->second;
  if (above == by_warps.begin()) return std::nullopt;
  const auto below = std::prev(above);
  return std::lerp(below->second, above->second,
                   static_cast<double>(warps - below->first) / (above->first - below->first));
}

}  // namespace

GridModel::GridModel(const Run& run)
    : conditions_{run.environment.gpu.sm_count, 0},
      threads_per_sm_(run.environment.gpu.threads_per_sm),
      blocks_per_sm_(run.environment.gpu.blocks_per_sm) {
  std::vector<double> clocks;
  for (const auto& result : run.results) {
    if (result.axes.size() != 1 || !result.axes.contains("block_size")) continue;
    const auto summary = summarize(result);
    const int warps = warps_in(result.axes.at("block_size"));
    if (result.experiment == "block/turnaround") {
      take(summary, "empty_period", warps, empty_period_);
      take(summary, "gap_mean", warps, gap_);
      if (const auto mhz = summary.sm_clock_mhz) clocks.push_back(*mhz);
    } else if (result.experiment == "block/dispatch") {
      add_dispatch(summary, warps);
    } else {
      continue;
    }
    if (summary.status != Status::ok) {
      caveats_.push_back(fmt::format("{} is {}, and was left out", result.name, name_of(summary.status)));
    }
    for (const auto& warning : summary.warnings) caveats_.push_back(result.name + ": " + warning.observed);
  }
  if (clocks.empty() || per_block_.empty() || conditions_.sm_count <= 0) {
    throw BadInput("the model needs measured rows of block/turnaround and block/dispatch; " +
                   (caveats_.empty() ? "run --benchmark_filter=^block/" : caveats_.front()));
  }
  conditions_.sm_clock_mhz = mean(clocks);
}

void GridModel::add_dispatch(const Summary& summary, int warps) {
  // A row that turnaround binds says only that dispatch is faster.
  const bool by_turnaround = std::ranges::count(summary.findings, "turnaround", &Finding::value) > 0;
  const bool by_plateau = by_turnaround && summary.metric("plateau");
  take(summary, by_plateau ? "plateau" : "per_block", warps, per_block_);
  take(summary, "intercept", warps, intercept_);
  if (!by_plateau && std::ranges::any_of(summary.findings, &Finding::caveat)) {
    other_limits_[warps] = by_turnaround ? "turnaround" : "unknown";
  }
}

int GridModel::most_blocks(int warps) const {
  return std::min(blocks_per_sm_, threads_per_sm_ / warp_size / warps);
}

std::string GridModel::throughput_limit(int warps) const {
  const auto limit_at = [this](ByWarps::const_iterator row) {
    return other_limits_.contains(row->first) ? other_limits_.at(row->first) : "dispatch";
  };
  const auto above = per_block_.lower_bound(warps);
  return above->first == warps || limit_at(above) == limit_at(std::prev(above)) ? limit_at(above) : "unknown";
}

std::optional<double> GridModel::least_per_block(int block_size) const {
  const int warps = warps_in(block_size);
  const auto empty_period = interpolated(empty_period_, warps);
  const auto per_block = interpolated(per_block_, warps);
  if (!empty_period || !per_block || most_blocks(warps) < 1) return std::nullopt;
  return std::max(*per_block, conditions_.to_ns(*empty_period) / conditions_.sm_count / most_blocks(warps));
}

Prediction GridModel::predict(const Grid& grid) const {
  const int warps = warps_in(grid.block_size);
  if (const int most = most_blocks(warps); grid.blocks_per_sm > most) {
    throw BadInput(
        fmt::format("an SM of this GPU holds at most {} blocks of {} threads", most, grid.block_size));
  }
  const auto empty_period = interpolated(empty_period_, warps);
  const auto per_block = interpolated(per_block_, warps);
  const auto intercept = interpolated(intercept_, warps);
  if (!empty_period || !per_block || !intercept) {
    throw BadInput(
        fmt::format("the run has no turnaround and dispatch at or on both sides of {} threads; measure with "
                    "--axis=block_size:{}",
                    grid.block_size, grid.block_size));
  }
  const double duration = conditions_.to_ns(grid.duration_cycles);
  const double gap = interpolated(gap_, warps).value_or(*empty_period);
  const double period = conditions_.to_ns(std::max(*empty_period, grid.duration_cycles + gap));

  // The last block starts when its turn on an SM has come and the GPU has handed out all blocks before it.
  const std::int64_t slots = std::int64_t{conditions_.sm_count} * grid.blocks_per_sm;
  const std::int64_t earlier_waves = (grid.blocks - 1) / slots;
  const double by_turnaround = static_cast<double>(earlier_waves) * period +
                               static_cast<double>((grid.blocks - 1) % slots) * *per_block;
  const double by_dispatch = static_cast<double>(grid.blocks - 1) * *per_block;
  const double busy = std::max(by_turnaround, by_dispatch) + duration;
  const double ideal = static_cast<double>(earlier_waves + 1) * duration;
  const double lost = 1 - ideal / busy;
  const auto limit = by_turnaround > by_dispatch ? "turnaround" : throughput_limit(warps);
  return {*intercept + busy,
          *intercept,
          ideal,
          lost,
          1 - static_cast<double>(grid.blocks) / static_cast<double>((earlier_waves + 1) * slots),
          lost < negligible_loss ? "none" : limit};
}

double GridModel::shortest_block_cycles(Grid grid, double lost_share) const {
  double low = 0;
  double high = 1e12;
  while (high - low > 1) {
    grid.duration_cycles = std::floor((low + high) / 2);
    (predict(grid).lost_share > lost_share ? low : high) = grid.duration_cycles;
  }
  return high;
}

}  // namespace blocksched
