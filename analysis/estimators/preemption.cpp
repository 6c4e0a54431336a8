#include "analysis/estimators/preemption.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "analysis/stats/descriptive.h"

namespace blocksched {
namespace {

// Switching to another process and back takes longer than this.
constexpr std::uint64_t shortest_pause_ns = 100'000;

// The turns of one other process, or of several.
constexpr double shortest_turn_ns = 1e6;
constexpr double longest_turn_ns = 20e6;

struct Timed {
  Period period;
  BlockRecord* block;
};

/// Nine in ten are no longer.
double usual_length(std::span<const Timed> stays) {
  std::vector<double> lengths;
  lengths.reserve(stays.size());
  for (const auto& stay : stays) lengths.push_back(static_cast<double>(stay.period.length()));
  return quantile(std::move(lengths), 0.9);
}

/// No block starts or ends during `silence`. The blocks that span it were paused if nearly all of them, on
/// most SMs, lasted far longer than those just before and just after, and by no more than the silence. Work
/// that is merely heavier starts and ends over a longer time.
void flag_across(const Period& silence, std::span<const Timed> started, std::span<const Timed> ended,
                 std::span<const Timed> later, std::size_t sms) {
  constexpr double switch_ns = 20'000;
  constexpr std::size_t most_blocks_an_sm = 64;
  const auto resident = started.size() - ended.size();
  // No GPU holds more, and for such records the time would grow as their square.
  if (resident > most_blocks_an_sm * sms) return;
  const double usual = std::max(usual_length(ended.last(std::min(resident, ended.size()))),
                                usual_length(later.first(std::min(resident, later.size()))));
  const double least = usual + std::max(static_cast<double>(shortest_pause_ns), usual / 4);
  const double most = static_cast<double>(silence.length()) + 2 * usual + switch_ns;
  std::vector<BlockRecord*> held;
  std::set<std::uint16_t> held_sms;
  for (const auto& stay : started.last(std::min(4 * resident, started.size()))) {
    const auto length = static_cast<double>(stay.period.length());
    if (stay.period.end <= silence.begin || length < least || length > most) continue;
    held.push_back(stay.block);
    held_sms.insert(stay.block->sm);
  }
  if (10 * held.size() < 9 * resident || 2 * held_sms.size() <= sms) return;
  for (auto* const block : held) block->flags |= BlockRecord::preempted;
}

/// The shortest and the longest block's, in cycles.
std::pair<std::uint64_t, std::uint64_t> lengths_in(const Launch& launch) {
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t longest = 0;
  for (const auto& block : launch.blocks) {
    shortest = std::min(shortest, block.exit - block.entry);
    longest = std::max(longest, block.exit - block.entry);
  }
  return {shortest, longest};
}

/// Whether it found any.
bool flag_silences(const Launch& launch) {
  if (launch.period.length() < shortest_pause_ns) return false;
  const auto [shortest, longest] = lengths_in(launch);
  if (launch.ns_of(longest - shortest) < shortest_pause_ns) return false;

  std::vector<Timed> by_start;
  by_start.reserve(launch.blocks.size());
  std::vector<bool> used(max_sm_id + 1);
  std::size_t sms = 0;
  for (auto& block : launch.blocks) {
    by_start.push_back({launch.period_of(block), &block});
    sms += used[block.sm] ? 0 : 1;
    used[block.sm] = true;
  }
  auto by_end = by_start;
  std::ranges::sort(by_start, {}, [](const Timed& stay) { return stay.period.begin; });
  std::ranges::sort(by_end, {}, [](const Timed& stay) { return stay.period.end; });
  std::uint64_t last = 0;
  for (std::size_t started = 0, ended = 0; started < by_start.size();) {
    const bool starts = by_start[started].period.begin <= by_end[ended].period.end;
    const auto now = starts ? by_start[started].period.begin : by_end[ended].period.end;
    // A pause that counts is at least a fifth of the blocks that it holds up.
    if (ended > 0 && started > ended &&
        now - last >= std::max(shortest_pause_ns, by_end[ended].period.length() / 5)) {
      flag_across({last, now}, std::span(by_start).first(started), std::span(by_end).first(ended),
                  std::span(by_start).subspan(started), sms);
    }
    last = now;
    ++(starts ? started : ended);
  }
  return std::ranges::any_of(launch.blocks, is_preempted);
}

/// Moments at which the process was on the GPU, not much closer together than a pause is long.
std::vector<std::uint64_t> signs_of_life(const Recording& process) {
  constexpr std::uint64_t grain = shortest_pause_ns / 10;
  std::vector<std::uint64_t> moments;
  Period last{0, 0};
  const auto add = [&moments](std::uint64_t moment, std::uint64_t& before) {
    if (moment - before + grain > 2 * grain) moments.push_back(before = moment);
  };
  for (const auto& launch : process.launches) {
    for (const auto& block : launch.blocks) {
      add(block.start_ns, last.begin);
      add(launch.period_of(block).end, last.end);
    }
  }
  return moments;
}

void flag_around(const std::vector<std::uint64_t>& moments, const Recording& process) {
  constexpr std::uint64_t margin = shortest_pause_ns / 10;
  for (const auto& launch : process.launches) {
    for (auto& block : launch.blocks) {
      const auto period = launch.period_of(block);
      if (period.length() < shortest_pause_ns) continue;
      const auto next = std::ranges::lower_bound(moments, period.begin + margin);
      if (next != moments.end() && *next + margin < period.end) block.flags |= BlockRecord::preempted;
    }
  }
}

/// Two processes run at once only if both are clients of MPS.
bool take_turns(const Recording& a, const Recording& b) {
  return &a != &b && a.process && b.process && (a.process->mps == false || b.process->mps == false) &&
         (a.process->pid != b.process->pid || a.process->token != b.process->token);
}

/// Flags the blocks during which a process ran that theirs takes turns with.
void flag_turns(std::span<Recording* const> processes) {
  std::vector<std::pair<std::uint64_t, std::size_t>> all;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const auto pauses = [&](const Recording* other) { return take_turns(*processes[i], *other); };
    if (std::ranges::none_of(processes, pauses)) continue;
    for (const auto moment : signs_of_life(*processes[i])) all.emplace_back(moment, i);
  }
  std::ranges::sort(all);
  std::vector<std::uint64_t> moments;
  for (const auto* const process : processes) {
    moments.clear();
    for (const auto& [moment, running] : all) {
      if (take_turns(*processes[running], *process)) moments.push_back(moment);
    }
    if (!moments.empty()) flag_around(moments, *process);
  }
}

auto kind_of(const Launch& launch) {
  return std::tuple(launch.kernel, launch.record.blocks, launch.record.block_size);
}

using Kind = decltype(kind_of(Launch{}));

/// A launch of a single wave has no blocks before or after a pause. It shows against the kernel's other
/// launches, if those are alike: a pause adds the same time to every block, where more work widens their
/// spread too, and a lower clock adds no cycles.
void flag_among(std::span<const Launch* const> launches) {
  if (launches.size() < 4) return;
  std::vector<double> shortest;
  std::vector<double> longest;
  std::vector<double> cycles;
  for (const auto* const launch : launches) {
    const auto [least, most] = lengths_in(*launch);
    cycles.push_back(static_cast<double>(least));
    shortest.push_back(static_cast<double>(launch->ns_of(least)));
    longest.push_back(static_cast<double>(launch->ns_of(most)));
  }
  const double usual_shortest = quantile(shortest, 0.5);
  const double usual_longest = quantile(longest, 0.5);
  const double usual_cycles = quantile(cycles, 0.5);
  const auto alike = std::ranges::count_if(
      longest, [=](double ns) { return std::abs(ns - usual_longest) <= usual_longest / 4; });
  if (4 * alike < 3 * std::ssize(launches)) return;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const double added = shortest[i] - usual_shortest;
    if (added < std::max(shortest_turn_ns, usual_longest / 4) || added > longest_turn_ns ||
        std::abs(longest[i] - usual_longest - added) > 0.02 * added ||
        (cycles[i] - usual_cycles) * launches[i]->ns_a_cycle < added / 2) {
      continue;
    }
    for (auto& block : launches[i]->blocks) block.flags |= BlockRecord::preempted;
  }
}

