#include <set>

#include "analysis/estimators/summarize.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

using Program = Shell;

/// Leaves the parent's process id in $parent, once a child is stuck.
const std::string start_hanging = R"(
  scripted_bench --benchmark_filter='fine|hang' --benchmark_out=run.json & parent=$!
  until [ -s hanging ]; do sleep 0.01; done
)";

TEST_F(Program, MeasuresInFiveFreshProcesses) {
  const auto finished = sh("scripted_bench --benchmark_out=run.json --benchmark_context=rack=7");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.out, sh("blocksched show run.json").out);
  const auto run = read_run("run.json");
  EXPECT_FALSE(run.partial);
  EXPECT_EQ(run.results.size(), 3);
  EXPECT_EQ(run.environment.context.at("rack"), "7");
  std::set<double> pids;
  for (const auto& process : result_named(run, "fine/last").processes) pids.insert(process.metrics.at("pid"));
  EXPECT_EQ(pids.size(), 5);
}

TEST_F(Program, AProcessOpensTheGpuOnlyOnceTheLastHasGone) {
  const auto finished =
      sh("EXCLUSIVE=1 scripted_bench --benchmark_filter='fine|needs' && flock -n context true");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(Program, FiltersAsGoogleBenchmarkDoesButOnCleanNames) {
  const auto list = [this](const std::string& flags) {
    return sh("scripted_bench --benchmark_list_tests " + flags).out;
  };
  EXPECT_EQ(list(""), "fine/first/size:1\nfine/first/size:10\nfine/last\n");
  EXPECT_EQ(list("--benchmark_filter='size:1$'"), "fine/first/size:1\n");
  EXPECT_EQ(list("--benchmark_filter='-first|extra'"), "fine/last\n");
  EXPECT_EQ(list("--benchmark_filter= --processes=1"), list(""));
  EXPECT_EQ(list("--benchmark_filter=crash"), "extra/crash\n");
  EXPECT_THAT(list("--benchmark_filter=all"), HasSubstr("extra/hang"));
  EXPECT_EQ(list("--benchmark_filter=first '--axis=size:96, 7,96'"),
            "fine/first/size:96\nfine/first/size:7\n");
  EXPECT_EQ(sh("BENCHMARK_FILTER=last scripted_bench --benchmark_list_tests=true").out, "fine/last\n");
}

TEST_F(Program, AxesReachTheExperimentAndTheFile) {
  ASSERT_EQ(sh("scripted_bench --axis=size:42 --axis=grid:1,2,3 --benchmark_format=json >run.json").status,
            0);
  const auto run = read_run("run.json");
  EXPECT_EQ(summary_of(run, "fine/first/size:42").metrics.at("period").value, 42);
  EXPECT_EQ(run.results[0].sweeps.at(0).values, (std::vector<std::int64_t>{1, 2, 3}));
  EXPECT_THAT(sh("blocksched export run.json").out, HasSubstr("ok,\"measured with grid:1,2,3"));
}

TEST_F(Program, RepetitionsReduceToOneValueAProcess) {
  ASSERT_EQ(sh("scripted_bench --processes=2 --benchmark_repetitions=3 --benchmark_out=run.json").status, 0);
  const auto run = read_run("run.json");
  ASSERT_EQ(run.results[1].processes.size(), 2);
  EXPECT_EQ(run.results[1].processes[1].metrics.at("call"), 5);
}

TEST_F(Program, InterleavesRepetitions) {
  ASSERT_EQ(
      sh("scripted_bench --processes=1 --benchmark_repetitions=50 --benchmark_enable_random_interleaving "
         "--benchmark_out=run.json")
          .status,
      0);
  EXPECT_GT(read_run("run.json").results[0].processes.at(0).metrics.at("call"), 25.5);
}

TEST_F(Program, ChildrenNeverSeeGoogleBenchmarksVariables) {
  ASSERT_EQ(sh("BENCHMARK_FILTER=last BENCHMARK_OUT=run.json scripted_bench --benchmark_filter=first").status,
            0);
  EXPECT_EQ(read_run("run.json").results.size(), 2);
}

TEST_F(Program, WritesCsvAndTraces) {
  const auto finished =
      sh("scripted_bench --benchmark_format=csv --benchmark_out=run.csv --benchmark_out_format=csv "
         "--trace_out=new/traces");
  EXPECT_EQ(finished.out, read("run.csv"));
  EXPECT_THAT(finished.out, HasSubstr("fine/last,period,300,300,300,cycles,ok,"));
  EXPECT_THAT(sh("blocksched analyze new/traces/fine.first.size-10.trace").out,
              HasSubstr("Turnaround: 300.0 cycles (150.0 ns)"));
}

TEST_F(Program, AMistakeIsRefusedAndTheOutputFileSurvives) {
  write("run.json", "baseline");
  for (const auto& [flags, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--benchmark_filter=fnie", "matches no benchmark"},
           {"'--benchmark_filter=('", "regular expression"},
           {"--benchmark_fliter=fine", "--benchmark_fliter"},
           {"--benchmark_min_time=1s", "no effect"},
           {"--benchmark_format=xml", "xml"},
           {"--processes=0", "--processes"},
           {"--trace_out= --processes=1", "has no value"},

           {"--axis=sise:1", "they have: grid, size"},
           {"--axis=size:1 --benchmark_filter=last", "no selected benchmark"},
           {"--axis=size", "no values"},
           {"--axis=size:1k", "no whole number"},
           {"--axis=size:101", "from 1 to 100"},
           {"--axis=size:1 --axis=size:2", "twice"},
           {"--axis=grid:1,2", "3 different values"},
           {"--axis=grid:1,000,2,000", "thousands"},
           {"--device=first", "neither"},
           {"--device=1", "no device 1"},
           {"--trace_out=run.json", "cannot make the folder"},
       }) {
    expect_refusal("scripted_bench --benchmark_out=run.json " + flags, 2, cause);
  }
  expect_refusal("scripted_bench --benchmark_out=run.json --device=2", 3, "no driver");
  expect_refusal("scripted_bench --benchmark_out=run.json --device=3", 3, "exited with status 9");
  EXPECT_EQ(read("run.json"), "baseline");
}

TEST_F(Program, ARunTooLargeToReadBackIsRefusedAndNoFilterHangs) {
  expect_refusal("scripted_bench --axis=size:$(seq -s, 100) --processes=300", 2, "past the limit");
  expect_refusal("scripted_bench --benchmark_filter='((.*)*)*z$'", 2, "matches no benchmark");
}

TEST_F(Program, AnUnwritablePathIsFoundBeforeMeasuring) {
  expect_refusal("scripted_bench --device=2 --benchmark_out=no/such/run.json", 2,
                 "cannot write no/such/run.json");
  expect_refusal("scripted_bench --device=2 --benchmark_out=.", 2, "directory");
}

TEST_F(Program, AFullDiskStillGivesTheTable) {
  const auto finished = sh("scripted_bench --benchmark_out=/dev/full");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("No space"));
  EXPECT_THAT(finished.out, HasSubstr("fine/last"));
}

