#include "analysis/estimators/sm_use.h"

#include <blocksched/stamps.h>

#include <algorithm>
#include <map>

#include "analysis/stats/sorting.h"

namespace blocksched {
namespace {

// What scheduling explains: a block's last stores and its turnaround, and the wait while every SM refills
// every slot.
constexpr std::uint64_t longest_gap_cycles = 1500;
constexpr std::uint64_t cycles_a_slot = 200;

double warps_in(const LaunchRecord& launch) { return trace::Extent{{}, {launch.block_size, 1, 1}}.warps(); }

/// Each record's weight in warps, and the records. Without all its warps' records, a block counts as all of
/// them.
std::pair<double, std::span<const BlockRecord>> residents_of(const Launch& launch) {
  const double warps = warps_in(launch.record);
  if (static_cast<double>(launch.warps.size()) < warps * static_cast<double>(launch.blocks.size())) {
    return {warps, launch.blocks};
  }
  return {1, launch.warps};
}

/// How much longer than at the launch's mean clock the cycles of each SM's blocks took, where the clock
/// moved.
std::map<std::uint16_t, double> slowness_by_sm(const Launch& launch) {
  std::map<std::uint16_t, double> slowness;
  if (launch.clocks.empty()) return slowness;
  std::map<std::uint16_t, double> at_mean;
  for (const auto& block : launch.blocks) {
    const auto cycles = static_cast<double>(block.exit - block.entry + 1);
    slowness[block.sm] += cycles * launch.clock_of(block);
    at_mean[block.sm] += cycles * launch.ns_a_cycle;
  }
  for (auto& [sm, ns] : slowness) ns /= at_mean.at(sm);
  return slowness;
}

/// One launch on one SM. Each list is sorted by itself.
struct SmStamps {
  std::vector<std::uint64_t> entries;
  std::vector<std::uint64_t> exits;
  std::vector<std::uint64_t> starts_ns;  ///< Only beside other launches.
  std::uint64_t end_ns = 0;
  SmLoad load;  ///< Of all launches so far.
};

struct GapSum {
  std::uint64_t count = 0;
  double cycles = 0;

  void add(std::uint64_t gap) {
    ++count;
    cycles += static_cast<double>(gap);
  }
  [[nodiscard]] Gaps of(double slot_cycles) const {
    return {count, slot_cycles > 0 ? cycles / slot_cycles : 0};
  }
};

class Accounts {
 public:
  explicit Accounts(std::size_t blocks) : lost_cycles_(blocks) {}

  void add(const LaunchAmong& among) {
    const auto& launch = *among.launch;
    const bool exact = sort_by_sm(among);
    use_.has_gaps |= exact;
    double busiest = 0;
    double busy = 0;
    double at_mean_clock = 0;
    const auto slowness = slowness_by_sm(launch);
    std::uint64_t first_end = launch.period.end;
    for (const auto sm : used_) {
      auto& own = sms_[sm];
      const auto cycles = static_cast<double>(walk(own));
      if (exact) add_gaps(own, among);
      const auto slower = slowness.find(sm);
      const double lasted = slower == slowness.end() ? cycles : cycles * slower->second;
      busiest = std::max(busiest, lasted);
      at_mean_clock += lasted;
      busy += cycles;
      first_end = std::min(first_end, own.end_ns);
      own.load = {sm, own.load.blocks + own.entries.size(), own.load.busy_ns + lasted * launch.ns_a_cycle};
    }
    const auto [weight, records] = residents_of(launch);
    double resident = 0;
    for (const auto& one : records) {
      resident += static_cast<double>(static_cast<std::int64_t>(one.exit - one.entry));
    }
    warp_cycles_ += weight * resident;
    possible_cycles_ += busy * launch.record.blocks_per_sm * warps_in(launch.record);
    busy_cycles_ += busy;
    busiest_cycles_ += busiest;
    mean_busy_cycles_ += at_mean_clock / static_cast<double>(used_.size());
    use_.tail_ns += static_cast<double>(launch.period.end - first_end);
    use_.mean_ns += static_cast<double>(launch.period.length());
    ++use_.launches;
  }

  SmUse close(const TracedProcess& process) {
    const double most = std::max(1.0, busy_cycles_) * process.warps_per_sm;
    use_.mean_ns /= static_cast<double>(use_.launches);
    use_.tail_ns /= static_cast<double>(use_.launches);
    use_.achieved_occupancy = warp_cycles_ / most;
    use_.possible_occupancy = possible_cycles_ / most;
    use_.imbalance = mean_busy_cycles_ > 0 ? busiest_cycles_ / mean_busy_cycles_ - 1 : 0;
    use_.lost = lost_.of(slot_cycles_);
    use_.beside_traced = beside_.of(slot_cycles_);
    use_.unexplained = unexplained_.of(slot_cycles_);
    use_.lost_cycles = lost_cycles_.histogram();
    for (const auto& own : sms_) {
      if (own.load.blocks > 0) use_.by_sm.push_back(own.load);
    }
    return std::move(use_);
  }

