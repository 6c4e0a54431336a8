#include "analysis/compare/history.h"

#include <random>

#include "analysis/formats/conclusion.h"
#include "analysis/formats/history_export.h"
#include "tests/support/recorded.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

/// One run for each driver and factor on the graph chain, dated in this order.
std::vector<Run> runs_of(const std::vector<std::pair<std::string, double>>& drivers) {
  std::vector<Run> runs;
  runs.reserve(drivers.size());
  for (const auto& [driver, factor] : drivers) {
    runs.push_back(with_driver(scaled(recorded_run(), "launch/chain/graph", factor), driver));
    runs.back().environment.date = "2027-01-0" + std::to_string(runs.size());
  }
  return runs;
}

std::string steps_in(const std::vector<Run>& runs) {
  std::string text;
  for (const auto& series : history_of(digests_of(runs)).series) {
    for (const auto& step : series.steps) {
      text += series.runs[step.at].environment.gpu.driver_version.value() + ' ' +
              std::string(name_of(step.judgement.verdict)) + ';';
    }
  }
  return text;
}

TEST(History, NamesTheDriverOfEachStepInTheOrderOfVersions) {
  EXPECT_EQ(steps_in(runs_of(
                {{"590.1", 1}, {"580.105.08", 1.05}, {"580.82.07", 1}, {"570.1", 1}, {"580.126", 1.05}})),
            "580.105.08 regressed;590.1 improved;");
  EXPECT_EQ(history_of(digests_of(recorded_runs("h100_a"))).series.at(0).metrics.size(), 20);
  EXPECT_NE(history_of(digests_of(recorded_runs("h100_a"))).status(), ExitStatus::regression);
}

TEST(History, SeesACreepOfSmallSteps) {
  EXPECT_EQ(steps_in(runs_of({{"1", 1}, {"2", 1.004}, {"3", 1.008}, {"4", 1.012}, {"5", 1.016}})),
            "4 regressed;");
}

TEST(History, SeesAStepFromOneSideOfALevelToTheOther) {
  EXPECT_EQ(steps_in(runs_of({{"1", 1}, {"2", 0.991}, {"3", 1.009}})), "3 regressed;");
}

TEST(History, AnOldDifferenceExcusesNoLaterStep) {
  auto runs = runs_of({{"1", 1}, {"2", 1}, {"3", 1.5}});
  runs[0].environment.gpu.memory_clock_mhz = 1000;
  EXPECT_EQ(steps_in(runs), "3 regressed;");
}

TEST(History, NorDoesAnUndecidedRun) {
  auto runs = runs_of({{"1", 1}, {"2", 1}, {"3", 1}});
  runs[0].environment.host.name = "old";
  for (auto& run : std::span(runs).last(2)) run = scaled(run, host_control, 0.75);
  runs[2] = scaled(runs[2], "launch/call", 1.5);
  EXPECT_THAT(steps_in(runs), HasSubstr("3 regressed;"));
}

TEST(History, NeverPassesWhatCompareCallsARegression) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> factor(0.988, 1.012);
  int regressions = 0;
  for (int trial = 0; trial < 30; ++trial) {
    const auto runs =
        runs_of({{"1", 1}, {"2", factor(random)}, {"3", factor(random)}, {"4", factor(random)}});
    for (std::size_t i = 1; i < runs.size(); ++i) {
      if (checked(runs[i - 1], runs[i]).status() != ExitStatus::regression) continue;
      ++regressions;
      EXPECT_EQ(history_of(digests_of(runs)).status(), ExitStatus::regression) << trial;
    }
  }
  EXPECT_GE(regressions, 5);
}

TEST(History, ACreepAcrossDriversNeitherClearsNorBlamesOne) {
  for (const auto* const middle : {"1", "2"}) {
    const auto history = history_of(digests_of(runs_of({{"1", 1}, {middle, 1.008}, {"2", 1.011}})));
    EXPECT_THAT(history_in({"text"}, history), HasSubstr("built up in small steps"));
  }
}

TEST(History, ARollBackInventsNoSteps) {
  const auto runs = runs_of({{"570", 1}, {"580", 1}, {"580", 1.05}, {"570", 1.05}});
  EXPECT_EQ(steps_in(runs), "580 regressed;");
  EXPECT_EQ(history_of(digests_of(runs)).series[0].steps.at(0).around.value().circumstances.driver,
            Driver::same);
}

TEST(History, ASlowHostInOneRunHidesNoLaterStep) {
  auto runs = runs_of({{"1", 1}, {"2", 1}, {"3", 1}});
  runs[1] = scaled(scaled(runs[1], "launch/call", 2), host_control, 1.5);
  runs[2] = scaled(runs[2], "launch/call", 1.3);
  EXPECT_THAT(steps_in(runs), testing::AllOf(HasSubstr("3 regressed;"), Not(HasSubstr("2 regressed"))));
}

TEST(History, WhatChangedSinceALevelBeganMayBeTheCause) {
  auto runs = runs_of({{"1", 1}, {"1", 1.009}, {"2", 1.011}});
  runs[1].environment.host.os_kernel = runs[2].environment.host.os_kernel = "7";
  EXPECT_THAT(blame_sentence(history_of(digests_of(runs)).series[0].steps.at(0).around.value()),
              HasSubstr("OS kernel"));
}

TEST(History, CardsThatEachSawOneDriverAreOneSeries) {
  auto runs = runs_of({{"570", 1}, {"570", 1}, {"580", 1.2}, {"580", 1.2}});
  for (auto& run : std::span(runs).last(2)) run = as_gpu(scaled(run, "block/dispatch/block_size:32", 1.2), 1);
  // The chain's step may be the other machine's.
  EXPECT_EQ(steps_in(runs), "580 regressed;580 undecided;");
}

TEST(History, AMissingRowOrAnotherMethodIsNoStepAndNoPass) {
  auto runs = runs_of({{"1", 1}, {"2", 1.5}, {"3", 1.5}, {"4", 1.5}});
  for (std::size_t i = 1; i < 4; ++i) row_in(runs[i], "launch/chain/graph").revision = 2;
  std::erase_if(runs[3].results, [](const Result& result) { return result.name == "launch/chain/graph"; });
  EXPECT_EQ(steps_in(runs), "2 undecided;4 missing;");
  EXPECT_EQ(history_of(digests_of(runs)).status(), ExitStatus::not_measured);
}

}  // namespace
}  // namespace blocksched::test
