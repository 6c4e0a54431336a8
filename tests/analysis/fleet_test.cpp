#include "analysis/compare/fleet.h"

#include <bit>
#include <numeric>

#include "tests/support/shell.h"
#include "tests/support/simulated.h"

namespace blocksched::test {
namespace {

using Runs = std::vector<Run>;

SmTable& map_of(Run& run) {
  return std::get<SmTable>(row_in(run, "scheduler/map").processes.back().observations.at("map"));
}

/// Real runs as so many GPUs, each with its SMs numbered in its own way.
Runs healthy(int gpus) {
  const auto recorded = recorded_runs("h100_a");
  std::mt19937 random(1);
  Runs runs;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    runs.push_back(as_gpu(recorded[static_cast<std::size_t>(gpu) % recorded.size()], gpu));
    std::ranges::shuffle(map_of(runs.back()).sm, random);
  }
  return runs;
}

Runs with_scaled(Runs runs, std::size_t first, std::size_t count, const std::string& row, double factor) {
  for (auto i = first; i < first + count; ++i) runs[i] = scaled(runs[i], row, factor);
  return runs;
}

struct Examined {
  explicit Examined(const Runs& runs) : digests(digests_of(runs)), fleet(fleet_of(digests)) {}
  std::vector<Digest> digests;
  Fleet fleet;
};

ExitStatus status_of(const Runs& runs) { return Examined(runs).fleet.status(); }

Check paired(const Runs& before, const Runs& after) {
  return check_fleet(digests_of(before), digests_of(after), [](const Digest&) { return true; });
}

TEST(Fleet, HealthyGpusAreNoOutliers) {
  for (const int gpus : {3, 4, 8, 40}) EXPECT_EQ(status_of(healthy(gpus)), ExitStatus::fine) << gpus;
  EXPECT_EQ(status_of(healthy(2)), ExitStatus::undecided);
}

TEST(Fleet, MigInstancesAreNoNormForEachOther) {
  auto runs = with_scaled(healthy(7), 0, 2, "block/turnaround/block_size:32", 1.25);
  ASSERT_EQ(status_of(runs), ExitStatus::regression);
  for (auto& run : runs) run.environment.gpu.mig = true;
  EXPECT_EQ(status_of(runs), ExitStatus::undecided);
  const auto digests = digests_of(runs);
  const Circumstances two(digests[6], digests[0]);
  const auto& row = *digests[0].row("block/turnaround/block_size:32");
  EXPECT_THAT(two.cause(row, row, row.readings.at(0).metric).value().reason, HasSubstr("MIG"));
  EXPECT_EQ(paired({runs[6]}, {scaled(runs[6], row.name, 1.25)}).status(), ExitStatus::regression);
}

TEST(Fleet, RealCardsOfOneModelAreNoOutliers) {
  for (const std::string model : {"h100", "h200"}) {
    auto runs = recorded_runs(model + "_b");
    runs.push_back(recorded_runs(model + "_a").front());
    const Examined examined(runs);
    EXPECT_GE(examined.fleet.groups.at(0).gpus.size(), 2);
    EXPECT_NE(examined.fleet.status(), ExitStatus::regression);
  }
}

TEST(Fleet, OneMachinesDriftMakesNoOutlier) {
  for (const std::string machine : {"h100_a", "h100_b", "h200_a", "h200_b"}) {
    auto runs = recorded_runs(machine);
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i] = as_gpu(runs[i], 4 * static_cast<int>(i));
    const auto digests = digests_of(runs);
    int alarms = 0;
    for (unsigned chosen = 0; chosen < 1U << digests.size(); ++chosen) {
      if (std::popcount(chosen) != 5) continue;
      std::vector<Digest> five;
      for (std::size_t i = 0; i < digests.size(); ++i) {
        if ((chosen >> i & 1U) != 0) five.push_back(digests[i]);
      }
      alarms += fleet_of(five).status() == ExitStatus::regression ? 1 : 0;
    }
    EXPECT_EQ(alarms, 0) << machine;
    EXPECT_NE(fleet_of(digests).status(), ExitStatus::regression) << machine;
  }
}

TEST(Fleet, AnErraticGpuDoesNotExcuseItself) {
  for (const int gpus : {3, 4, 5}) {
    auto runs = healthy(gpus);
    for (auto& process : std::span(row_in(runs[0], "block/dispatch/block_size:256").processes).first(2)) {
      process.metrics.at("per_block") *= 3;
    }
    EXPECT_EQ(status_of(runs), ExitStatus::undecided) << gpus;
  }
}