 private:
  /// False if an entry is not known to the cycle.
  bool sort_by_sm(const LaunchAmong& among) {
    for (const auto sm : used_) {
      for (auto* const list : {&sms_[sm].entries, &sms_[sm].exits, &sms_[sm].starts_ns}) list->clear();
      sms_[sm].end_ns = 0;
    }
    used_.clear();
    bool exact = true;
    for (const auto& block : among.launch->blocks) {
      if (block.sm >= sms_.size()) sms_.resize(block.sm + std::size_t{1});
      auto& own = sms_[block.sm];
      if (own.entries.empty()) open(block.sm, *among.launch);
      own.entries.push_back(block.entry);
      own.exits.push_back(block.exit);
      own.end_ns = std::max(own.end_ns, among.launch->period_of(block).end);
      if (!among.neighbours.empty()) own.starts_ns.push_back(block.start_ns);
      exact &= block.flags == 0;
    }
    return exact;
  }

  void open(std::uint16_t sm, const Launch& launch) {
    used_.push_back(sm);
    const auto likely =
        launch.blocks.size() / std::max<std::size_t>({launch.record.clock_sms, used_.size(), 16}) * 9 / 8;
    sms_[sm].entries.reserve(likely);
    sms_[sm].exits.reserve(likely);
  }

  /// Returns for how long the SM held a block, and notes how many it held after each entry.
  std::uint64_t walk(SmStamps& own) {
    for (auto* const list : {&own.entries, &own.exits, &own.starts_ns}) sort_nearly_sorted(std::span(*list));
    resident_.resize(own.entries.size());
    std::uint64_t idle = 0;
    std::size_t ended = 0;
    for (std::size_t i = 0; i < own.entries.size(); ++i) {
      while (ended < i && own.exits[ended] <= own.entries[i]) ++ended;
      if (i > 0 && ended == i) idle += own.entries[i] - own.exits[i - 1];
      resident_[i] = static_cast<std::uint32_t>(i + 1 - ended);
    }
    return own.exits.back() - own.entries.front() - idle;
  }

  /// With room for k blocks, an SM's nth exit makes way for its (n + k)th entry. Only an SM that is full
  /// again soon shows that nothing else holds some of that room.
  void add_gaps(const SmStamps& own, const LaunchAmong& among) {
    const std::size_t slots = std::max(among.launch->record.blocks_per_sm, std::ranges::max(resident_));
    slot_cycles_ += static_cast<double>(slots) * static_cast<double>(own.exits.back() - own.entries.front());
    auto neighbours = among.neighbours;
    std::size_t full_at = 0;
    for (std::size_t i = slots; i < own.entries.size(); ++i) {
      const auto gap = own.entries[i] - own.exits[i - slots];
      while (full_at < resident_.size() && (full_at + slots < i || resident_[full_at] < slots)) ++full_at;
      while (!neighbours.empty() && neighbours.front().end + among.launch->ns_of(gap) < own.starts_ns[i]) {
        neighbours = neighbours.subspan(1);
      }
      if (!neighbours.empty() && neighbours.front().begin <= own.starts_ns[i]) {
        beside_.add(gap);
      } else if (gap > longest_gap_cycles + cycles_a_slot * slots || full_at == resident_.size() ||
                 full_at > i + slots) {
        unexplained_.add(gap);
      } else {
        lost_.add(gap);
        lost_cycles_.add(gap);
      }
    }
  }

  SmUse use_;
  std::vector<SmStamps> sms_;
  std::vector<std::uint16_t> used_;
  std::vector<std::uint32_t> resident_;
  double warp_cycles_ = 0;
  double possible_cycles_ = 0;
  double busy_cycles_ = 0;
  double busiest_cycles_ = 0;
  double mean_busy_cycles_ = 0;
  double slot_cycles_ = 0;
  GapSum lost_;
  GapSum beside_;
  GapSum unexplained_;
  Tally lost_cycles_;
};

}  // namespace

SmUse sm_use_of(std::span<const LaunchAmong> launches, const TracedProcess& process) {
  std::size_t blocks = 0;
  for (const auto& one : launches) blocks += one.launch->blocks.size();
  Accounts accounts(blocks);
  for (const auto& one : launches) accounts.add(one);
  return accounts.close(process);
}

std::vector<double> occupancy_over_time(const Launch& launch, const TracedProcess& process,
                                        std::size_t steps) {
  // A stay adds to the steps at its two ends, and the running sum of `changes` fills in those between.
  std::vector<double> shares(steps + 1);
  std::vector<double> changes(steps + 2);
  const auto last = static_cast<double>(steps);
  const double steps_a_ns = last / static_cast<double>(std::max<std::uint64_t>(launch.period.length(), 1));
  const auto mark = [&](std::uint64_t ns, double sign) {
    const double at = std::clamp(
        static_cast<double>(static_cast<std::int64_t>(ns - launch.period.begin)) * steps_a_ns, 0.0, last);
    const auto step = static_cast<std::int32_t>(at);
    shares[static_cast<std::size_t>(step)] += sign * (step + 1 - at);
    changes[static_cast<std::size_t>(step) + 1] += sign;
  };
  const auto [weight, records] = residents_of(launch);
  for (const auto& one : records) {
    const auto period = launch.period_of(one);
    mark(period.begin, 1);
    mark(period.end, -1);
  }
  shares.pop_back();
  double resident = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    resident += changes[step];
    shares[step] = std::max(0.0, shares[step] + resident) * weight / process.sm_count / process.warps_per_sm;
  }
  return shares;
}

}  // namespace blocksched
