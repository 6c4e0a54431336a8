// What launches and dispatch cost a recorded program, by a run of its GPU. docs/recorder.md gives the method.
#pragma once

#include "analysis/estimators/gpu_costs.h"
#include "analysis/estimators/program_table.h"
#include "analysis/model/program.h"

namespace blocksched {

/// Each GPU's busy and idle time; and where one of `costs` describes it, why it idled, what graphs would
/// save, and the kernels that launches or dispatch bind.
std::vector<ProgramTable> diagnosis_tables(const Program& program, std::span<const GpuCosts> costs);

}  // namespace blocksched