TEST(Fleet, TheFewOnABetterDriverAreNoOutliersButThoseOnAWorseOneAre) {
  for (const auto& [slow, status] : {std::pair{6U, ExitStatus::undecided}, {3U, ExitStatus::regression}}) {
    auto runs = with_scaled(healthy(10), 0, slow, "block/dispatch/block_size:32", 1.05);
    for (std::size_t i = 0; i < slow; ++i) runs[i] = with_driver(runs[i], "590.1");
    EXPECT_EQ(status_of(runs), status) << slow;
  }
}

TEST(Fleet, SimulatedHealthyFleetsRarelyHaveOne) {
  Simulator simulator(recorded_runs("h100_a"), 1);
  for (const int gpus : {4, 16, 64}) {
    int alarms = 0;
    for (int trial = 0; trial < 60; ++trial) {
      Runs runs;
      double host = 1;
      for (int gpu = 0; gpu < gpus; ++gpu) {
        if (gpu % 4 == 0) host = 1 + 0.05 * simulator.normal();
        runs.push_back(scaled(scaled(as_gpu(simulator.draw(5), gpu), "launch/call", host), turnaround_row,
                              1 + 0.004 * simulator.normal()));
      }
      alarms += status_of(runs) == ExitStatus::regression ? 1 : 0;
    }
    EXPECT_LE(alarms, 3) << gpus;
  }
}

TEST(Fleet, NamesTheOddGpuEvenAmongFewOrBesideOthers) {
  for (const auto& [gpus, odd] : {std::pair{3, 1U}, {8, 1U}, {40, 2U}}) {
    const Examined examined(with_scaled(healthy(gpus), 1, odd, "launch/chain/graph", 1.04));
    const auto& outliers = examined.fleet.groups.at(0).outliers;
    ASSERT_EQ(outliers.size(), odd) << gpus;
    EXPECT_FALSE(outliers[0].node);
    EXPECT_EQ(outliers[0].gpus.at(0)->environment.gpu.uuid, "GPU-1001");
    EXPECT_EQ(examined.fleet.status(), ExitStatus::regression);
  }
}

TEST(Fleet, NamesANodeAndWhatDiffersOnIt) {
  auto runs = with_scaled(healthy(32), 4, 4, "launch/call", 1.4);
  for (std::size_t i = 4; i < 8; ++i) runs[i] = with_driver(runs[i], "570.1");
  const Examined examined(runs);
  const auto& outliers = examined.fleet.groups.at(0).outliers;
  ASSERT_EQ(outliers.size(), 1);
  EXPECT_TRUE(outliers[0].node);
  EXPECT_EQ(outliers[0].gpus.size(), 4);
  EXPECT_EQ(outliers[0].unlike, "driver 570.1, not 580.178.04");
}

TEST(Fleet, NamesAnSmThatIsSlowForItsGpcOrForAnyChip) {
  for (const auto& [lowest, factor] : {std::pair{true, 1.25}, {false, 1.09}}) {
    auto runs = healthy(8);
    auto& map = map_of(runs[2]);
    auto& gaps = map.columns.at("gap_mean");
    const auto one = lowest ? std::ranges::min_element(gaps) : std::ranges::max_element(gaps);
    *one = one->value() * factor;
    const Examined examined(runs);
    const auto& odd = examined.fleet.groups.at(0).odd_sms;
    ASSERT_EQ(odd.size(), 1) << factor;
    EXPECT_EQ(odd[0].sm.sm, map.sm[static_cast<std::size_t>(one - gaps.begin())]);
    EXPECT_EQ(odd[0].gpu->environment.gpu.uuid, "GPU-1002");
  }
}

TEST(Fleet, TwoGpcSpeedsAreHealthyAlsoWhereGpcsAreUnknown) {
  auto runs = healthy(4);
  for (auto& run : runs) map_of(run).columns.erase("gpc");
  EXPECT_EQ(status_of(runs), ExitStatus::fine);
  map_of(runs[0]).columns.at("gap_mean")[5] = 450;
  EXPECT_EQ(Examined(runs).fleet.groups.at(0).odd_sms.size(), 1);
}

TEST(Fleet, ModelsAreGroupsOfTheirOwnAndAGpusLatestRunCounts) {
  auto runs = with_scaled(healthy(8), 4, 4, turnaround_row, 2);
  for (std::size_t i = 4; i < 8; ++i) runs[i].environment.gpu.name = "Other";
  runs.push_back(scaled(runs[0], turnaround_row, 3));
  runs.back().environment.date = "2020-01-01T00:00:00Z";
  const Examined examined(runs);
  EXPECT_EQ(examined.fleet.groups.size(), 2);
  EXPECT_EQ(examined.fleet.superseded, 1);
  EXPECT_EQ(examined.fleet.status(), ExitStatus::fine);
}

