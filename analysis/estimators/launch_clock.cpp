#include "analysis/estimators/launch_clock.h"

#include <blocksched/sm_clocks.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "analysis/stats/descriptive.h"

namespace blocksched {
namespace {

using trace::clock_precision;
using trace::read_skew_ns;

// In a longer pause between launches the GPU may change its clock.
constexpr std::uint64_t longest_idle_ns = 1'000'000;

/// One stretch of time by both clocks.
struct Span {
  double cycles = 0;
  double ns = 0;

  /// Nothing if the span is too short or no clock's. `expected` stands unless the span rules it out.
  [[nodiscard]] std::optional<double> ns_a_cycle(double expected, double error_ns) const {
    if (ns * clock_precision < error_ns || cycles <= 0 || !trace::is_sm_clock(ns / cycles)) {
      return std::nullopt;
    }
    return std::abs(ns - cycles * expected) <= error_ns ? expected : ns / cycles;
  }
};

/// The mean over its SMs.
Span span_of(const LaunchRecord& launch) {
  const double sms = std::max(1U, launch.clock_sms);
  return {static_cast<double>(launch.clock_cycles) / sms, static_cast<double>(launch.clock_ns) / sms};
}

/// By the first and the last entry on each SM. The counters run on between launches.
std::optional<double> clock_across(std::span<Launch* const> launches, double expected, double error_ns) {
  constexpr std::size_t enough_blocks = 16;
  std::map<std::uint16_t, std::pair<const BlockRecord*, const BlockRecord*>> ends;
  for (const auto* const launch : launches) {
    for (const auto& block : launch->blocks.first(std::min(enough_blocks, launch->blocks.size()))) {
      if (block.flags == 0) ends.try_emplace(block.sm, &block, &block).first->second.second = &block;
    }
  }
  std::vector<double> clocks;
  for (const auto& [sm, both] : ends) {
    const Span span{ns_between(both.first->entry, both.second->entry),
                    ns_between(both.first->start_ns, both.second->start_ns)};
    if (const auto clock = span.ns_a_cycle(expected, error_ns)) clocks.push_back(*clock);
  }
  return clocks.empty() ? std::nullopt : std::optional(quantile(std::move(clocks), 0.5));
}

void set_by_neighbours(std::vector<Launch*> launches, double usual, double error_ns) {
  const auto start = [](const Launch* launch) { return launch->blocks.front().start_ns; };
  std::ranges::sort(launches, {}, start);
  const auto long_enough = static_cast<std::uint64_t>(5 * error_ns / clock_precision);
  for (auto first = launches.begin(); first != launches.end();) {
    auto last = first + 1;
    const auto follows = [&] {
      return last != launches.end() && start(*last) - start(*(last - 1)) <= longest_idle_ns;
    };
    while (follows() && start(*(last - 1)) - start(*first) < long_enough) ++last;
    // The few at the end of a burst would be too few by themselves.
    auto before = first;
    while (before != launches.begin() && start(*(last - 1)) - start(*before) < long_enough &&
           start(*before) - start(*(before - 1)) <= longest_idle_ns) {
      --before;
    }
    const double clock = clock_across({before, last}, usual, error_ns).value_or(usual);
    for (; first != last; ++first) (*first)->ns_a_cycle = clock;
  }
}

/// A coarse timer gives a start up to a tick early, so that blocks which followed each other seem to overlap.
/// The SM's counter shows how far apart they were, and each start thereby bounds its neighbours' from below.
void refine_starts(Launch& launch, double tick_ns) {
  if ((launch.record.flags & LaunchRecord::renumbered) != 0) return;
  std::vector<double> later(launch.blocks.size());
  const auto pass = [&](auto&& order) {
    std::map<std::uint16_t, std::size_t> last_on;
    for (const std::size_t i : order) {
      const auto& block = launch.blocks[i];
      if (block.flags != 0) continue;
      const auto j = std::exchange(last_on.try_emplace(block.sm, i).first->second, i);
      const double apart = ns_between(launch.blocks[j].entry, block.entry) * launch.clock_of(block);
      const double bound = later[j] + apart - clock_precision * std::abs(apart) -
                           ns_between(launch.blocks[j].start_ns, block.start_ns);
      if (bound < tick_ns + read_skew_ns) later[i] = std::max(later[i], std::min(bound, tick_ns));
    }
  };
  const auto all = std::views::iota(std::size_t{0}, later.size());
  pass(all);
  pass(std::views::reverse(all));
  auto warp = launch.warps.begin();
  for (const auto i : all) {
    const auto by = static_cast<std::uint64_t>(later[i]);
    launch.blocks[i].start_ns += by;
    for (; warp != launch.warps.end() && warp->block == launch.blocks[i].block; ++warp) warp->start_ns += by;
  }
}

}  // namespace

void set_clocks(Recording& recording) {
  const double at_start = recording.sm_clock_mhz ? 1e3 / *recording.sm_clock_mhz : 0;
  for (auto& launch : recording.launches) launch.ns_a_cycle = at_start;
  if (!recording.process) return;

  const auto tick_ns = static_cast<double>(recording.process->timer_tick_ns);
  const double error_ns = tick_ns + read_skew_ns;
  Span all;
  std::vector<Launch*> short_ones;
  for (auto& launch : recording.launches) {
    const auto span = span_of(launch.record);
    if (const auto own = span.ns_a_cycle(at_start, error_ns)) {
      launch.ns_a_cycle = *own;
      all = {all.cycles + span.cycles, all.ns + span.cycles * *own};
    } else if (!launch.blocks.empty()) {
      short_ones.push_back(&launch);
    }
  }
  const double usual = all.ns_a_cycle(at_start, error_ns).value_or(at_start);
  for (auto* const launch : short_ones) launch->ns_a_cycle = usual;
  // Under MPS an id need not mean one counter from launch to launch.
  if (recording.process->mps != true) set_by_neighbours(std::move(short_ones), usual, error_ns);
  for (auto& launch : recording.launches) {
    if (tick_ns > finest_timer_tick) refine_starts(launch, tick_ns);
    for (const auto& block : launch.blocks) launch.period.cover(launch.period_of(block));
  }
}

}  // namespace blocksched
