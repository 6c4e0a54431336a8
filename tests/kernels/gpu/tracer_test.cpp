// The tracer on a GPU: the manual's examples, and the cases of tracer_cases.cu.
#include <algorithm>
#include <sstream>

#include "analysis/estimators/kernel_statistics.h"
#include "analysis/formats/trace_file.h"
#include "tests/support/bench_test.h"

namespace blocksched::test {
namespace {

const std::string programs = "PATH='" BLOCKSCHED_BUILD "/tests':$PATH; ";

class Tracer : public Bench {
 protected:
  /// Runs the command, and analyzes the traces that it leaves.
  std::string trace(const std::string& command) {
    const auto finished = sh(programs + command);
    EXPECT_EQ(finished.status, 0) << finished.err;
    for (const auto& entry : std::filesystem::directory_iterator(path(""))) {
      if (entry.path().extension() == ".trace") {
        recordings.push_back(parse_trace(map_file(entry.path()), entry.path()));
      }
    }
    sessions = sessions_of(recordings);
    analysis = analyze_session(sessions.at(0), [](const std::string&) { return true; });
    return finished.err;
  }

  std::string trace_case(const std::string& name) { return trace("tracer_cases " + name + " a.trace"); }
  [[nodiscard]] const std::vector<Launch>& launches() const { return recordings.at(0).launches; }

  [[nodiscard]] const KernelStatistics& kernel(const std::string& name) const {
    for (const auto& one : analysis.kernels) {
      if (sessions[0].processes[one.id.process]->kernels[one.id.kernel] == name) return one;
    }
    throw std::runtime_error("no kernel " + name);
  }

  void expect_every_block_once() const {
    for (const auto& launch : launches()) {
      ASSERT_EQ(launch.blocks.size(), launch.record.blocks);
      for (std::size_t i = 0; i < launch.blocks.size(); ++i) ASSERT_EQ(launch.blocks[i].block, i);
      EXPECT_EQ(std::ranges::max(launch.blocks, {}, &BlockRecord::flags).flags, 0);
    }
  }

