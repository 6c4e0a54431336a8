// A program's NVTX ranges, with their host time and the GPU time of what was launched inside them.
#pragma once

#include "analysis/estimators/program_table.h"
#include "analysis/model/program.h"

namespace blocksched {

/// Threads, and under each its ranges as they nest.
ProgramTable range_table(const Program& program);

}  // namespace blocksched
