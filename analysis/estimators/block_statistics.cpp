#include "analysis/estimators/block_statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <vector>

#include "analysis/stats/descriptive.h"
#include "analysis/stats/sorting.h"

namespace blocksched {
namespace {

// Saving and restoring a context takes longer than this.
constexpr double preemption_cycles = 50'000;
constexpr double pause_over_median = 2;
constexpr double max_pause_share = 0.03;
constexpr std::uint64_t min_gaps = 10;
constexpr std::uint64_t settled_gaps_per_sm = 30;

struct Stamps {
  std::uint64_t entry;
  std::uint64_t exit;

  [[nodiscard]] std::uint64_t duration() const { return exit - entry; }
  auto operator<=>(const Stamps&) const = default;
};

struct Timeline {
  std::uint32_t sm;
  std::vector<Stamps> blocks;  ///< By entry.

  [[nodiscard]] std::uint64_t gap_before(std::size_t i) const { return blocks[i].entry - blocks[i - 1].exit; }
};

std::vector<Timeline> timelines_of(const std::vector<std::span<const BlockRecord>>& launches) {
  std::vector<std::size_t> sizes;
  for (const auto& block : launches | std::views::join) {
    if (block.sm >= sizes.size()) sizes.resize(block.sm + std::size_t{1});
    ++sizes[block.sm];
  }
  std::vector<Timeline> timelines(sizes.size());
  for (std::uint32_t sm = 0; sm < sizes.size(); ++sm) {
    timelines[sm].sm = sm;
    timelines[sm].blocks.reserve(sizes[sm]);
  }
  for (const auto& block : launches | std::views::join) {
    timelines[block.sm].blocks.push_back({block.entry, block.exit});
  }
  std::erase_if(timelines, [](const Timeline& timeline) { return timeline.blocks.empty(); });
  for (auto& timeline : timelines) sort_nearly_sorted(std::span(timeline.blocks));
  return timelines;
}

void add_overlap(const Timeline& timeline, BlockStatistics& statistics) {
  std::vector<std::uint64_t> exits(timeline.blocks.size());
  std::ranges::transform(timeline.blocks, exits.begin(), &Stamps::exit);
  sort_nearly_sorted(std::span(exits));

  std::size_t ended = 0;   // Earlier blocks that had left by this entry.
  std::size_t before = 0;  // Exits strictly before this entry.
  for (std::size_t i = 0; i < exits.size(); ++i) {
    const auto entry = timeline.blocks[i].entry;
    while (ended < i && exits[ended] <= entry) ++ended;
    while (exits[before] < entry) ++before;
    statistics.max_resident_blocks = std::max<std::uint64_t>(statistics.max_resident_blocks, i + 1 - ended);
    if (before > 0) {
      const auto gap = entry - exits[before - 1];
      statistics.min_positive_gap = std::min(gap, statistics.min_positive_gap.value_or(gap));
    }
  }
}

/// How often an SM was held up: by blocks longer than `threshold`, counted once where they overlap, or
/// between blocks.
std::size_t stalls_of(const Timeline& timeline, double threshold) {
  std::size_t stalls = 0;
  std::uint64_t stalled_until = 0;
  std::uint64_t busy_until = timeline.blocks.front().entry;
  for (const auto& block : timeline.blocks) {
    if (static_cast<double>(block.duration()) > threshold) {
      if (block.entry >= stalled_until) ++stalls;
      stalled_until = std::max(stalled_until, block.exit);
    } else if (block.entry > busy_until && busy_until > stalled_until &&
               static_cast<double>(block.entry - busy_until) > preemption_cycles) {
      ++stalls;
    }
    busy_until = std::max(busy_until, block.exit);
  }
  return stalls;
}

/// The duration above which a block counts as preempted. A context switch stops every SM, so most SMs stall
/// equally often; long blocks that fall on the SMs unevenly are the kernel's own.
double preemption_threshold(const std::vector<Timeline>& timelines, const Histogram& durations) {
  const double upper = quantile(durations, 0.75);
  const double threshold =
      upper + std::max({preemption_cycles, 10 * (upper - quantile(durations, 0.25)), upper / 4});
  std::map<std::size_t, std::size_t> sms_by_stalls;
  for (const auto& timeline : timelines) {
    const auto stalls = stalls_of(timeline, threshold);
    if (stalls > 0 && 2 * ++sms_by_stalls[stalls] > timelines.size()) return threshold;
  }
  return HUGE_VAL;
}

void add_gaps(const std::vector<Timeline>& timelines, double preempted_above, BlockStatistics& statistics) {
  std::vector<std::uint64_t> gaps;
  gaps.reserve(statistics.blocks);
  auto& columns = statistics.by_sm.columns;
  for (const auto& timeline : timelines) {
    const auto first = gaps.size();
    for (std::size_t i = 1; i < timeline.blocks.size(); ++i) gaps.push_back(timeline.gap_before(i));
    std::optional<double> median;
    std::optional<double> average;
    if (gaps.size() > first) {
      const auto own = histogram_of(std::span(gaps).subspan(first));
      median = quantile(own, 0.5);
      average = std::round(10 * mean(own)) / 10;
      statistics.sm_median_lowest = std::min(*median, statistics.sm_median_lowest.value_or(*median));
      statistics.sm_median_highest = std::max(*median, statistics.sm_median_highest.value_or(*median));
    }
    statistics.by_sm.sm.push_back(timeline.sm);
    columns["blocks"].emplace_back(static_cast<double>(timeline.blocks.size()));
    columns["gap_median"].push_back(median);
    columns["gap_mean"].push_back(average);
  }
  if (gaps.empty()) return;
  statistics.gaps = histogram_of(gaps);

  const double pause_above = pause_over_median * std::max(1.0, quantile(statistics.gaps, 0.5));
  gaps.clear();
  for (const auto& timeline : timelines) {
    for (std::size_t i = 1; i < timeline.blocks.size(); ++i) {
      const auto longer = std::max(timeline.blocks[i - 1].duration(), timeline.blocks[i].duration());
      if (static_cast<double>(longer) > preempted_above) continue;
      if (static_cast<double>(timeline.gap_before(i)) > pause_above) {
        ++statistics.pauses;
      } else {
        gaps.push_back(timeline.gap_before(i));
      }
    }
  }
  statistics.undisturbed_gaps = histogram_of(gaps);
}

/// Why gaps that never overlap still do not look like one block replacing another.
std::optional<std::string> irregularity(const BlockStatistics& statistics) {
  const auto& gaps = statistics.undisturbed_gaps;
  if (count(gaps) < min_gaps) {
    return fmt::format("there are {} undisturbed gaps, and an estimate needs {}", count(gaps), min_gaps);
  }
  std::uint64_t step = 0;
  for (const auto* histogram : {&gaps, &statistics.durations}) {
    for (const auto cycles : histogram->cycles) step = std::gcd(step, cycles);
  }
  if (step >= finest_timer_tick && gaps.cycles.size() > 1) {
    return fmt::format("the stamps move in steps of {}, as the ns of %globaltimer do and SM cycles do not",
                       step);
  }
  const double median = quantile(gaps, 0.5);
  if (const double low = quantile(gaps, 0.01); 2 * low <= median) {
    return fmt::format(
        "1% of the gaps are {:.0f} cycles or less against a median of {:.0f}, as when blocks share an SM or "
        "the timer is coarse",
        low, median);
  }
  if (static_cast<double>(statistics.pauses) >
      max_pause_share * static_cast<double>(count(statistics.gaps))) {
    return fmt::format(
        "{} of {} gaps are over twice the median, as when blocks are missing from the records or other work "
        "ran between them",
        statistics.pauses, count(statistics.gaps));
  }
  return std::nullopt;
}

}  // namespace

BlockStatistics block_statistics(std::span<const BlockRecord> blocks) {
  return block_statistics(std::vector{blocks});
}

BlockStatistics block_statistics(const std::vector<std::span<const BlockRecord>>& launches) {
  const auto timelines = timelines_of(launches);
  BlockStatistics statistics;
  for (const auto launch : launches) statistics.blocks += launch.size();
  statistics.sms = timelines.size();
  Tally durations(statistics.blocks);
  for (const auto& timeline : timelines) {
    for (const auto& block : timeline.blocks) durations.add(block.duration());
  }
  statistics.durations = durations.histogram();
  const double preempted_above = preemption_threshold(timelines, statistics.durations);
  for (std::size_t bin = 0; bin < statistics.durations.cycles.size(); ++bin) {
    if (static_cast<double>(statistics.durations.cycles[bin]) > preempted_above) {
      statistics.preempted_blocks += statistics.durations.counts[bin];
    }
  }
  for (const auto& timeline : timelines) add_overlap(timeline, statistics);
  if (statistics.max_resident_blocks == 1) add_gaps(timelines, preempted_above, statistics);
  return statistics;
}

Table timeline_excerpt(std::span<const BlockRecord> blocks) {
  constexpr std::size_t most_sms = 6;
  constexpr std::size_t most_blocks = 6;
  const auto timelines = timelines_of({blocks});
  const auto sms = std::min(most_sms, timelines.size());
  Table table;
  for (std::size_t i = 0; i < sms; ++i) {
    const auto& [sm, all] = timelines[i * timelines.size() / sms];
    const auto length = std::min(most_blocks, all.size());
    const auto stretch = std::span(all).subspan((all.size() - length) / 2, length);
    for (const auto& block : stretch) {
      table.columns["sm"].push_back(sm);
      table.columns["entry"].push_back(static_cast<double>(block.entry - stretch.front().entry));
      table.columns["exit"].push_back(static_cast<double>(block.exit - stretch.front().entry));
    }
  }
  return table;
}

TurnaroundVerdict judge_turnaround(const BlockStatistics& statistics, std::optional<unsigned> blocks_per_sm) {
  if (statistics.max_resident_blocks > 1) {
    return {.reason = fmt::format("up to {} blocks overlap on one SM, so an entry need not follow from the "
                                  "exit before it",
                                  statistics.max_resident_blocks)};
  }
  if (blocks_per_sm && *blocks_per_sm > 1) {
    return {.reason =
                fmt::format("an SM holds {} such blocks, so an entry need not follow from the exit before "
                            "it, even though no stamps overlap",
                            *blocks_per_sm)};
  }
  if (auto reason = irregularity(statistics)) return {.reason = std::move(*reason)};
  if (!blocks_per_sm) {
    return {.reason =
                "the file does not say how many blocks fit an SM, and stamps that never overlap prove "
                "nothing; pass --blocks_per_sm=1 if the occupancy API says so"};
  }
  std::string reason = "an SM holds one block, and the stamps agree with that";
  if (count(statistics.gaps) < settled_gaps_per_sm * statistics.sms) {
    reason += "; with so few waves it is mostly that of a kernel's start, which is slower";
  }
  return {mean(statistics.undisturbed_gaps), reason};
}

}  // namespace blocksched
