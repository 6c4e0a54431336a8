#include "analysis/estimators/overlap.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "analysis/estimators/preemption.h"
#include "analysis/model/error.h"
#include "analysis/stats/descriptive.h"
#include "analysis/stats/sorting.h"

namespace blocksched {
namespace {

// A block's successor follows within this, and no other kernel's block fits between them.
constexpr std::uint64_t turnaround_ns = 250;
// Pairs grow as the square of the kernels that run at once.
constexpr std::size_t max_pairs = 1'000'000;
constexpr std::size_t max_pairs_on_sms = 20'000'000;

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

/// Calls `each` wherever a kernel for certain starts while a kernel, or it itself, is running: with the
/// earlier, the later, and their common time. `all` is in the order of starts. The launches of one kernel
/// count as one, so that many streams cost no more than one.
template <class Each>
void each_overlap(const std::vector<Running>& all, std::uint64_t error_ns, Each each) {
  std::vector<std::pair<KernelId, std::uint64_t>> open;
  for (const auto& one : all) {
    const auto begin = one.period.begin + error_ns;
    if (begin >= one.period.end) continue;
    std::erase_if(open, [begin](const auto& other) { return other.second <= begin; });
    bool known = false;
    for (auto& [kernel, end] : open) {
      each(kernel, one.kernel, Period{begin, std::min(end, one.period.end)});
      if (kernel != one.kernel) continue;
      end = std::max(end, one.period.end);
      known = true;
    }
    if (!known) open.emplace_back(one.kernel, one.period.end);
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

/// The time that periods cover which come in the order of their starts.
struct Covered {
  std::uint64_t ns = 0;
  std::uint64_t until = 0;

  void add(const Period& period) {
    ns += Period{std::max(period.begin, until), period.end}.length();
    until = std::max(until, period.end);
  }
};

struct PairHash {
  std::size_t operator()(const Pair& pair) const noexcept {
    constexpr std::size_t prime = 1'000'003;
    const auto& [a, b] = pair;
    return ((a.process * prime + a.kernel) * prime + b.process) * prime + b.kernel;
  }
};

void check_pairs(std::size_t pairs, std::size_t most, const char* where) {
  if (pairs <= most) return;
  throw BadInput(fmt::format(
      "more than the limit of {} pairs of kernels overlap {}; trace fewer kernels, or give fewer files", most,
      where));
}

struct Together {
  std::unordered_map<Pair, Covered, PairHash> pairs;
  Covered processes;
};

Together together(std::vector<Running>& stays, std::uint64_t error_ns) {
  std::ranges::sort(stays, {}, &Running::period);
  Together all;
  each_overlap(stays, error_ns, [&all](KernelId a, KernelId b, const Period& both) {
    all.pairs[std::minmax(a, b)].add(both);
    if (a.process != b.process) all.processes.add(both);
    check_pairs(all.pairs.size(), max_pairs, "on the GPU");
  });
  return all;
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
  const auto launches = launches_of(session);
  const auto certain = [&session](const Running& one) {
    return Period{one.period.begin + session.error_ns, one.period.end};
  };
  std::vector<Period> shared;
  std::uint64_t until = 0;
  for (const auto& one : launches) {
    const auto [begin, end] = certain(one);
    if (const Period both{begin, std::min(end, until)}; !both.empty()) extend(shared, both, 0);
    until = std::max(until, end);
  }
  Neighbours neighbours;
  for (const auto& one : launches) {
    const auto own = certain(one);
    for (auto next = std::ranges::upper_bound(shared, own.begin, {}, &Period::end);
         !own.empty() && next != shared.end() && next->begin < own.end; ++next) {
      neighbours[one.launch].push_back({std::max(own.begin, next->begin), std::min(own.end, next->end)});
    }
  }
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

  const auto anywhere = together(on_gpu, session.error_ns);
  std::unordered_map<Pair, Overlap, PairHash> overlaps;
  for (const auto& [pair, time] : anywhere.pairs) overlaps[pair] = {pair.first, pair.second, time.ns};
  std::size_t pairs_on_sms = 0;
  for (auto& [place, stays] : on_sms) {
    const auto here = together(stays, session.error_ns);
    check_pairs(pairs_on_sms += here.pairs.size(), max_pairs_on_sms, "on the SMs, counting each SM");
    for (const auto& [pair, time] : here.pairs) overlaps.at(pair).on_sm_ns[place.sm] += time.ns;
  }

  Sharing sharing{.together_ns = anywhere.processes.ns};
  each_overlap(launches, session.error_ns, [&sharing](KernelId a, KernelId b, const Period&) {
    sharing.interleaved |= a.process != b.process;
  });
  add_turns(on_gpu, session.processes.size(), sharing);
  for (auto& [pair, overlap] : overlaps) sharing.overlaps.push_back(std::move(overlap));
  std::ranges::sort(sharing.overlaps, {},
                    [](const Overlap& one) { return std::tuple(~one.on_gpu_ns, one.first, one.second); });
  return sharing;
}

}  // namespace blocksched
