#include "analysis/estimators/chip_map.h"
#include "analysis/estimators/concurrency.h"
#include "analysis/estimators/placement.h"
#include "analysis/estimators/samples.h"
#include "analysis/estimators/slope.h"
#include "analysis/formats/model_json.h"
#include "analysis/model/error.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

namespace blocksched::test {
namespace {

TEST(Times, GiveTheMedianTheTailAndTheMean) {
  std::vector<double> values(101, 4000);
  values[7] = values[9] = 14'100;
  const auto result = estimate_times({{"time", "ns", values}, {"other", "ns", {1, 2, 3}}}, four_sms);
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_EQ(result.metrics.at("time"), 4000);
  EXPECT_EQ(result.metrics.at("p99"), 14'100);
  EXPECT_EQ(result.metrics.at("mean"), 4200);
  EXPECT_DOUBLE_EQ(result.metrics.at("other_p99"), 2.98);
}

TEST(Times, AreDisturbedByAnotherThreadsTurn) {
  std::vector<double> values(2000, 4000);
  values[5] = 3e6;
  EXPECT_TRUE(warns(estimate_times({{"time", "ns", values}}, four_sms).warnings, WarningKind::busy_host));
}

TEST(Times, AreDisturbedByAStallOnEitherSideOfADifference) {
  for (const double stall_ns : {1e6, -1e6}) {
    std::vector<double> links(16, 1800);
    links[3] += stall_ns / 160;
    EXPECT_EQ(estimate_times({{"time", "ns", links, 160}}, four_sms).status, Status::disturbed);
    std::vector<double> fills(32, 100);
    fills[3] += stall_ns / 50;
    EXPECT_TRUE(warns(estimate_means({{"fill", "ns", fills}}, four_sms).warnings, WarningKind::shared_gpu));
  }
}

TEST(Times, OfChainsAtTwoLevelsSaySo) {
  std::vector<double> links(16, 1500);
  links[0] = 3300;
  EXPECT_THAT(estimate_chains({{"time", "ns", links, 40}}, four_sms).findings, testing::IsEmpty());
  std::ranges::fill_n(links.begin(), 8, 3300);
  const auto result = estimate_chains({{"time", "ns", links, 40}}, four_sms);
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_EQ(result.metrics.at("p25"), 1500);
  EXPECT_EQ(result.findings.at(0).name, "levels");
}

TEST(Times, UnderATimersTickAreMeans) {
  const auto result = estimate_means({{"fill", "ns", {0, -1024, 0, 2048}}}, four_sms);
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_EQ(result.metrics.at("fill"), 256);
}

TEST(Period, IsNoTurnaroundWhereSmsWaitForDispatch) {
  EXPECT_NEAR(estimate_period({line_of_period(320), line(0.6)}, four_sms).metrics.at("period"), 320, 0.01);
  EXPECT_THROW(estimate_period({line(0.6), line(0.6)}, four_sms), Unsupported);
  EXPECT_THROW(estimate_period({line(0.66), line(0.6)}, four_sms), Unsupported);
}

/// Eight SMs. The first four share a counter and have gaps of 280, and the others 310.
ChipMapObservations two_gpcs() {
  ChipMapObservations observed{{LaunchRecord{400, 32, 0, 1, 0}}, {line_of_period(286.0 / 2), {}, line(0.6)}};
  for (std::uint32_t block = 0; block < 400; ++block) {
    const std::uint32_t sm = block % 8;
    const std::uint64_t entry =
        (sm < 4 ? 7'000'000 : 1'000'000) + sm + std::uint64_t{block / 8} * (sm < 4 ? 480 : 510);
    observed.trace.blocks.push_back({entry, entry + 200, block, static_cast<std::uint16_t>(sm)});
  }
  observed.control.stamps = observed.trace;
  return observed;
}

constexpr Conditions eight_sms{8, 2000};

TEST(ChipMap, CountersPlaceTheSmsThatNoClusterReached) {
  auto observed = two_gpcs();
  observed.clusters = {{0, 1, 2}, {4, 5, 6}, {5, 6, 7}};
  observed.first_pairs = {{7, 6}, {0, 1}, {2, 3}, {4, 5}};
  const auto result = estimate_chip_map(observed, eight_sms);
  EXPECT_EQ(result.findings.at(0).value, "4 4");
  EXPECT_EQ(result.metrics.at("sms_in_no_gpc"), 0);
  EXPECT_EQ(result.metrics.at("tpcs"), 4);
  EXPECT_EQ(result.metrics.at("group_0"), 280);
  EXPECT_EQ(result.metrics.at("group_1"), 310);
}

TEST(ChipMap, WhereTheEvidenceDisagreesTheGroupIsUnknown) {
  auto observed = two_gpcs();
  observed.clusters = {{0, 1, 4}, {5, 6, 7}};
  observed.first_pairs = {{0, 2}, {1, 3}, {4, 5}, {6, 7}};
  const auto result = estimate_chip_map(observed, eight_sms);
  EXPECT_EQ(result.metrics.at("sms_in_no_gpc"), 2);
  EXPECT_FALSE(result.metrics.contains("tpcs"));
  EXPECT_FALSE(std::get<SmTable>(result.observations.at("map")).columns.at("gpc").at(2));
}

TEST(ChipMap, WithoutClustersNoGroupIsCalledAGpc) {
  const auto result = estimate_chip_map(two_gpcs(), eight_sms);
  EXPECT_EQ(result.findings.at(0).value, "unknown");
  EXPECT_FALSE(result.metrics.contains("gpcs"));
  EXPECT_EQ(result.metrics.at("group_1"), 310);
}

/// SMs 0 and 1 keep two blocks of the first kernel, SM 2 one, and SM 3 none.
ProcessResult placement_on(std::uint32_t one, std::uint32_t another, std::uint64_t start_ns = 20'000) {
  const PlacementTrial trial{{{0, 0, 99'000},
                              {1, 0, 99'000},
                              {2, 0, 99'000},
                              {3, 0, 50},
                              {0, 0, 99'000},
                              {1, 0, 99'000},
                              {2, 0, 50},
                              {3, 0, 50}},
                             {{one, start_ns, start_ns + 9000}, {another, start_ns, start_ns + 9000}}};
  const std::vector<Stay> wave{{0, 0, 1}, {1, 0, 1}, {2, 0, 1}, {3, 0, 1}};
  return estimate_placement({{wave, wave}, 4, {trial}}, four_sms);
}

TEST(Placement, TellsThePoliciesApart) {
  const auto roomy = placement_on(3, 2).metrics;
  EXPECT_EQ(roomy.at("most_room_exact"), 100);
  EXPECT_EQ(roomy.at("round_robin"), 0);
  EXPECT_EQ(roomy.at("first_wave_spread"), 100);

  const auto other_tie = placement_on(3, 3).metrics;
  EXPECT_EQ(other_tie.at("most_room"), 100);
  EXPECT_EQ(other_tie.at("most_room_exact"), 50);

  const auto in_turn = placement_on(0, 1).metrics;
  EXPECT_EQ(in_turn.at("most_room"), 0);
  EXPECT_EQ(in_turn.at("round_robin"), 100);
}

TEST(Placement, ScoresNoKernelThatCameTooLate) {
  EXPECT_EQ(placement_on(0, 1, 200'000).status, Status::disturbed);
}

TEST(Concurrency, CountsKernelsThatStartedBeforeTheFirstEnded) {
  const std::vector<Stay> kernels{{0, 0, 1000}, {1, 10, 1010}, {0, 1002, 2002}};
  EXPECT_EQ(estimate_concurrency({kernels, 100}, four_sms).metrics.at("at_once"), 2);
  EXPECT_EQ(estimate_concurrency({{kernels[0], kernels[1]}, 100}, four_sms).findings.at(0).value,
            "not reached");
  EXPECT_EQ(estimate_concurrency({kernels, 1001}, four_sms).status, Status::disturbed);
}

SharingObservations turns(std::uint64_t slice_ns, std::uint64_t pause_ns) {
  SharingObservations observed{
      10.0 * static_cast<double>(slice_ns + pause_ns), static_cast<double>(pause_ns), {}};
  for (std::uint64_t turn = 1; turn <= 10; ++turn) {
    observed.pauses.emplace_back(turn * (slice_ns + pause_ns) - pause_ns, turn * (slice_ns + pause_ns));
  }
  return observed;
}

TEST(Sharing, SplitsAPauseIntoASliceAndTwoSwitches) {
  const auto result = estimate_sharing(turns(2'000'000, 2'300'000), four_sms);
  EXPECT_EQ(result.metrics.at("slice"), 2'000'000);
  EXPECT_EQ(result.metrics.at("switch_cost"), 150'000);
}

TEST(Sharing, SeesAThirdProcessAndMps) {
  EXPECT_EQ(estimate_sharing(turns(2'000'000, 4'450'000), four_sms).status, Status::disturbed);
  const auto together = estimate_sharing({2e8, 64, {}}, four_sms);
  EXPECT_EQ(together.findings.at(0).value, "at once");
  EXPECT_FALSE(together.metrics.contains("slice"));
}

/// Five processes of scheduler/dispatch/cluster_size:1 on an idle H200. Other cards give 2.37 to 2.38 ns.
TEST(PerBlock, TakesAHealthyCardsScatterButNoInterruption) {
  for (const auto& recorded : Json::parse(data_file("scattered_sweeps.json"))) {
    Sweep sweep{recorded["blocks"], recorded["time_ns"]};
    const auto result = estimate_per_block(sweep, four_sms);
    EXPECT_EQ(result.status, Status::ok);
    EXPECT_NEAR(result.metrics.at("per_block"), 2.375, 0.02 * 2.375);
    sweep.time_ns[3] += 100e3;
    EXPECT_EQ(estimate_per_block(sweep, four_sms).status, Status::disturbed);
  }
}

}  // namespace
}  // namespace blocksched::test
