#include "analysis/estimators/overlap.h"

#include <algorithm>
#include <functional>

#include "analysis/estimators/preemption.h"
#include "analysis/stats/descriptive.h"
#include "analysis/stats/sorting.h"

namespace blocksched {
namespace {

// A block's successor follows within this, and no other kernel's block fits between them.
constexpr std::uint64_t turnaround_ns = 250;

struct Running {
  Period period;
  KernelId kernel;
  const Launch* launch = nullptr;
};

/// By their start.
std::vector<Running> launches_of(const Session& session) {
  std::vector<Running> all;
  for (std::size_t process = 0; process < session.processes.size(); ++process) {
    for (const auto& launch : session.processes[process]->launches) {
      if (!launch.period.empty()) all.push_back({launch.period, {process, launch.kernel}, &launch});
    }
  }
  std::ranges::sort(all, {}, &Running::period);
  return all;
}

/// Calls `each` for every two that overlap for certain, the earlier first. `all` is in the order of starts.
void each_overlap(const std::vector<Running>& all, std::uint64_t error_ns,
                  const std::function<void(const Running&, const Running&, Period)>& each) {
  std::vector<const Running*> open;
  for (const auto& one : all) {
    const auto begin = one.period.begin + error_ns;
    if (begin >= one.period.end) continue;
    std::erase_if(open, [begin](const Running* other) { return other->period.end <= begin; });
    for (const auto* const other : open) {
      each(*other, one, {begin, std::min(other->period.end, one.period.end)});
    }
    open.push_back(&one);
  }
}

using Pair = std::pair<KernelId, KernelId>;

void extend(std::vector<Period>& periods, const Period& next, std::uint64_t bridge) {
  if (!periods.empty() && next.begin <= periods.back().end + bridge &&
      next.end + bridge >= periods.back().begin) {
    periods.back().cover(next);
  } else {
    periods.push_back(next);
  }
}

std::map<Pair, std::vector<Period>> together(std::vector<Running>& stays, std::uint64_t error_ns) {
  std::ranges::sort(stays, {}, &Running::period);
  std::map<Pair, std::vector<Period>> pairs;
  each_overlap(stays, error_ns, [&pairs](const Running& a, const Running& b, Period both) {
    extend(pairs[std::minmax(a.kernel, b.kernel)], both, 0);
  });
  return pairs;
}

/// `on_gpu` is in the order of starts.
void add_turns(const std::vector<Running>& on_gpu, std::size_t processes, Sharing& sharing) {
  std::vector<double> turns;
  std::uint64_t since = 0;
  for (std::size_t i = 1; i < on_gpu.size(); ++i) {
    if (on_gpu[i].kernel.process == on_gpu[i - 1].kernel.process) continue;
    if (sharing.switches++ > 0) turns.push_back(static_cast<double>(on_gpu[i].period.begin - since));
    since = on_gpu[i].period.begin;
  }
  if (!turns.empty() && sharing.switches >= processes) sharing.turn_ns = quantile(turns, 0.5);
}

}  // namespace

std::uint64_t length_of(std::vector<Period> periods) {
  std::uint64_t sum = 0;
  for (const auto& period : merged(std::move(periods), 0)) sum += period.length();
  return sum;
}

std::vector<Period> merged(std::vector<Period> periods, std::uint64_t bridge) {
  sort_nearly_sorted(std::span(periods));
  std::vector<Period> joined;
  for (const auto& period : periods) extend(joined, period, bridge);
  return joined;
}

Neighbours neighbours_in(const Session& session) {
  Neighbours neighbours;
  each_overlap(launches_of(session), session.error_ns,
               [&neighbours](const Running& a, const Running& b, Period both) {
                 extend(neighbours[a.launch], both, 0);
                 extend(neighbours[b.launch], both, 0);
               });
  return neighbours;
}

std::map<std::uint16_t, std::vector<Period>> stays_of(const Launch& launch, std::uint64_t bridge) {
  std::map<std::uint16_t, std::vector<Period>> stays;
  for (const auto& block : launch.blocks) {
    if (!is_preempted(block)) extend(stays[block.sm], launch.period_of(block), bridge);
  }
  for (auto& [sm, periods] : stays) periods = merged(std::move(periods), bridge);
  return stays;
}

Sharing sharing_in(const Session& session, const Neighbours& neighbours) {
  const auto bridge = turnaround_ns + session.error_ns;
  const auto launches = launches_of(session);
  std::vector<Running> on_gpu;
  std::map<Place, std::vector<Running>> on_sms;
  for (const auto& one : launches) {
    if (!neighbours.contains(one.launch)) {
      on_gpu.push_back(one);
      continue;
    }
    std::vector<Period> anywhere;
    for (const auto& [sm, periods] : stays_of(*one.launch, bridge)) {
      auto& stays = on_sms[session.place_of(one.kernel.process, *one.launch, sm)];
      for (const auto& period : periods) stays.push_back({anywhere.emplace_back(period), one.kernel});
    }
    for (const auto& period : merged(std::move(anywhere), bridge)) {
      on_gpu.push_back({period, one.kernel});
    }
  }

  std::map<Pair, Overlap> overlaps;
  std::vector<Period> across_processes;
  for (const auto& [pair, periods] : together(on_gpu, session.error_ns)) {
    overlaps[pair] = {pair.first, pair.second, length_of(periods)};
    if (pair.first.process != pair.second.process) {
      std::ranges::copy(periods, std::back_inserter(across_processes));
    }
  }
  for (auto& [place, stays] : on_sms) {
    for (const auto& [pair, periods] : together(stays, session.error_ns)) {
      overlaps.at(pair).on_sm_ns[place.sm] += length_of(periods);
    }
  }

  Sharing sharing{.together_ns = length_of(across_processes)};
  each_overlap(launches, session.error_ns, [&sharing](const Running& a, const Running& b, Period) {
    sharing.interleaved |= a.kernel.process != b.kernel.process;
  });
  add_turns(on_gpu, session.processes.size(), sharing);
  for (auto& [pair, overlap] : overlaps) sharing.overlaps.push_back(std::move(overlap));
  std::ranges::sort(sharing.overlaps, {},
                    [](const Overlap& one) { return std::tuple(~one.on_gpu_ns, one.first, one.second); });
  return sharing;
}

}  // namespace blocksched
