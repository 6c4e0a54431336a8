// blocksched_bench itself, on an otherwise idle GPU.
#include <future>
#include <thread>

#include "analysis/estimators/summarize.h"
#include "bench/harness/gpu/gpu.h"
#include "tests/support/bench_test.h"

namespace blocksched::test {
namespace {

const std::string turnaround = "block/turnaround/block_size:32";
const std::string dispatch = "block/dispatch/block_size:32";
const std::string two_rows = " --benchmark_filter='block_size:32$'";

TEST_F(Hopper, TheBlockRowsMeetTheirAccuracy) {
  const auto run = measure("blocksched_bench --benchmark_filter='^block/|^calibration/'");
  for (const auto& result : run.results) {
    const auto summary = summarize(result);
    ASSERT_EQ(summary.status, Status::ok) << result.name;
    if (result.experiment == "block/turnaround") {
      EXPECT_LE(std::abs(summary.metrics.at("disagreement").value), 0.5) << result.name;
      EXPECT_LE(summary.metrics.at("gap_mean").value, 1.07 * summary.metrics.at("empty_period").value)
          << result.name;
    } else if (result.experiment == "calibration/planted_delay") {
      const double spun = summary.metrics.at("spun").value;
      EXPECT_NEAR(summary.metrics.at("gap_rise").value, spun, std::max(10.0, 0.02 * spun)) << result.name;
    }
  }
  for (const auto& [name, finding] : {std::pair{dispatch, "dispatch"},
                                      {dispatch + "/blocks_per_sm:1", "turnaround"},
                                      {"block/dispatch/block_size:1024", "turnaround"},
                                      {"block/min_gap/shared_memory:0", "no"},
                                      {"block/min_gap/shared_memory:49152", "no"},
                                      {"block/min_gap/blocks_per_sm:1", "yes"}}) {
    EXPECT_EQ(summary_of(run, name).findings.at(0).value, finding) << name;
  }
}

TEST_F(Hopper, ABenchmarkAloneAgreesWithTheSuite) {
  const auto suite = measure("blocksched_bench --benchmark_filter=^block/");
  for (const auto& [name, metric] : {std::pair{turnaround, "empty_period"}, {dispatch, "per_block"}}) {
    const auto within = summary_of(suite, name).metric(metric).value();
    const auto alone = summary_of(measure("blocksched_bench --benchmark_filter='" + name + "$'"), name)
                           .metric(metric)
                           .value();
    EXPECT_NEAR(alone.value, within.value, alone.half_width.value() + within.half_width.value()) << name;
  }
}

TEST_F(Hopper, LoadingModeQueueSizeAndGridsChangeNothing) {
  const auto plain = measure("blocksched_bench --processes=1" + two_rows);
  for (const std::string command :
       {"CUDA_MODULE_LOADING=LAZY blocksched_bench", "CUDA_MODULE_LOADING=EAGER blocksched_bench",
        "CUDA_SCALE_LAUNCH_QUEUES=0.25x blocksched_bench",
        "blocksched_bench --axis=grid_size:100000,700000,3000000"}) {
    const auto run = measure(command + " --processes=1" + two_rows);
    EXPECT_NEAR(value(run, turnaround, "empty_period") / value(plain, turnaround, "empty_period"), 1, 0.005)
        << command;
    EXPECT_NEAR(value(run, dispatch, "per_block") / value(plain, dispatch, "per_block"), 1, 0.005) << command;
  }
}

TEST_F(Hopper, ATraceGivesTheTablesGap) {
  const auto run = measure(
      "blocksched_bench --processes=1 --trace_out=. --benchmark_filter=turnaround --axis=block_size:96");
  const auto found =
      sh("blocksched analyze --json block.turnaround.block_size-96.trace | sed -n 's/.*\"turnaround\"://p'");
  EXPECT_NEAR(std::stod(found.out), value(run, "block/turnaround/block_size:96", "gap_mean"), 0.1);
}

TEST_F(Bench, RecordsTheEnvironmentOfTheGpuAskedFor) {
  const auto uuid = cuda::uuid_text(cuda::device_properties(0).uuid);
  const auto run = measure("blocksched_bench --processes=1 --benchmark_filter=sm_clock --device=GPU-" + uuid);
  const auto& gpu = run.environment.gpu;
  EXPECT_THAT(gpu.uuid, testing::EndsWith(uuid));
  EXPECT_EQ(gpu.sms_seen, gpu.sm_count);
  EXPECT_THAT(gpu.attached_tools, testing::IsEmpty());
  EXPECT_THAT(sh("nvidia-smi --query-gpu=driver_version --format=csv").out,
              HasSubstr(gpu.driver_version.value()));
  EXPECT_LE(value(run, "calibration/sm_clock", "frequency"), 1.01 * gpu.max_sm_clock_mhz.value());
}

TEST_F(Bench, AWrongDeviceListsTheRightOnes) {
  expect_refusal("blocksched_bench --device=999", 2, cuda::device_properties(0).name);
  expect_refusal("blocksched_bench --device=GPU-00000000-0000", 2, "none of the GPUs");
}

/// Keeps the GPU busy for a fifth of a second at a time. Its `Gpu` pins only its own thread.
std::jthread neighbour(std::chrono::milliseconds rest) {
  std::promise<void> ready;
  const auto under_way = ready.get_future();
  std::jthread thread([rest, ready = std::move(ready)](const std::stop_token& stop) mutable {
    Gpu gpu("0");
    ready.set_value();
    while (!stop.stop_requested()) {
      for (int i = 0; i < 20; ++i) gpu.watch(20'000'000);
      std::this_thread::sleep_for(rest);
    }
  });
  under_way.wait();
  return thread;
}

TEST_F(Bench, ABusyNeighbourLeavesNoCleanLookingNumber) {
  if (cuda::compute_mode(0) != "default") GTEST_SKIP() << "the compute mode admits no neighbour";
  const auto busy = neighbour({});
  for (const auto& result : measure("blocksched_bench --processes=1", 3).results) {
    const auto summary = summarize(result);
    EXPECT_EQ(summary.status, Status::disturbed) << result.name;
    EXPECT_TRUE(warns(summary.warnings, WarningKind::shared_gpu)) << result.name;
  }
}

TEST_F(Bench, ANeighbourThatComesAndGoesLeavesNoWrongLaunchTime) {
  if (cuda::compute_mode(0) != "default") GTEST_SKIP() << "the compute mode admits no neighbour";
  const std::string command =
      "blocksched_bench --benchmark_filter='^launch/(call|start|round_trip|event_pair)'";
  const auto alone = measure(command + " --processes=1");
  const auto busy = neighbour(std::chrono::milliseconds(120));
  EXPECT_THAT(sh(command + " --benchmark_out=shared.json").status, testing::AnyOf(0, 3));
  std::map<Status, int> statuses;
  for (const auto& result : read_run("shared.json").results) {
    for (const auto& process : result.processes) {
      ++statuses[process.status];
      if (process.status != Status::ok) continue;
      // A blocking wait takes one of two times, 2.5 times apart; a neighbour's turn takes fifty times as
      // long.
      EXPECT_LT(process.metrics.at("time"), 5 * value(alone, result.name, "time")) << result.name;
    }
  }
  EXPECT_GT(statuses[Status::ok], 0);
  EXPECT_GT(statuses[Status::disturbed], 0);
}

TEST_F(Hopper, UnderMpsWithHalfTheSmsTheRunGoesOn) {
  if (!has_mps()) GTEST_SKIP() << "MPS is not installed";
  const auto plain = measure("blocksched_bench --processes=1" + two_rows);
  const auto run =
      measure(under_mps + "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50 blocksched_bench --processes=1" + two_rows);
  EXPECT_NE(run.environment.gpu.mps, false);
  EXPECT_LT(run.environment.gpu.sm_count, plain.environment.gpu.sm_count);
  EXPECT_GE(run.environment.gpu.sms_seen, run.environment.gpu.sm_count);
  EXPECT_NEAR(value(run, turnaround, "empty_period") / value(plain, turnaround, "empty_period"), 1, 0.1);
}

}  // namespace
}  // namespace blocksched::test
