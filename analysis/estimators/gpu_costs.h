// What the diagnosis of a program takes from a run, in ns.
#pragma once

#include "analysis/estimators/grid_model.h"
#include "analysis/model/program.h"

namespace blocksched {

struct GpuCosts {
  /// Throws `BadInput` if the run lacks a launch row.
  explicit GpuCosts(const Run& run);

  /// The least time that a block takes of the GPU's, if the run has rows for its shape.
  [[nodiscard]] std::optional<double> per_block(int block_size, int cluster_size) const;

  ProgramGpu gpu;
  std::vector<std::string> caveats;  ///< Sentences on what the costs rest on.
  std::optional<GridModel> grids;
  double call;
  double start;
  double round_trip;
  double stream_chain;
  double graph_chain;
  std::map<int, double> per_block_in_cluster;
};

/// Those of that very card, or else of its model, or null.
const GpuCosts* costs_for(const ProgramGpu& gpu, std::span<const GpuCosts> all);

}  // namespace blocksched