TEST(Fleet, WhatHasNoNormToBeHeldAgainstIsNoPass) {
  EXPECT_EQ(status_of(with_scaled(healthy(16), 0, 8, turnaround_row, 1.3)), ExitStatus::undecided);
  EXPECT_NE(status_of(with_scaled(healthy(8), 0, 4, turnaround_row, 1.028)), ExitStatus::fine);
  EXPECT_NE(status_of(with_scaled(healthy(8), 0, 4, "launch/round_trip", 1.2)), ExitStatus::fine);
  auto rolling = with_scaled(healthy(64), 0, 32, "launch/call", 1.15);
  for (std::size_t i = 0; i < 32; ++i) rolling[i] = with_driver(rolling[i], "590.1");
  EXPECT_EQ(status_of(rolling), ExitStatus::undecided);
  auto lone = with_scaled(healthy(16), 0, 4, "launch/call", 3);
  for (std::size_t i = 0; i < 4; ++i) lone[i].environment.host.cpu = "Other";
  EXPECT_EQ(status_of(lone), ExitStatus::undecided);
  auto erratic = healthy(8);
  for (const std::size_t i : {0U, 1U}) {
    row_in(erratic[1], turnaround_row).processes[i].metrics.at("empty_period") *= 2;
  }
  EXPECT_EQ(status_of(erratic), ExitStatus::undecided);
  auto failed = healthy(8);
  row_in(failed[1], turnaround_row).processes[0].status = Status::failed;
  EXPECT_EQ(status_of(failed), ExitStatus::not_measured);
  failed[1].results.erase(failed[1].results.begin());
  EXPECT_EQ(status_of(failed), ExitStatus::not_measured);
}

TEST(FleetCheck, PairsByUuidAndNamesWhatIsUnpaired) {
  const auto before = with_scaled(healthy(6), 0, 3, turnaround_row, 1.5);
  Runs after(before.rbegin(), before.rend());
  EXPECT_EQ(paired(before, after).status(), ExitStatus::fine);
  after[0].environment.gpu.uuid = "GPU-new";
  const auto check = paired(before, after);
  EXPECT_EQ(check.absent.at(0).environment.gpu.uuid, "GPU-1005");
  EXPECT_EQ(check.no_baseline.at(0).environment.gpu.uuid, "GPU-new");
  EXPECT_EQ(check.status(), ExitStatus::not_measured);
  after[0] = after[1];
  EXPECT_THAT(refusal([&] { paired(before, after); }), HasSubstr("both runs of GPU-1004"));
}

TEST(FleetCheck, TheCommonShiftShowsWhatNoSingleGpuCanAndIgnoresTheOddOne) {
  Simulator simulator(recorded_runs("h100_a"), 1);
  Runs before;
  Runs after;
  for (int gpu = 0; gpu < 64; ++gpu) {
    before.push_back(as_gpu(simulator.draw(5), gpu));
    after.push_back(scaled(as_gpu(simulator.draw(5), gpu), "launch/call", 1.15));
  }
  const auto check = paired(before, with_scaled(after, 0, 1, "launch/chain/graph", 5));
  ASSERT_EQ(check.shifts.size(), 20);
  for (const auto& [model, gpus, shift] : check.shifts) {
    const bool planted = shift.benchmark == "launch/call";
    EXPECT_EQ(shift.verdict, planted ? Verdict::regressed : Verdict::unchanged) << shift.benchmark;
    EXPECT_EQ(gpus, 64);
    EXPECT_NEAR(shift.change.value().log_ratio, planted ? std::log(1.15) : 0, shift.change->margin(0.001));
  }
  EXPECT_NE(paired(before, with_scaled(after, 0, 64, host_control, 1.15)).status(), ExitStatus::regression);
}

TEST(FleetCheck, TheHostsDriftIsNoCommonShiftEvenWithTooFewProcessesToTakeItOut) {
  auto before = healthy(32);
  for (auto& run : before) run = part_of(run, 0, 3);
  const auto slower = with_scaled(before, 0, 32, "launch/call", 1.15);
  EXPECT_EQ(paired(before, slower).status(), ExitStatus::regression);
  EXPECT_EQ(paired(before, with_scaled(slower, 0, 32, host_control, 1.09)).status(), ExitStatus::undecided);
}

TEST(FleetCheck, ARunFromBeforeItsHostsUpgradeIsStale) {
  const auto before = healthy(4);
  auto after = before;
  for (std::size_t i = 1; i < 4; ++i) after[i] = with_driver(after[i], "590.1");
  const auto check = paired(before, after);
  EXPECT_EQ(check.stale.at(0).environment.gpu.uuid, "GPU-1000");
  EXPECT_EQ(check.status(), ExitStatus::undecided);
}

}  // namespace
}  // namespace blocksched::test
