// The clock of each SM from moment to moment, for launches in which it moves. Needs C++17 and no CUDA.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "trace_format.h"

namespace blocksched::trace {

/// A warp may wait this long between its reads of the two clocks, as for an instruction that is not cached.
inline constexpr double read_skew_ns = 400;
/// A span shows the clock if its error is no more than this share of it.
inline constexpr double clock_precision = 0.01;

/// By the common timer, and by one SM's counter.
struct Moment {
  std::uint64_t ns;
  std::uint64_t cycles;
};

// NOLINTBEGIN(modernize-use-ranges): C++17 has none.
class SmClocks {
 public:
  /// No shorter span shows a clock.
  SmClocks(std::size_t sms, double shortest_cycles) : by_sm_(sms), shortest_cycles_(shortest_cycles) {}

  /// Of short blocks, one now and then is enough.
  [[nodiscard]] bool wants(const BlockRecord& block) const {
    if (block.sm >= by_sm_.size()) return false;
    const auto& moments = by_sm_[block.sm];
    return moments.empty() || static_cast<double>(block.exit - std::min(block.entry, moments.back().cycles)) >
                                  shortest_cycles_ / 4;
  }

  void add(std::uint16_t sm, const Moment& entry, const Moment& exit) {
    by_sm_[sm].insert(by_sm_[sm].end(), {entry, exit});
  }

  /// The ns a cycle for each block id below `room`, or 0 where the moments show no clock.
  [[nodiscard]] std::vector<double> of(const std::vector<BlockRecord>& blocks, std::uint64_t room) && {
    for (auto& moments : by_sm_) std::sort(moments.begin(), moments.end(), earlier);
    std::vector<double> clocks(room);
    for (const auto& block : blocks) clocks[block.block] = ns_a_cycle(block);
    return clocks;
  }

 private:
  /// By the moments within a long block, or around a short one.
  [[nodiscard]] double ns_a_cycle(const BlockRecord& block) const {
    constexpr double turnaround_cycles = 2000;
    if (block.flags != 0 || block.sm >= by_sm_.size()) return 0;
    const auto length = static_cast<double>(block.exit - block.entry);
    const auto around = static_cast<std::uint64_t>(length > shortest_cycles_ ? turnaround_cycles
                                                                             : 2 * shortest_cycles_ - length);
    const auto& moments = by_sm_[block.sm];
    auto first = std::lower_bound(moments.begin(), moments.end(), Moment{0, block.entry - around}, earlier);
    const auto end = std::upper_bound(first, moments.end(), Moment{0, block.exit + around}, earlier);
    if (first == end) return 0;
    // A first warp that left early shows too little, and the time before it has to do.
    const Moment enough{0, (end - 1)->cycles - static_cast<std::uint64_t>(shortest_cycles_) - 1};
    if (earlier(enough, *first)) {
      first = std::max(moments.begin() + 1, std::upper_bound(moments.begin(), first, enough, earlier)) - 1;
    }
    const auto cycles = static_cast<double>((end - 1)->cycles - first->cycles);
    if (cycles < shortest_cycles_) return 0;
    const double own = static_cast<double>((end - 1)->ns - first->ns) / cycles;
    return is_sm_clock(own) ? own : 0;
  }

  static bool earlier(const Moment& a, const Moment& b) { return a.cycles < b.cycles; }

  std::vector<std::vector<Moment>> by_sm_;
  double shortest_cycles_;
};
// NOLINTEND(modernize-use-ranges)

}  // namespace blocksched::trace
