#include "analysis/estimators/kernel_statistics.h"

#include <algorithm>
#include <future>

#include "analysis/estimators/preemption.h"

namespace blocksched {
namespace {

constexpr std::size_t occupancy_steps = 60;
// Below this, a thread costs more than it saves.
constexpr std::size_t many_blocks = 100'000;

/// Counts the launches and their flaws, and returns those that have none.
std::vector<LaunchAmong> whole_among(std::span<const Launch* const> launches, const Neighbours& neighbours,
                                     KernelStatistics& kernel) {
  std::vector<LaunchAmong> whole;
  double cycles = 0;
  for (const auto* const launch : launches) {
    const auto& record = launch->record;
    kernel.launches += record.launches;
    kernel.replays += (record.flags & LaunchRecord::replayed) != 0 ? record.launches : 0;
    kernel.dropped += record.dropped * record.launches;
    kernel.missing += record.missing;
    kernel.total_ns += static_cast<double>(launch->period.length());
    kernel.shapes.emplace(record.blocks, record.block_size, record.blocks_per_sm);
    if (!launch->period.empty()) cycles += static_cast<double>(launch->period.length()) / launch->ns_a_cycle;
    unsigned flags = 0;
    for (const auto& block : launch->blocks) {
      flags |= block.flags;
      kernel.incomplete += (block.flags & BlockRecord::incomplete) != 0 ? 1 : 0;
    }
    if (launch->period.empty() || launch->blocks.size() != record.blocks ||
        (record.flags & LaunchRecord::renumbered) != 0 || (flags & ~unsigned{BlockRecord::coarse}) != 0) {
      continue;
    }
    const auto found = neighbours.find(launch);
    whole.push_back({launch, found == neighbours.end() ? std::span<const Period>() : found->second});
  }
  if (cycles > 0) kernel.sm_clock_mhz = 1e3 * cycles / kernel.total_ns;
  return whole;
}

KernelStatistics statistics_of(KernelId id, const Recording& recording,
                               std::span<const Launch* const> launches, const Neighbours& neighbours) {
  KernelStatistics kernel{id};
  auto whole = whole_among(launches, neighbours, kernel);
  const auto process = recording.about();
  std::size_t blocks = 0;
  for (const auto& one : whole) blocks += one.launch->blocks.size();
  auto use = std::async(blocks > many_blocks ? std::launch::async : std::launch::deferred, [whole, &process] {
    return whole.empty() ? std::nullopt : std::optional(sm_use_of(whole, process));
  });
  kernel.blocks = durations_of(launches, &Launch::blocks);
  kernel.warps = durations_of(launches, &Launch::warps);
  if (!whole.empty()) {
    const auto middle = whole.begin() + std::ssize(whole) / 2;
    std::ranges::nth_element(whole, middle, {}, [](const LaunchAmong& one) {
      return std::pair(one.launch->period.length(), one.launch);
    });
    const auto& launch = *middle->launch;
    kernel.occupancy = {static_cast<std::size_t>(&launch - recording.launches.data()),
                        static_cast<double>(launch.period.length()) / occupancy_steps,
                        occupancy_over_time(launch, process, occupancy_steps)};
  }
  kernel.use = use.get();
  return kernel;
}

}  // namespace

Durations durations_of(std::span<const Launch* const> launches, std::span<BlockRecord> Launch::* records) {
  std::size_t count = 0;
  for (const auto* const launch : launches) count += (launch->*records).size();
  Tally cycles(count);
  Tally ns(count);
  Tally preempted(0);
  for (const auto* const launch : launches) {
    for (const auto& one : launch->*records) {
      (is_preempted(one) ? preempted : cycles).add(one.exit - one.entry);
      if (!is_preempted(one) && launch->ns_a_cycle > 0) ns.add(launch->ns_of(one));
    }
  }
  return {cycles.histogram(), ns.histogram(), preempted.histogram()};
}

std::vector<std::vector<const Launch*>> by_kernel(const Recording& recording) {
  std::vector<std::vector<const Launch*>> kernels(recording.kernels.size());
  for (const auto& launch : recording.launches) kernels[launch.kernel].push_back(&launch);
  return kernels;
}

SessionAnalysis analyze_session(const Session& session,
                                const std::function<bool(const std::string&)>& wanted) {
  SessionAnalysis analysis{&session};
  const auto neighbours = neighbours_in(session);
  std::set<KernelId> taken;
  for (std::size_t process = 0; process < session.processes.size(); ++process) {
    const auto& recording = *session.processes[process];
    const auto kernels = by_kernel(recording);
    for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
      if (kernels[kernel].empty() || !wanted(recording.kernels[kernel])) continue;
      taken.insert({process, kernel});
      analysis.kernels.push_back(statistics_of({process, kernel}, recording, kernels[kernel], neighbours));
    }
  }
  std::ranges::sort(analysis.kernels, {},
                    [](const KernelStatistics& one) { return std::pair(-one.total_ns, one.id); });
  analysis.sharing = sharing_in(session, neighbours);
  std::erase_if(analysis.sharing.overlaps, [&taken](const Overlap& one) {
    return !taken.contains(one.first) && !taken.contains(one.second);
  });
  return analysis;
}

}  // namespace blocksched
