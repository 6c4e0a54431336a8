#include "analysis/estimators/calibration.h"
#include "analysis/estimators/dispatch.h"
#include "analysis/estimators/min_gap.h"
#include "analysis/estimators/sweep.h"
#include "analysis/estimators/turnaround.h"
#include "analysis/model/error.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

namespace blocksched::test {
namespace {

ProcessResult fitted(const Sweep& sweep) {
  ProcessResult result;
  fit_sweep("sweep", sweep, result);
  return result;
}

TEST(Sweep, PassesALineUnderACoarseEventTimer) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    auto sweep = line(0.6, 150, seed);
    for (auto& time : sweep.time_ns) time = std::floor(time / 1024) * 1024;
    ASSERT_EQ(fitted(sweep).status, Status::ok) << seed;
  }
}

TEST(Sweep, RefusesAnOutlierAtAnyPoint) {
  for (const double pause_ns : {10e3, 2.4e6}) {
    for (std::size_t point = 0; point < line(0.6).blocks.size(); ++point) {
      auto sweep = line(0.6);
      sweep.time_ns[point] += pause_ns;
      ASSERT_TRUE(warns(fitted(sweep).warnings, WarningKind::not_a_line)) << point;
    }
  }
}

TEST(Sweep, RefusesACurveThatHasNoOutlier) {
  auto sweep = line(0.6);
  for (std::size_t i = 0; i < sweep.blocks.size(); ++i) {
    sweep.time_ns[i] += 1.2e-8 * sweep.blocks[i] * sweep.blocks[i];
  }
  EXPECT_THAT(fitted(sweep).warnings.at(0).observed, HasSubstr("changes by"));
}

TEST(Sweep, RefusesASlopeLostInNoise) {
  EXPECT_TRUE(warns(fitted(line(1e-4)).warnings, WarningKind::imprecise_fit));
  EXPECT_TRUE(warns(fitted(line(0, 0)).warnings, WarningKind::imprecise_fit));
}

ProbeControl control_with_gap(std::uint64_t gap) {
  return {line_of_period(286), regular_trace(gap), line(0.6)};
}

TurnaroundObservations turnaround_with_gap(std::uint64_t gap, double empty_period = 286) {
  return {line_of_period(empty_period), line_of_period(static_cast<double>(gap) + 200), regular_trace(gap),
          control_with_gap(gap), four_sms.sm_count};
}

TEST(Turnaround, RecoversBothMethods) {
  const auto result = estimate_turnaround(turnaround_with_gap(302), four_sms);
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_NEAR(result.metrics.at("empty_period"), 286, 0.01);
  EXPECT_NEAR(result.metrics.at("empty_period_ns"), 143, 0.01);
  EXPECT_NEAR(result.metrics.at("fitted_period"), 502, 0.01);
  EXPECT_NEAR(result.metrics.at("probe_cost"), 5.59, 0.01);
  EXPECT_EQ(result.metrics.at("stamped_period"), 502);
  EXPECT_EQ(result.metrics.at("gap_min"), 292);
  EXPECT_EQ(result.metrics.at("gap_mean"), 302);
  EXPECT_EQ(result.metrics.size(), turnaround_metrics().size());
  for (const auto& metric : turnaround_metrics()) {
    EXPECT_TRUE(result.metrics.contains(metric.name)) << metric.name;
  }
}

TEST(Turnaround, KeepsAStretchOfBlocksOnEachSmsOwnCounter) {
  const auto result = estimate_turnaround(turnaround_with_gap(302), four_sms);
  const auto& columns = std::get<Table>(result.observations.at("timeline")).columns;
  ASSERT_EQ(columns.at("sm").size(), 4 * 6);
  EXPECT_EQ(columns.at("sm").back(), 3);
  EXPECT_THAT(std::span(columns.at("entry")).last(6), testing::ElementsAre(0, 512, 1004, 1516, 2008, 2520));
  EXPECT_EQ(columns.at("exit").back(), 2720);
}

