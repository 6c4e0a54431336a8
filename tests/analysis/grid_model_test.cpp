#include "analysis/estimators/grid_model.h"

#include <nlohmann/json.hpp>
#include <random>

#include "analysis/estimators/model_check.h"
#include "analysis/formats/run_file.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

namespace blocksched::test {
namespace {

/// 100 SMs at 2,000 MHz; gaps of 300 cycles; 0.6 ns a block at 32 threads and 0.91 at 1,024.
Run model_run() {
  Run run{.environment = {}, .processes = 1, .results = {}};
  run.environment.gpu.sm_count = 100;
  run.environment.gpu.threads_per_sm = 2048;
  run.environment.gpu.blocks_per_sm = 32;
  for (const std::int64_t size : {32, 1024}) {
    const auto add = [&](const std::string& experiment, const std::map<std::string, double>& metrics) {
      run.results.push_back({.name = experiment + "/block_size:" + std::to_string(size),
                             .experiment = experiment,
                             .question = "",
                             .axes = {{"block_size", size}},
                             .processes = {{.sm_clock_mhz = 2000, .metrics = metrics}}});
    };
    add("block/turnaround", {{"empty_period", 280}, {"gap_mean", 300}});
    add("block/dispatch", {{"per_block", size == 32 ? 0.6 : 0.91}, {"intercept", 3000}});
  }
  return run;
}

TEST(GridModel, AddsAGapToEveryWaveOfLongBlocks) {
  const auto prediction = GridModel(model_run()).predict({1000, 32, 1, 700});
  EXPECT_EQ(prediction.limit, "turnaround");
  EXPECT_DOUBLE_EQ(prediction.time_ns, 3000 + 9 * 500 + 99 * 0.6 + 350);
  EXPECT_DOUBLE_EQ(prediction.ideal_ns, 3500);
}

TEST(GridModel, IsBoundByDispatchForManyShortBlocksAndInterpolates) {
  const auto prediction = GridModel(model_run()).predict({1'000'001, 64, 32, 100});
  EXPECT_EQ(prediction.limit, "dispatch");
  EXPECT_NEAR(prediction.time_ns, 3000 + 610'000 + 50, 1e-6);
}

TEST(GridModel, TakesNoTurnaroundForADispatchCost) {
  auto run = model_run();
  auto& large = run.results.back().processes.front();
  large.findings = {{"limit", "turnaround", ""}};
  large.metrics["plateau"] = 0.6;
  const auto prediction = GridModel(run).predict({1'000'000, 1024, 2, 10});
  EXPECT_EQ(prediction.limit, "turnaround");
  EXPECT_NEAR(prediction.time_ns, 5000 * 155 + 3000, 100);
}

TEST(GridModel, NamesNoDispatchLimitThatTheRunDidNotShow) {
  for (const auto& [found, limit] : {std::pair{"turnaround", "turnaround"}, {"neither alone", "unknown"}}) {
    auto run = model_run();
    run.results.back().processes.front().findings = {{"limit", found, ""}};
    const GridModel model(run);
    EXPECT_EQ(model.predict({1'000'000, 1024, 2, 10}).limit, limit);
    EXPECT_EQ(model.predict({1'000'000, 256, 8, 10}).limit, "unknown");
    EXPECT_EQ(model.predict({1'000'000, 32, 32, 10}).limit, "dispatch");
  }
}

TEST(GridModel, KeepsAPartialWaveApartAndPassesOnWarnings) {
  auto run = model_run();
  run.results.front().processes.front().warnings = {{WarningKind::throttled, "too hot"}};
  const GridModel model(run);
  const auto prediction = model.predict({101, 32, 1, 1e6});
  EXPECT_DOUBLE_EQ(prediction.unfilled_share, 0.495);
  EXPECT_EQ(prediction.limit, "none");
  EXPECT_THAT(model.caveats().at(0), HasSubstr("too hot"));
}

TEST(GridModel, IsMonotonicAndItsShortestBlockIsTheShortest) {
  const GridModel model(model_run());
  std::mt19937 random(9);
  for (int trial = 0; trial < 300; ++trial) {
    Grid grid{static_cast<std::int64_t>(2 + random() % 1'000'000), static_cast<int>(1 + random() % 512),
              static_cast<int>(1 + random() % 4), static_cast<double>(1 + random() % 9000)};
    const auto prediction = model.predict(grid);
    ASSERT_TRUE(prediction.lost_share >= 0 && prediction.lost_share < 1);
    ASSERT_GE(
        model.predict({grid.blocks + 1, grid.block_size, grid.blocks_per_sm, grid.duration_cycles}).time_ns,
        prediction.time_ns);
    grid.duration_cycles = model.shortest_block_cycles(grid, 0.05);
    ASSERT_LE(model.predict(grid).lost_share, 0.05);
    grid.duration_cycles -= 1;
    ASSERT_GT(model.predict(grid).lost_share, 0.05);
  }
}

TEST(GridModel, RefusesWhatTheRunOrTheGpuCannotAnswer) {
  EXPECT_THAT(refusal([] { GridModel{small_run()}; }), HasSubstr("^block/"));
  EXPECT_THAT(refusal([] { static_cast<void>(GridModel(model_run()).predict({9, 1024, 3, 100})); }),
              HasSubstr("at most 2"));
  auto run = model_run();
  run.results.pop_back();
  EXPECT_THAT(refusal([&] { static_cast<void>(GridModel(run).predict({9, 64, 1, 100})); }),
              HasSubstr("--axis=block_size:64"));
}

using Predict = Shell;

TEST_F(Predict, AnswersInEveryFormatAndChecksItself) {
  auto run = model_run();
  run.results.push_back({.name = model_check_name,
                         .experiment = model_check_name,
                         .question = "",
                         .metrics = timed_grid_metrics(),
                         .processes = {estimate_timed_grids(
                             {{{1000, 32, 1, 700}, 7909.4}, {{1, 32, 1, 2000}, 5000}}, four_sms)}});
  write("run.json", run_file_text(run));
  const std::string command =
      "blocksched predict run.json --grid_size=1000 --block_size=32 --blocks_per_sm=1 ";
  EXPECT_NEAR(nlohmann::json::parse(sh(command + "--duration_ns=350 --json").out).at("time_ns").get<double>(),
              7909.4, 1e-6);
  EXPECT_THAT(sh(command + "--duration_cycles=700").out, HasSubstr("28.7%"));
  EXPECT_THAT(sh(command + "--duration_cycles=700 --format=csv").out, HasSubstr(",turnaround,"));
  EXPECT_THAT(sh("blocksched predict run.json --check").out, HasSubstr("Median error 10.0%, worst 20.0%"));
  expect_refusal(command, 2, "--duration_cycles or --duration_ns");
  expect_refusal(command + "--duration_ns=nan", 2, "duration");
  expect_refusal(command + "--duration_ns=1 --duration_cycles=1", 2, "excludes");
}

}  // namespace
}  // namespace blocksched::test
