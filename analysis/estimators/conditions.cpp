#include "analysis/estimators/conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace blocksched {
namespace {

// The watch loop takes tens of cycles, and a cache miss a few thousand. A context switch takes far more.
constexpr std::uint64_t pause_cycles = 50'000;
// A launch and a copy take tens of microseconds, and a time slice a millisecond or more.
constexpr double late_ns = 300e3;
// Below one step of GPU Boost, which is 0.4% or more.
constexpr double clock_tolerance = 0.002;

ClockReading problem(WarningKind kind, std::string observed) {
  return {.problem = Warning{kind, std::move(observed)}};
}

}  // namespace

ClockReading read_clock(const Watch& watch) {
  double sum_mhz = 0;
  std::uint64_t longest_pause = 0;
  std::uint64_t longest_ns = 0;
  std::uint64_t last_start = 0;
  std::uint64_t first_end = UINT64_MAX;
  for (const auto& block : watch.blocks) {
    if (block.ns == 0) return problem(WarningKind::unsteady_clock, "the global timer does not advance");
    sum_mhz += 1e3 * static_cast<double>(block.cycles) / static_cast<double>(block.ns);
    longest_pause = std::max(longest_pause, block.longest_pause_cycles);
    longest_ns = std::max(longest_ns, block.ns);
    last_start = std::max(last_start, block.start_ns);
    first_end = std::min(first_end, block.start_ns + block.ns);
  }
  if (longest_pause > pause_cycles) {
    return problem(WarningKind::shared_gpu,
                   fmt::format("a running kernel was paused for {} cycles", longest_pause));
  }
  if (last_start >= first_end) {
    return problem(WarningKind::shared_gpu, "blocks that fit an idle GPU had to wait for room");
  }
  // The PTX manual leaves the global timer's behaviour to the target. Events enclose the kernel and whatever
  // delayed its launch, so they bound it from above; the timed sweeps check it more finely.
  if (static_cast<double>(longest_ns) > 1.01 * watch.event_ns + 2e3) {
    return problem(WarningKind::unsteady_clock, fmt::format("the global timer counted {} ns within {:.0f} ns",
                                                            longest_ns, watch.event_ns));
  }
  return {.mhz = sum_mhz / static_cast<double>(watch.blocks.size())};
}

bool came_late(const Watch& watch) {
  return std::ranges::all_of(watch.blocks, [&watch](const WatchedBlock& block) {
    return watch.host_ns > static_cast<double>(block.ns) + late_ns;
  });
}

std::optional<Warning> clock_change(double before_mhz, double after_mhz) {
  if (std::abs(after_mhz / before_mhz - 1) <= clock_tolerance) return std::nullopt;
  return Warning{WarningKind::unsteady_clock,
                 fmt::format("the SM clock went from {:.0f} to {:.0f} MHz", before_mhz, after_mhz)};
}

}  // namespace blocksched