TEST(Turnaround, WithholdsALooseProbesGapsEvenBelowALargeBlocksPeriod) {
  const auto result = estimate_turnaround(turnaround_with_gap(340, 348), four_sms);
  EXPECT_TRUE(warns(result.warnings, WarningKind::loose_probe));
  EXPECT_NEAR(result.metrics.at("empty_period"), 348, 0.01);
  for (const auto& [name, value] : result.metrics) EXPECT_THAT(name, Not(HasSubstr("gap")));
  EXPECT_FALSE(result.observations.contains("gaps"));
  EXPECT_FALSE(result.observations.contains("timeline"));
}

TEST(Turnaround, WithholdsGapsThatGrowWithTheWarps) {
  auto observed = turnaround_with_gap(380, 348);
  observed.control = control_with_gap(302);
  EXPECT_FALSE(estimate_turnaround(observed, four_sms).metrics.contains("gap_mean"));
}

TEST(Calibration, IsDisturbedByOneStallOnOneSm) {
  auto stalled = regular_trace(300);
  stalled.blocks.back().entry += 20'000;
  stalled.blocks.back().exit += 20'000;
  EXPECT_EQ(estimate_planted_delay({stalled, regular_trace(800), 500}, four_sms).status, Status::disturbed);
}

TEST(Turnaround, IsDisturbedWhereTheMethodsDisagree) {
  auto observed = turnaround_with_gap(302);
  observed.stamping = line_of_period(520);
  const auto result = estimate_turnaround(observed, four_sms);
  EXPECT_EQ(result.status, Status::disturbed);
  EXPECT_TRUE(warns(result.warnings, WarningKind::methods_disagree));
}

TEST(Turnaround, IsDisturbedByAMissingSmOrAPause) {
  auto observed = turnaround_with_gap(302);
  std::erase_if(observed.trace.blocks, [](const BlockRecord& block) { return block.sm == 2; });
  EXPECT_TRUE(warns(estimate_turnaround(observed, four_sms).warnings, WarningKind::shared_gpu));

  observed = turnaround_with_gap(302);
  for (auto& block : std::span(observed.trace.blocks).subspan(200)) {
    block.entry += 4'800'000;
    block.exit += 4'800'000;
  }
  EXPECT_TRUE(warns(estimate_turnaround(observed, four_sms).warnings, WarningKind::shared_gpu));
}

TEST(Turnaround, IsUnsupportedWhereSmsWaitForDispatch) {
  auto observed = turnaround_with_gap(302);
  observed.control.free_occupancy = observed.control.empty;
  EXPECT_THROW(estimate_turnaround(observed, four_sms), Unsupported);
}

TEST(Turnaround, AScatteredControlCountsOnlyWhereItsAnswerIsInDoubt) {
  // From an H200's green context of 16 SMs, where a block takes 8.9 ns at one an SM.
  const Sweep scattered{{13312, 52736, 29696, 118784, 399872, 211456, 161792, 82432, 330752, 267776},
                        {47808, 180736, 103488, 397440, 1359968, 719456, 552032, 274688, 1125408, 885728}};
  ProcessResult clear;
  check_dispatch_headroom(8.9, scattered, clear);
  EXPECT_EQ(clear.status, Status::ok);
  EXPECT_TRUE(clear.observations.contains("control_free_occupancy"));
  ProcessResult close;
  check_dispatch_headroom(3.4, scattered, close);
  EXPECT_EQ(close.status, Status::disturbed);
}

ProcessResult dispatch(double per_block, int blocks_per_sm, double one_block, double half_occupancy = 0.6) {
  return estimate_dispatch({blocks_per_sm, line(per_block), line(one_block), line(0.6), line(half_occupancy)},
                           four_sms);
}

TEST(Dispatch, GivesARateOnThePlateau) {
  const auto result = dispatch(0.6, 32, 1.09);
  EXPECT_EQ(result.findings.at(0).value, "dispatch");
  EXPECT_NEAR(result.metrics.at("dispatch_rate"), 1e9 / 0.6, 1e6);
  EXPECT_NEAR(result.metrics.at("intercept"), 3000, 150);
  EXPECT_EQ(result.metrics.size(), dispatch_metrics().size());
}

