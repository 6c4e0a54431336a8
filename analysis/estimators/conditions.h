// The state of the GPU around a measurement: its clock, and whether we had it to ourselves.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/model/warning.h"

namespace blocksched {

/// What every estimator may know beside its observations.
struct Conditions {
  int sm_count = 0;
  double sm_clock_mhz = 0;

  [[nodiscard]] double to_cycles(double ns) const { return ns * sm_clock_mhz / 1e3; }
  [[nodiscard]] double to_ns(double cycles) const { return cycles * 1e3 / sm_clock_mhz; }
};

/// One block's view while it did nothing but read the cycle counter and the global timer.
struct WatchedBlock {
  std::uint32_t sm = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t ns = 0;
  std::uint64_t cycles = 0;
  std::uint64_t longest_pause_cycles = 0;
};

/// A grid of such blocks that fills every SM, and so has room only on an idle GPU.
struct Watch {
  std::vector<WatchedBlock> blocks;
  double event_ns = 0;  ///< The grid's time by CUDA events, which no kernel's timer enters.
  double host_ns = 0;   ///< From its launch until the host had its records.
};

struct ClockReading {
  std::optional<double> mhz{};  ///< Absent exactly where there is a problem.
  std::optional<Warning> problem{};
};

ClockReading read_clock(const Watch& watch);

/// It came back late, as if it had waited for another process's turn to end. The host may be the cause too.
bool came_late(const Watch& watch);

/// A warning if two readings differ by more than a measurement can bear.
std::optional<Warning> clock_change(double before_mhz, double after_mhz);

}  // namespace blocksched
