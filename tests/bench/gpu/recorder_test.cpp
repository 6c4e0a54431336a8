// blocksched_record on programs whose counts are known.
#include <csignal>
#include <sstream>

#include "tests/support/analyzed.h"
#include "tests/support/bench_test.h"

namespace blocksched::test {
namespace {

class Recorder : public Bench {
 protected:
  void SetUp() override {
    Bench::SetUp();
    if (!IsSkipped() && !has("blocksched_record")) GTEST_SKIP() << "this build has no CUPTI";
  }

  [[nodiscard]] bool has(const std::string& program) const { return sh("command -v " + program).status == 0; }

  [[nodiscard]] Json record(const std::string& words, int status = 0, const std::string& flags = "") {
    last = sh("blocksched_record --out=a.trace " + words);
    EXPECT_EQ(last.status, status) << last.err;
    return parsed(sh("blocksched analyze a.trace --json " + flags));
  }

  Finished last;
};

class Counters : public Recorder {
 protected:
  void SetUp() override {
    Recorder::SetUp();
    if (IsSkipped()) return;
    const auto trial = sh("blocksched_record --counters --skip_cost -- recorded_cases queries");
    if (trial.err.find("has no counters") != std::string::npos) GTEST_SKIP() << trial.err;
  }
};

void expect_known(const Json& analysis) {
  const auto& summary = analysis.at("summary");
  for (const auto& [key, value] :
       std::map<std::string, int>{{"kernels", 7 * 10 + 4 * 26 + 50},
                                  {"blocks", 7 * 10 * 5 + 4 * (25 * 3 + 6) + 50 * 2},
                                  {"graph_launches", 7},
                                  {"copies", 7 + 7},
                                  {"to_device_bytes", 3 * 1'000'003 + 17},
                                  {"to_host_bytes", 100 * 50 + 7 * (1 << 20)},
                                  {"on_device_bytes", 70'001},
                                  {"set_bytes", 4097}}) {
    EXPECT_EQ(summary.at(key), value) << key;
  }
  for (const auto& [name, count] : std::map<std::string, int>{{"cudaLaunchKernel", 10 + 4 * 26 + 50},
                                                              {"cudaGraphLaunch", 7},
                                                              {"cudaMemcpyAsync", 3},
                                                              {"cudaStreamSynchronize", 5},
                                                              {"cudaMalloc", 1}}) {
    EXPECT_EQ(row(analysis, "calls", name).at("count"), count) << name;
  }
  EXPECT_EQ(analysis.at("warnings"), Json::array());
}

TEST_F(Recorder, CountsAndBytesAreExact) {
  const auto analysis = record("-- recorded_cases known");
  EXPECT_EQ(last.out, "out\n");
  EXPECT_THAT(last.err, testing::StartsWith("err\nblocksched_record: wrote a.trace"));
  expect_known(analysis);
  for (const auto& [range, launched] :
       std::map<std::string, int>{{"step", 4 * 26}, {"inner", 4}, {"graphs", 7 * 11}}) {
    EXPECT_EQ(row(analysis, "ranges", range).at("launched"), launched) << range;
  }
  EXPECT_EQ(row(analysis, "ranges", "inner").at("depth"), 3);
  EXPECT_EQ(row(analysis, "ranges", "inner").at("gpu_ns"),
            row(analysis, "kernels", "void spin<200000>").at("total_ns"));
  EXPECT_EQ(analysis.at("ranges").back().at("launched"), 50);
  EXPECT_EQ(row(analysis, "ranges", "worker").at("depth"), 0);
  EXPECT_GT(analysis.at("recording_cost").at("launch_ns"), 0);
}

TEST_F(Recorder, QueriesAreRecordedWhenAskedFor) {
  EXPECT_EQ(row(record("-- recorded_cases queries"), "calls", "cudaSetDevice").at("errors"), 1);
  EXPECT_EQ(row(record("--all_calls -- recorded_cases queries"), "calls", "cudaGetDevice").at("count"), 5);
}

TEST_F(Recorder, WhatWasFlushedOutlastsABadEnd) {
  const auto crashed = record("-- recorded_cases crash", 128 + SIGSEGV);
  EXPECT_EQ(crashed.at("summary").at("kernels"), 500);
  EXPECT_EQ(crashed.at("signal"), SIGSEGV);
  EXPECT_EQ(crashed.at("whole"), false);
  EXPECT_THAT(record("-- recorded_cases fault", 1).at("warnings").dump(), HasSubstr("without a time"));
  const auto unfinished = record("-- recorded_cases unfinished", 7);
  EXPECT_EQ(row(unfinished, "kernels", "void spin").at("total_ns"), nullptr);
  EXPECT_EQ(unfinished.at("summary").at("kernels"), 501);
  EXPECT_EQ(record("-- recorded_cases reset").at("summary").at("kernels"), 800);
}

TEST_F(Recorder, ASecondProfilerIsNoticed) {
  EXPECT_EQ(record("-- recorded_cases take_over").at("whole"), false);
  EXPECT_THAT(last.err, HasSubstr("Another profiler"));
}

TEST_F(Recorder, AMillionLaunchesTakeNoMoreMemoryThanAFew) {
  const double few = record("-- recorded_cases long").at("resources").at("peak_bytes");
  const auto million = record("-- recorded_cases million");
  EXPECT_EQ(million.at("summary").at("kernels"), 1'000'000);
  EXPECT_EQ(million.at("whole"), true);
  EXPECT_LT(million.at("resources").at("peak_bytes"), few + 64e6);
}

TEST_F(Recorder, EachRankGetsAFile) {
  if (!has("mpirun")) GTEST_SKIP() << "no mpirun";
  const std::string mpirun = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ";
  for (const auto* const words : {"mpirun -n 2 blocksched_record --out=r.trace -- ",
                                  "blocksched_record --out=r.trace -- mpirun -n 2 "}) {
    EXPECT_EQ(sh("rm -f *.trace; " + mpirun + words + "recorded_cases known >&2; ls *.trace").out,
              "r.rank0.trace\nr.rank1.trace\n");
    expect_known(parsed(sh("blocksched analyze r.*.trace --json")));
  }
}

TEST_F(Recorder, ItAgreesWithTorchProfiler) {
  if (sh("python3 -c 'import torch, sys; sys.exit(not torch.cuda.is_available())'").status != 0) {
    GTEST_SKIP() << "no PyTorch for CUDA";
  }
  const std::string script = "python3 '" BLOCKSCHED_SOURCE "/tests/bench/gpu/torch_steps.py'";
  const auto theirs = parsed(sh(script + " profiled"));
  const auto ours = record("-- " + script);
  EXPECT_EQ(ours.at("summary").at("kernels"), theirs.at("kernels"));
  EXPECT_NEAR(ours.at("summary").at("kernel_ns").get<double>() / theirs.at("kernel_ns").get<double>(), 1,
              0.02);
  EXPECT_GT(row(ours, "ranges", "backward").at("other_threads_gpu_ns"), 0);
}

TEST_F(Recorder, TheDiagnosisNamesWhatBindsEachExample) {
  static_cast<void>(measure(
      "blocksched_bench --processes=2 "
      "'--benchmark_filter=^block/(turn|disp)|^launch/(call|start|round_trip|chain/stream|chain/graph)$'"));
  const auto launches = record("-- remedies launches", 0, "--run=run.json");
  EXPECT_EQ(row(launches, "launch_bound", "relax").at("count"), 100'000);
  EXPECT_EQ(launches.at("dispatch_bound"), Json::array());
  const auto blocks = record("-- remedies blocks 32", 0, "--run=run.json");
  EXPECT_EQ(row(blocks, "dispatch_bound", "relax").at("count"), 500);
  EXPECT_EQ(blocks.at("launch_bound"), Json::array());
  for (const auto* const remedied : {"-- remedies graph", "-- remedies blocks 1024"}) {
    const auto analysis = record(remedied, 0, "--run=run.json");
    EXPECT_EQ(analysis.at("launch_bound"), Json::array()) << remedied;
    EXPECT_EQ(analysis.at("dispatch_bound"), Json::array()) << remedied;
  }
}

TEST_F(Counters, SampledBlocksAddUpToThoseLaunched) {
  for (const auto* const flags : {"--counters", "--interval_us=10000", "--interval_us=1"}) {
    const auto analysis = record(flags + std::string(" -- recorded_cases grids"));
    EXPECT_EQ(row(analysis, "series", "sm__ctas_launched.sum").at("total"), 2'000'000) << flags;
    EXPECT_EQ(analysis.at("warnings"), Json::array()) << flags;
    EXPECT_EQ(row(analysis, "calls", "(held").at("count"), 1);
    EXPECT_EQ(row(analysis, "calls", "cudaLaunchKernel").at("count"), 20);
    EXPECT_GT(row(analysis, "series", "sm_clock").at("min"), 0);
  }
  const auto later = record("--metrics=sm__ctas_launched.sum --counters_after=15 -- recorded_cases grids");
  EXPECT_EQ(row(later, "series", "sm__ctas_launched.sum").at("total"), 500'000);
  EXPECT_THAT(later.at("warnings").dump(), HasSubstr("part of 15 kernels"));
}

TEST_F(Counters, AFullGpuShowsAllItsSmsAndWarps) {
  for (const auto* const flags : {"--counters", "--interval_us=10000"}) {
    const auto analysis = record(flags + std::string(" -- recorded_cases full"));
    double sms = 0;
    double warps = 0;
    std::istringstream(last.out) >> sms >> warps;
    EXPECT_NEAR(row(analysis, "series", "sm__cycles_active").at("max"), sms, 0.02 * sms) << flags;
    EXPECT_NEAR(row(analysis, "series", "tpc__warps_active").at("max"), warps, 0.02 * warps) << flags;
  }
}

TEST_F(Counters, HolesAndOverflowsAreShown) {
  EXPECT_THAT(record("--interval_us=5 --counter_memory_mib=128 -- recorded_cases long").at("warnings").dump(),
              HasSubstr("their totals are not the program's"));
  // While the recorder stands still, the GPU fills the buffer.
  const auto stalled = record(R"(--interval_us=200 --counter_memory_mib=16 -- sh -c 'recorded_cases million &
      sleep 1.5; kill -STOP $PPID; sleep 0.7; kill -CONT $PPID; wait')");
  EXPECT_GE(stalled.at("counter_overflows"), 1);
  EXPECT_GT(row(stalled, "series", "sm__ctas_launched.sum").at("covered_ns"), 2e9);
  EXPECT_EQ(stalled.at("summary").at("kernels"), 1'000'000);
}

TEST_F(Counters, BadMetricsAreRefusedBeforeTheCommandRuns) {
  expect_refusal("blocksched_record --metrics=sm__nothing.sum -- echo ran", 2, "--list_metrics");
  expect_refusal(
      "blocksched_record --metrics=sm__ctas_launched.sum,sm__warps_active.sum,sm__cycles_active.avg -- echo "
      "ran",
      2, "passes");
  EXPECT_THAT(sh("blocksched_record --list_metrics").out, HasSubstr("sm__ctas_launched.sum "));
}

TEST_F(Counters, ASecondRecorderIsToldWhoHasThem) {
  const auto both = sh(R"(blocksched_record --counters --skip_cost -- recorded_cases million 2>/dev/null &
      sleep 2; blocksched_record --out=a.trace --counters -- recorded_cases grids; wait)");
  EXPECT_THAT(both.err, HasSubstr("only one tool at a time"));
  EXPECT_GT(row(parsed(sh("blocksched analyze a.trace --json")), "series", "power").at("mean"), 0);
}

TEST_F(Counters, TheyGiveTheDispatchRateThatEventsDo) {
  const auto run =
      measure("blocksched_bench --processes=2 '--benchmark_filter=dispatch(_counter)?/block_size:32$'");
  const double by_events = value(run, "block/dispatch/block_size:32", "per_block");
  EXPECT_NEAR(value(run, "extra/dispatch_counter/block_size:32", "per_block"), by_events, 0.005 * by_events);
}

}  // namespace
}  // namespace blocksched::test