TEST_F(Program, ANewChildTakesOverAfterACrashAnErrorOrADeadline) {
  EXPECT_EQ(sh("SHORT_DEADLINE=1 scripted_bench --benchmark_filter=. --benchmark_out=run.json").status, 3);
  const auto run = read_run("run.json");
  EXPECT_FALSE(run.partial);
  EXPECT_EQ(summary_of(run, "fine/last").ok_processes, 5);
  for (const auto& [name, cause] : {std::pair{"extra/crash", "signal 9"},
                                    {"extra/sticky", "illegal address"},
                                    {"extra/hang", "no answer within 2 s"}}) {
    EXPECT_EQ(summary_of(run, name).status, Status::failed);
    EXPECT_THAT(summary_of(run, name).reason.value(), HasSubstr(cause));
  }
}

TEST_F(Program, UnsupportedIsNoFailureButDisturbedIs) {
  const auto unsupported = sh("scripted_bench --benchmark_filter='unsupported|last'");
  EXPECT_EQ(unsupported.status, 0);
  EXPECT_THAT(unsupported.out, HasSubstr("unsupported: no such feature"));
  const auto disturbed = sh("scripted_bench --benchmark_filter=disturbed --trace_out=.");
  EXPECT_EQ(disturbed.status, 3);
  EXPECT_THAT(disturbed.out, HasSubstr("Another process"));
  EXPECT_THAT(sh("blocksched analyze extra.disturbed.trace").out, HasSubstr("No turnaround"));
}

