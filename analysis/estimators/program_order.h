// From a program's records as they came to the order that `Program` promises.
#pragma once

#include <span>

#include "analysis/model/program.h"

namespace blocksched {

/// Ranges below this depth are counted and left out.
inline constexpr std::size_t deepest_range = 128;

/// Sorts calls, work and samples, finds each work's call, pairs the NVTX events into ranges, and names the
/// threads.
void put_in_order(Program& program, std::span<const trace::RangeRecord> events);

}  // namespace blocksched
