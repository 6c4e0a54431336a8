// What scheduling costs a grid, from a run's turnaround and dispatch rows. docs/model.md gives the formula.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/estimators/conditions.h"
#include "analysis/estimators/summarize.h"

namespace blocksched {

struct Grid {
  std::int64_t blocks = 0;
  int block_size = 0;
  int blocks_per_sm = 0;
  double duration_cycles = 0;  ///< Of one block among its neighbours, from first entry to last exit.
};

struct Prediction {
  double time_ns = 0;         ///< As a pair of events would show it.
  double launch_ns = 0;       ///< The part of that which any grid costs.
  double ideal_ns = 0;        ///< The blocks' own time, if scheduling were free.
  double lost_share = 0;      ///< Of the time without `launch_ns`.
  double unfilled_share = 0;  ///< Of all slots over all waves: those that a partial last wave leaves empty.
  std::string limit;
};

class GridModel {
 public:
  /// Throws `BadInput` if the run lacks the rows.
  explicit GridModel(const Run& run);

  [[nodiscard]] const Conditions& conditions() const { return conditions_; }

  /// What was wrong with the rows that the model rests on.
  [[nodiscard]] const std::vector<std::string>& caveats() const { return caveats_; }

  /// Throws `BadInput` for a grid that does not fit the GPU or lies outside the run's block sizes.
  [[nodiscard]] Prediction predict(const Grid& grid) const;

  /// The shortest duration at which the same grid loses no more than this share.
  [[nodiscard]] double shortest_block_cycles(Grid grid, double lost_share) const;

  /// The least time a block of that size takes of the GPU's, in ns: that of an empty one at full occupancy.
  [[nodiscard]] std::optional<double> least_per_block(int block_size) const;

 private:
  void add_dispatch(const Summary& summary, int warps);
  [[nodiscard]] int most_blocks(int warps) const;
  /// What `per_block_` stands for, at a size that it covers.
  [[nodiscard]] std::string throughput_limit(int warps) const;

  using ByWarps = std::map<int, double>;

  Conditions conditions_;
  int threads_per_sm_ = 0;
  int blocks_per_sm_ = 0;
  ByWarps empty_period_;
  ByWarps gap_;
  ByWarps per_block_;
  std::map<int, std::string> other_limits_;  ///< Where `per_block_` is no dispatch cost.
  ByWarps intercept_;
  std::vector<std::string> caveats_;
};

}  // namespace blocksched
