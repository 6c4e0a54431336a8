// The raw records of one launch.
#pragma once

#include <blocksched/trace_format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace blocksched {

/// In ns: that of Hopper's %globaltimer, and all that the tracer keeps of an entry's time.
inline constexpr std::uint64_t finest_timer_tick = 32;

using trace::BlockRecord;
using trace::LaunchRecord;

/// Readers refuse larger SM ids, so that analysis can index by them.
inline constexpr std::uint32_t max_sm_id = 65535;

struct Trace {
  std::optional<LaunchRecord> launch{};  ///< Absent for a table from a user's own kernel.
  std::vector<BlockRecord> blocks{};
  std::optional<std::string> benchmark{};
  std::optional<std::string> gpu{};
  std::optional<double> sm_clock_mhz{};
  std::uint64_t missing_blocks = 0;  ///< Holes among the block ids of a table.
};

}  // namespace blocksched
