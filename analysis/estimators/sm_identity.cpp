#include "analysis/estimators/sm_identity.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "analysis/stats/sorting.h"

namespace blocksched {
namespace {

// Over this long, a clock that is not quite known moves a counter by less than those of two GPCs differ.
constexpr std::uint64_t furthest_ns = 5'000'000;
constexpr double clock_error = 0.01;
constexpr double read_tolerance_cycles = 2000;

struct CounterReading {
  std::uint64_t ns;
  std::uint64_t cycles;

  auto operator<=>(const CounterReading&) const = default;
};

/// By SM and in order. Of a counter that runs on evenly, few are needed.
std::vector<std::vector<CounterReading>> readings_of(std::span<const Launch> launches) {
  std::vector<std::vector<CounterReading>> readings;
  for (const auto& launch : launches) {
    for (const auto& block : launch.blocks) {
      if (block.sm >= readings.size()) readings.resize(block.sm + std::size_t{1});
      auto& own = readings[block.sm];
      const bool fresh = own.empty() || own.back().ns < launch.period.begin ||
                         own.back().ns > launch.period.end ||
                         block.start_ns > own.back().ns + furthest_ns / 50;
      if (block.flags == 0 && fresh) own.push_back({block.start_ns, block.entry});
    }
  }
  for (auto& own : readings) sort_nearly_sorted(std::span(own));
  return readings;
}

struct Evidence {
  std::size_t sms = 0;  ///< Compared.
  std::set<std::uint16_t> differing;
};

/// Holds each of the launch's readings against the reference's just before and just after it.
Evidence compare(const Launch& launch, const std::vector<std::vector<CounterReading>>& reference,
                 double tick_ns) {
  Evidence evidence;
  const auto readings = readings_of({&launch, 1});
  for (std::size_t sm = 0; sm < std::min(readings.size(), reference.size()); ++sm) {
    const auto& known = reference[sm];
    bool compared = false;
    for (const auto& own : readings[sm]) {
      const auto after = std::ranges::lower_bound(known, own);
      for (const auto& near :
           std::span(after == known.begin() ? after : after - 1, after == known.end() ? after : after + 1)) {
        const auto ns = ns_between(near.ns, own.ns);
        if (std::abs(ns) > furthest_ns) continue;
        const auto off = ns_between(near.cycles, own.cycles) - ns / launch.ns_a_cycle;
        if (std::abs(off) >
            read_tolerance_cycles + (tick_ns + clock_error * std::abs(ns)) / launch.ns_a_cycle) {
          evidence.differing.insert(static_cast<std::uint16_t>(sm));
        }
        compared = true;
      }
    }
    evidence.sms += compared ? 1 : 0;
  }
  return evidence;
}

}  // namespace

SmMatch match_sms(const Recording& reference, const Recording& other) {
  const auto first = reference.about();
  const auto second = other.about();
  const bool fixed_ids = first.mps == false && second.mps == false;
  const bool whole_gpu = !first.sms_limited && !second.sms_limited && first.sm_count == second.sm_count;
  const auto readings = readings_of(reference.launches);
  SmMatch match;
  for (const auto& launch : other.launches) {
    if (launch.blocks.empty()) continue;
    ++match.launches;
    auto [sms, differing] = compare(launch, readings, static_cast<double>(second.timer_tick_ns));
    if (8 * differing.size() > sms) {
      ++match.differing;
    } else if (fixed_ids ? sms > 0 : whole_gpu && std::cmp_greater_equal(sms, second.sm_count)) {
      match.same[&launch] = std::move(differing);
    }
  }
  if (!fixed_ids || match.same.empty()) return match;
  // Without MPS, what holds for one launch holds for all.
  match.differing = 0;
  for (const auto& launch : other.launches) {
    if (!launch.blocks.empty()) match.same[&launch] = {};
  }
  return match;
}

}  // namespace blocksched