TEST_F(Program, AnInterruptKeepsWhatIsFinishedAndMarksItPartial) {
  for (const std::string signal : {"INT", "TERM"}) {
    // The signal finds the finished rows' reports still in the pipe.
    const auto finished = sh("rm -f hanging run.json; export STOP_PARENT=1" + start_hanging + "kill -" +
                             signal + " $parent; kill -CONT $parent; wait $parent");
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.out, HasSubstr("PARTIAL"));
    const auto run = read_run("run.json");
    EXPECT_TRUE(run.partial);
    EXPECT_EQ(summary_of(run, "fine/first/size:10").metrics.at("period").value, 10);
    EXPECT_EQ(summary_of(run, "fine/last").status, Status::not_run);
  }
}

TEST_F(Program, AnIncompleteRunReplacesNoEarlierFile) {
  write("run.json", "baseline");
  EXPECT_THAT(sh(start_hanging + "kill -INT $parent; wait $parent").err,
              HasSubstr("saved as run.partial1.json"));
  EXPECT_EQ(sh("scripted_bench --benchmark_filter=crash --benchmark_out=run.json").status, 3);
  EXPECT_EQ(sh("scripted_bench --benchmark_filter=unsupported --benchmark_out=run.json").status, 0);
  EXPECT_EQ(read("run.json"), "baseline");
  EXPECT_TRUE(read_run("run.partial1.json").partial);
  EXPECT_EQ(read_run("run.partial2.json").results.size(), 1);
}

TEST_F(Program, AnInterruptWhileTheLastProcessEndsIsNotLost) {
  const auto finished = sh("INTERRUPT_AT_EXIT=1 scripted_bench --processes=1 --benchmark_out=run.json");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("interrupted"));
  EXPECT_FALSE(read_run("run.json").partial);
}

TEST_F(Program, GoesOnAfterItsFileIsRebuilt) {
  const auto finished = sh("mkdir bin; cp \"$(command -v scripted_bench)\" bin; PATH=$PWD/bin:$PATH" +
                           start_hanging + "rm -r bin; kill -KILL $(cat hanging); wait $parent");
  EXPECT_EQ(summary_of(read_run("run.json"), "fine/last").ok_processes, 5) << finished.err;
}

TEST_F(Program, GivesEachBenchmarkTheProcessThatItNeeds) {
  ASSERT_EQ(
      sh("COLOUR=green scripted_bench --benchmark_filter='needs|fine' --processes=1 --benchmark_out=run.json")
          .status,
      0);
  const auto run = read_run("run.json");
  const auto metric = [&run](const std::string& name, const std::string& which) {
    return summary_of(run, name).metrics.at(which).value;
  };
  EXPECT_EQ(metric("extra/needs/nothing", "period"), 5);
  EXPECT_EQ(metric("extra/needs/variable", "period"), 3);
  EXPECT_EQ(metric("extra/needs/variable", "call"), 1);
  EXPECT_EQ(metric("extra/needs/spoiler", "pid"), metric("fine/last", "pid"));
  EXPECT_EQ(metric("extra/needs/streams", "call"), metric("fine/last", "call") + 1);
  EXPECT_EQ(metric("extra/needs/spoiler", "call"), metric("fine/last", "call") + 2);
  EXPECT_EQ(metric("extra/needs_untouched", "period"), 0);
}

TEST_F(Program, InterleavesOnlyBenchmarksOfEqualWear) {
  ASSERT_EQ(sh("scripted_bench --benchmark_filter=needs/ --processes=1 "
               "--benchmark_enable_random_interleaving --benchmark_out=run.json")
                .status,
            0);
  for (const auto& result : read_run("run.json").results) {
    EXPECT_EQ(result.processes.at(0).metrics.at("call"), 1) << result.name;
  }
}

TEST_F(Program, ChildrenDieWithTheParent) {
  EXPECT_EQ(sh(start_hanging + R"sh(kill -KILL $parent
    for _ in $(seq 1000); do grep -qs 'State:.[RSD]' "/proc/$(cat hanging)/status" || exit 0; sleep 0.01; done
    kill -KILL "$(cat hanging)"; exit 1)sh")
                .status,
            0);
}

}  // namespace
}  // namespace blocksched::test
