// What launches and dispatch cost a recorded program, by a run of its GPU. docs/recorder.md gives the method.
#pragma once

#include "analysis/estimators/grid_model.h"
#include "analysis/estimators/program_table.h"
#include "analysis/model/program.h"

namespace blocksched {

/// What the diagnosis takes from a run, in ns.
struct GpuCosts {
  /// Throws `BadInput` if the run lacks a row.
  explicit GpuCosts(const Run& run);

  [[nodiscard]] bool describes(const ProgramGpu& other) const {
    return other.name == gpu.name && other.sm_count == gpu.sm_count;
  }

  ProgramGpu gpu;
  GridModel grids;
  double call;
  double start;
  double round_trip;
  double stream_chain;
  double graph_chain;
  std::map<int, double> per_block_in_cluster;
};

/// Each GPU's busy and idle time; and where one of `costs` describes it, why it idled, what graphs would
/// save, and the kernels that launches or dispatch bind.
std::vector<ProgramTable> diagnosis_tables(const Program& program, std::span<const GpuCosts> costs);

}  // namespace blocksched
