// All that one trace file or table holds: the launches of one process.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/model/trace.h"

namespace blocksched {

/// Negative where `to` is the earlier. It serves for cycles too.
inline double ns_between(std::uint64_t from, std::uint64_t to) {
  return static_cast<double>(static_cast<std::int64_t>(to - from));
}

/// On the timer that all SMs of a GPU share, in ns.
struct Period {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;

  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] std::uint64_t length() const { return empty() ? 0 : end - begin; }
  void cover(const Period& other) {
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
  auto operator<=>(const Period&) const = default;
};

struct Launch {
  LaunchRecord record;
  std::size_t kernel = 0;  ///< Among the recording's.
  std::span<BlockRecord> blocks{};
  std::span<BlockRecord> warps{};    ///< In the order of their blocks.
  double ns_a_cycle = 0;             ///< 0 where no clock is known.
  Period period{};                   ///< Empty where the common timer was not read.
  std::span<const double> clocks{};  ///< By block id, where the clock moved: its own `ns_a_cycle`, or 0.

  /// A warp has its block's.
  [[nodiscard]] double clock_of(const BlockRecord& one) const {
    return one.block < clocks.size() && clocks[one.block] > 0 ? clocks[one.block] : ns_a_cycle;
  }
  [[nodiscard]] std::uint64_t ns_of(std::uint64_t cycles) const { return ns_at(ns_a_cycle, cycles); }
  [[nodiscard]] std::uint64_t ns_of(const BlockRecord& one) const {
    return ns_at(clock_of(one), one.exit - one.entry);
  }
  [[nodiscard]] static std::uint64_t ns_at(double clock, std::uint64_t cycles) {
    const double ns = static_cast<double>(static_cast<std::int64_t>(cycles)) * clock;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): nothing here is negative, and llround is a call.
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(ns + 0.5));
  }
  [[nodiscard]] Period period_of(const BlockRecord& one) const {
    return {one.start_ns, one.start_ns + ns_of(one)};
  }
};

/// What the tracer knew of its process.
struct TracedProcess {
  std::string uuid;
  std::int64_t pid = 0;
  int sm_count = 0;  ///< Those that the process could use.
  int warps_per_sm = 0;
  std::optional<bool> mps{};
  std::uint64_t timer_tick_ns = 0;
  std::uint64_t token = 0;   ///< Tells apart processes of one pid, as in two containers.
  bool sms_limited = false;  ///< To a share of the GPU's, by MPS.
};

struct Recording {
  std::string file;
  std::optional<std::string> benchmark{};
  std::optional<std::string> gpu{};
  std::optional<double> sm_clock_mhz{};
  std::optional<TracedProcess> process{};  ///< Only from the tracer, whose records are on the common timer.
  std::vector<std::string> kernels{};
  std::vector<Launch> launches{};
  std::uint64_t missing_blocks = 0;  ///< Holes among the block ids of a table.
  bool cut_off = false;              ///< The file ended early; the launches hold its whole records.
  std::shared_ptr<void> storage{};   ///< Of the records.

  /// `process`, or zeros where the tracer did not write the file.
  [[nodiscard]] TracedProcess about() const { return process.value_or(TracedProcess{}); }

  [[nodiscard]] std::uint64_t blocks() const {
    std::uint64_t sum = 0;
    for (const auto& launch : launches) sum += launch.blocks.size();
    return sum;
  }
};

}  // namespace blocksched