TEST(Dispatch, TakesTheTwoSpeedsOfFewSmsButNoInterruption) {
  // From 16 SMs of an H100 under MPS, at two blocks an SM: 4.27 or 4.42 ns a block.
  Sweep sweep{{413216,  1652896, 413216, 148768, 809920, 66112,   1057856, 2000000, 2000000, 264448,
               1338848, 1338848, 148768, 264448, 66112,  1057856, 595040,  1652896, 809920,  595040},
              {1770272, 7062848, 1773632, 640128,  3464864, 287232,  4522368, 8551072, 8544800, 1133088,
               5930720, 5721344, 638944,  1133632, 295040,  4521024, 2544832, 7062848, 3464608, 2631904}};
  const auto beside = [&sweep](double half_occupancy) {
    return estimate_dispatch({2, sweep, line(8.4), line(3.4), line(half_occupancy)}, four_sms);
  };
  EXPECT_EQ(beside(2.4).status, Status::ok);
  EXPECT_NEAR(beside(2.4).metrics.at("per_block"), 4.29, 0.03);
  EXPECT_EQ(beside(3.4).status, Status::disturbed);
  sweep.time_ns[4] += 1e6;
  EXPECT_EQ(beside(2.4).status, Status::disturbed);
}

TEST(Dispatch, GivesNoRateElsewhere) {
  for (const auto& [result, limit] : {std::pair{dispatch(1.09, 1, 1.09), "turnaround"},
                                      {dispatch(0.677, 2, 1.33), "turnaround"},
                                      {dispatch(0.624, 2, 1.15), "neither alone"},
                                      {dispatch(0.6, 32, 1.09, 0.9), "unknown"}}) {
    EXPECT_EQ(result.findings.at(0).value, limit);
    EXPECT_FALSE(result.metrics.contains("dispatch_rate"));
  }
}

TEST(MinGap, IsATurnaroundOnlyAtOneBlockAnSm) {
  const auto one = estimate_min_gap({regular_trace(302), control_with_gap(302)}, four_sms);
  EXPECT_EQ(one.metrics.at("min_gap"), 292);
  EXPECT_EQ(one.findings.at(0).value, "yes");

  auto trace = regular_trace(302);
  trace.launch.value().blocks_per_sm = 4;
  const auto four = estimate_min_gap({trace, std::nullopt}, four_sms);
  EXPECT_EQ(four.findings.at(0).value, "no");
  EXPECT_THAT(four.findings.at(0).why, HasSubstr("4 such blocks"));
}

TEST(MinGap, IsWithheldForALooseProbe) {
  EXPECT_FALSE(
      estimate_min_gap({regular_trace(398), control_with_gap(398)}, four_sms).metrics.contains("min_gap"));
}

TEST(Calibration, RecoversAPlantedDelay) {
  const auto result = estimate_planted_delay({regular_trace(300), regular_trace(804), 500}, four_sms);
  EXPECT_EQ(result.metrics.at("gap_rise"), 504);
  EXPECT_EQ(result.metrics.at("error"), 4);
}

TEST(Calibration, TakesMedians) {
  EXPECT_EQ(estimate_medians({{"tick", "ns", {32, 32, 64, 32, 900}}}, four_sms).metrics.at("tick"), 32);
  EXPECT_EQ(estimate_sm_clock(watch_at(1980), four_sms).metrics.at("frequency"), 1980);
}

TEST(Clock, IsNotReadOnASharedGpu) {
  EXPECT_EQ(read_clock(watch_at(1980, 4'800'000)).problem.value().kind, WarningKind::shared_gpu);
  auto crowded = watch_at(1980);
  crowded.blocks.back().start_ns += 1'000'100;
  EXPECT_EQ(read_clock(crowded).problem.value().kind, WarningKind::shared_gpu);
}

TEST(Clock, IsNotReadFromATimerThatMisbehaves) {
  auto watch = watch_at(1980);
  watch.event_ns /= 2;
  EXPECT_FALSE(read_clock(watch).mhz);
  watch = watch_at(1980);
  watch.blocks.front().ns = 0;
  EXPECT_FALSE(read_clock(watch).mhz);
}

}  // namespace
}  // namespace blocksched::test