  std::vector<Recording> recordings;
  std::vector<Session> sessions;
  SessionAnalysis analysis{};
};

double duration(const BlockRecord& one) { return static_cast<double>(one.exit - one.entry); }

TEST_F(Tracer, TheFirstExampleHasEveryBlockAndWarp) {
  trace("one_kernel");
  expect_every_block_once();
  EXPECT_EQ(launches().at(0).warps.size(), 39'063 * 8);
  EXPECT_THAT(sh("blocksched analyze one_kernel.trace").out,
              HasSubstr("scale: 1 launch, 39063 blocks of 256 threads"));
}

TEST_F(Tracer, PlantedDurationsComeBackInEveryShape) {
  trace_case("planted");
  expect_every_block_once();
  std::istringstream truth(read("a.trace.spun"));
  for (const auto& launch : launches()) {
    const std::size_t warps = (launch.record.block_size + 31) / 32;
    ASSERT_EQ(launch.warps.size(), launch.blocks.size() * warps);
    // On a crowded SM a warp also waits for its turn between the stamps, which is part of its duration.
    const bool crowded = launch.warps.size() > 4 * std::size_t{launch.record.clock_sms};
    double worst = 0;
    for (const auto& warp : launch.warps) {
      double spun = 0;
      truth >> spun;
      ASSERT_GE(duration(warp), spun);
      ASSERT_TRUE(crowded || duration(warp) - spun <= std::max(20.0, 0.01 * spun))
          << duration(warp) << " for " << spun;
      worst = std::max(worst, duration(warp) - spun);
    }
    if (!crowded) {
      std::cout << launch.record.block_size << " threads: at most " << worst << " cycles too long, at "
                << 1e3 / launch.ns_a_cycle << " MHz\n";
    }
    for (const auto& block : launch.blocks) {
      const auto own = launch.warps.subspan(block.block * warps, warps);
      ASSERT_EQ(block.entry, std::ranges::min(own, {}, &BlockRecord::entry).entry);
      ASSERT_EQ(block.exit, std::ranges::max(own, {}, &BlockRecord::exit).exit);
    }
  }
}

TEST_F(Tracer, AWarpEndsWithItsLastLane) {
  trace_case("divergent");
  expect_every_block_once();
  for (const auto& one : analysis.kernels) EXPECT_GE(one.warps.cycles.cycles.front(), 20'000);
}

TEST_F(Tracer, ThreadsLaunchAtOnceWhileOneFlushes) {
  trace_case("threads");
  expect_every_block_once();
  for (int thread = 0; thread < 8; ++thread) {
    EXPECT_EQ(count(kernel("thread " + std::to_string(thread)).blocks.cycles), 250 * (10 + thread));
  }
  EXPECT_GT(analysis.sharing.overlaps.size(), 10);
}

TEST_F(Tracer, EachReplayIsALaunchAndBranchesStillOverlap) {
  trace_case("graph");
  expect_every_block_once();
  for (const auto* const name : {"first", "left", "right"}) EXPECT_EQ(kernel(name).replays, 100);
  ASSERT_EQ(analysis.sharing.overlaps.size(), 1);
  EXPECT_GT(analysis.sharing.overlaps[0].on_gpu_ns, 0.8 * kernel("left").total_ns);
}

TEST_F(Tracer, AFullBufferCountsWhatItDrops) {
  EXPECT_THAT(trace_case("full"), HasSubstr("lacks 910 blocks"));
  EXPECT_EQ(count(kernel("too many").blocks.cycles), 100);
  EXPECT_EQ(kernel("no room").dropped, 10);
  EXPECT_EQ(count(kernel("room again").warps.cycles), 80);
}

TEST_F(Tracer, AFullBufferOfReplaysDoesToo) {
  EXPECT_THAT(trace_case("full_graph"), HasSubstr("the buffer was full"));
  EXPECT_GT(kernel("left").dropped, 0);
  EXPECT_EQ(count(kernel("left").blocks.cycles) + kernel("left").dropped, 100 * 30);
}

TEST_F(Tracer, MisuseLosesOnlyItsOwnLaunchAndSaysSo) {
  EXPECT_THAT(trace_case("misuse"), HasSubstr("lacks 40 blocks"));
  for (const auto* const name : {"more blocks", "more warps", "no line", "cannot launch"}) {
    EXPECT_EQ(kernel(name).missing, 10) << name;
  }
  EXPECT_EQ(count(kernel("sound").blocks.cycles), 10);
}

TEST_F(Tracer, ABlockMayOutlastTheLowWordOfTheCounter) {
  trace_case("long");
  for (const auto& block : launches().at(0).blocks) {
    EXPECT_NEAR(duration(block), 4.5e9, 1e5);
    EXPECT_EQ(block.flags, BlockRecord::coarse);
  }
  EXPECT_NEAR(kernel("long").sm_clock_mhz.value() / recordings[0].sm_clock_mhz.value(), 1, 0.1);
}

TEST_F(Tracer, ACrashKeepsWhatWasFlushed) {
  trace_case("crash");
  EXPECT_TRUE(recordings.at(0).cut_off);
  EXPECT_EQ(recordings[0].blocks(), 10);
}

TEST_F(Tracer, GapsThatHoldUntracedBlocksAreNotCalledLost) {
  trace_case("crowded");
  const auto alone = kernel("alone").use.value();
  const auto crowded = kernel("crowded").use.value();
  EXPECT_EQ(alone.unexplained.count, 0);
  EXPECT_GT(crowded.unexplained.count, 0);
  EXPECT_NEAR(mean(crowded.lost_cycles) / mean(alone.lost_cycles), 1, 0.1);
}

TEST_F(Tracer, AnUntracedProcessShowsAsPreemption) {
  trace(
      "tracer_cases long other.bin & while [ ! -s other.bin ]; do sleep 0.05; done; tracer_cases waves "
      "a.trace; wait");
  EXPECT_GT(count(kernel("waves").blocks.preempted), 0);
  EXPECT_LT(kernel("waves").blocks.cycles.cycles.back(), 250'000);
}

TEST_F(Tracer, TwoStreamsOverlap) {
  trace("two_streams");
  ASSERT_EQ(analysis.sharing.overlaps.size(), 1);
  EXPECT_GT(analysis.sharing.overlaps[0].on_gpu_ns, 0.5 * kernel("short").total_ns);
  EXPECT_FALSE(analysis.sharing.overlaps[0].on_sm_ns.empty());
}

TEST_F(Tracer, TwoProcessesTakeTurns) {
  trace("two_processes");
  EXPECT_NE(recordings.at(1).process.value().mps, true);
  EXPECT_EQ(analysis.sharing.together_ns, 0);
  EXPECT_GT(analysis.sharing.switches, 4);
  EXPECT_EQ(sessions[0].matches.at(1).same.size(), 200);
}

TEST_F(Tracer, TwoClientsOfMpsRunTogether) {
  if (!has_mps()) GTEST_SKIP() << "MPS is not installed";
  trace(under_mps + "two_processes");
  EXPECT_NE(recordings.at(1).process.value().mps, false);
  EXPECT_GT(analysis.sharing.together_ns, 0.5 * kernel("child").total_ns);
  EXPECT_EQ(count(kernel("child").blocks.preempted), 0);
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters.
class TracerUnderMps : public Tracer, public testing::WithParamInterface<int> {};

/// Blocks that fill an SM cannot share one, so any SM that they seem to share is two SMs with one id.
TEST_P(TracerUnderMps, NoTwoSmsAreTakenForOne) {
  if (!has_mps()) GTEST_SKIP() << "MPS is not installed";
  trace(under_mps + "export CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=" + std::to_string(GetParam()) +
        "; tracer_cases whole_sms a.trace & tracer_cases whole_sms b.trace; wait");
  const auto& match = sessions[0].matches.at(1);
  std::cout << match.launches << " launches, " << match.differing << " differ, " << match.same.size()
            << " merged\n";
  ASSERT_EQ(analysis.sharing.overlaps.size(), 1);
  EXPECT_THAT(analysis.sharing.overlaps[0].on_sm_ns, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Share, TracerUnderMps, testing::Values(100, 90, 50));

TEST_F(Tracer, WaitsForTheProgramsOwnContextAndLeavesEachThreadsAsItWas) {
  EXPECT_EQ(trace_case("context"), "");
  EXPECT_EQ(launches().size(), 2);
  expect_every_block_once();
}

TEST_F(Tracer, TheSanitizerFindsNothing) {
  if (sh("command -v compute-sanitizer").status != 0) GTEST_SKIP() << "compute-sanitizer is not on the PATH";
  for (const std::string name : {"divergent", "full_graph", "full", "misuse"}) {
    // One launch of the last fails on purpose.
    const auto finished =
        sh(programs + "compute-sanitizer --error-exitcode=1 --report-api-errors=no tracer_cases " + name +
           " a.trace");
    EXPECT_EQ(finished.status, 0) << name << finished.out;
  }
}

}  // namespace
}  // namespace blocksched::test
