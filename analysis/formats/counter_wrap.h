// Stamps from a 32-bit counter, put back in order.
#pragma once

#include <span>

#include "analysis/model/trace.h"

namespace blocksched {

inline constexpr std::uint64_t counter_period = std::uint64_t{1} << 32;

/// Where every stamp fits 32 bits, adds 2^32 to those that an SM took after its counter wrapped. The rows may
/// be in any order: an SM's time begins behind its longest idle stretch on the counter's circle. Throws
/// `BadInput` where the stamps go too far round the circle to tell.
void unwrap_counters(std::span<BlockRecord> blocks);

}  // namespace blocksched