void flag_whole_launches(const Recording& process) {
  std::map<Kind, std::vector<const Launch*>> kinds;
  const int sms = std::max(1, process.about().sm_count);
  std::set<Kind> long_enough;
  for (const auto& launch : process.launches) {
    if (static_cast<double>(launch.period.length()) >= shortest_turn_ns) long_enough.insert(kind_of(launch));
  }
  for (const auto& launch : process.launches) {
    // A few blocks that last longer are too easily the kernel's own doing.
    if (2 * std::ssize(launch.blocks) > sms && long_enough.contains(kind_of(launch))) {
      kinds[kind_of(launch)].push_back(&launch);
    }
  }
  for (const auto& [kind, launches] : kinds) flag_among(launches);
}

/// A pause in a launch's first or last wave has no blocks on one side. It shows by its likeness to the pauses
/// in other launches of that kernel and size.
void flag_alike(const Recording& process) {
  std::map<Kind, std::vector<double>> paused;
  for (const auto& launch : process.launches) {
    for (const auto& block : launch.blocks) {
      if (is_preempted(block)) {
        paused[kind_of(launch)].push_back(static_cast<double>(block.exit - block.entry));
      }
    }
  }
  for (auto& [key, lengths] : paused) lengths = {quantile(lengths, 0.5)};
  for (const auto& launch : process.launches) {
    const auto found = paused.find(kind_of(launch));
    if (found == paused.end()) continue;
    const auto alike = [usual = found->second.front()](const BlockRecord& block) {
      return std::abs(static_cast<double>(block.exit - block.entry) / usual - 1) < 0.1;
    };
    if (2 * std::ranges::count_if(launch.blocks, alike) > std::ssize(launch.blocks)) continue;
    for (auto& block : launch.blocks) {
      const auto period = launch.period_of(block);
      const auto from_an_end = std::min(period.begin - launch.period.begin, launch.period.end - period.end);
      if (alike(block) && from_an_end < period.length() / 4) block.flags |= BlockRecord::preempted;
    }
  }
}

void flag_warps(const Launch& launch) {
  if (launch.warps.empty() || std::ranges::none_of(launch.blocks, is_preempted)) return;
  auto block = launch.blocks.begin();
  for (auto& warp : launch.warps) {
    while (block != launch.blocks.end() && block->block < warp.block) ++block;
    if (block != launch.blocks.end() && is_preempted(*block)) warp.flags |= BlockRecord::preempted;
  }
}

}  // namespace

void flag_preempted(std::span<Recording* const> processes) {
  for (const auto* const process : processes) {
    bool any = false;
    for (const auto& launch : process->launches) any |= flag_silences(launch);
    if (any) flag_alike(*process);
    flag_whole_launches(*process);
  }
  flag_turns(processes);
  for (const auto* const process : processes) std::ranges::for_each(process->launches, flag_warps);
}

}  // namespace blocksched
