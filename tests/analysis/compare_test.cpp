#include <random>

#include "analysis/formats/anonymous.h"
#include "analysis/formats/conclusion.h"
#include "tests/support/recorded.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

using Edit = std::function<void(Run&)>;
using enum Verdict;

Run upgraded(const std::string& slower_row, double factor, const Edit& edit = [](auto&) {}) {
  auto run = with_driver(scaled(recorded_run(), slower_row, factor), "590.1");
  edit(run);
  return run;
}

Verdict verdict_on(const std::string& row, double factor, const Edit& edit = [](auto&) {}) {
  return judgement_on(checked(recorded_run(), upgraded(row, factor, edit)), row).verdict;
}

Edit control_times(double factor) {
  return [factor](Run& run) { run = scaled(run, host_control, factor); };
}

TEST(Change, IsWelchsOnRelativeErrors) {
  const auto change = change_between({100, 5, 2}, {110, 10, 4.4}).value();
  EXPECT_NEAR(change.relative(), 0.1, 1e-12);
  EXPECT_NEAR(change.standard_error, std::sqrt(0.0004 / 5 + 0.0016 / 10), 1e-12);
  EXPECT_NEAR(change.degrees_of_freedom, 12.96, 1e-9);
  EXPECT_FALSE(change_between({100, 1}, {110, 10, 1}));
  EXPECT_FALSE(change_between({0, 5, 1}, {110, 10, 1}));
}

TEST(Change, MustBeBothRealAndLargeEnough) {
  const blocksched::Test test{0.1, Better::lower, 0.05};
  EXPECT_EQ(decide({0.2, 0.01, 8}, test), regressed);
  EXPECT_EQ(decide({-0.2, 0.01, 8}, test), improved);
  EXPECT_EQ(decide({-0.2, 0.01, 8}, {0.1, Better::higher}), regressed);
  EXPECT_EQ(decide({0.05, 0.001, 8}, test), unchanged);
  EXPECT_EQ(decide({0.2, 0.06, 8}, test), undecided);
  EXPECT_EQ(decide({0.2, 0.06, 8}, {0.1, Better::lower, 1}), regressed);
  EXPECT_EQ(decide({0, 0.1, 8}, test), undecided);
}

TEST(Change, TheSmallestVisibleOneIsSeenNineteenTimesInTwenty) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.02);
  const blocksched::Test test{0.001, Better::lower, 0.05};
  const double smallest = std::log1p(smallest_visible({0, 0.02, 1000}, test));
  int seen = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    seen += decide({smallest + noise(random), 0.02, 1000}, test) == regressed ? 1 : 0;
  }
  EXPECT_NEAR(seen, 3800, 50);
}

TEST(Change, LookingAgainAndAgainStaysWithinTheBudget) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(100, 10);
  int alarms = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::vector<double> base(40);
    std::vector<double> now(40);
    for (auto* const side : {&base, &now}) std::ranges::generate(*side, [&] { return noise(random); });
    alarms += std::ranges::any_of(
                  std::array{5, 10, 20, 40},
                  [&](int count) {
                    const auto change = change_between(
                        mean_of(base), mean_of(std::span(now).first(static_cast<std::size_t>(count))));
                    return decide(change.value(), {1e-6, Better::lower, 1, look_at(count, 5)}) == regressed;
                  })
                  ? 1
                  : 0;
  }
  EXPECT_LE(alarms, 115);
  EXPECT_EQ(look_at(11, 5), 3);
}

TEST(Compare, JudgesTwentyMetricsByTheirKindsThresholds) {
  EXPECT_EQ(verdict_line(checked(recorded_run(), recorded_run())), "Verdict: pass (20 unchanged)");
  for (const auto& [row, small, large] : {std::tuple{turnaround_row, 1.008, 1.012},
                                          {"launch/chain/graph", 1.008, 1.012},
                                          {"launch/chain/stream", 1.08, 1.15},
                                          {"launch/call", 1.08, 1.15}}) {
    EXPECT_EQ(verdict_on(row, small), unchanged) << row;
    EXPECT_EQ(verdict_on(row, large), regressed) << row;
    EXPECT_EQ(verdict_on(row, 1 / large), improved) << row;
  }
  EXPECT_EQ(verdict_on("scheduler/concurrency/kernels/streams:192", 0.5), regressed);
  EXPECT_EQ(verdict_on("scheduler/concurrency/kernels/streams:192", 0), missing);
}

TEST(Compare, RunsThatMeasureDifferentThingsAreUndecidedEvenWhereTheyAgree) {
  for (const auto& [edit, reason] : std::vector<std::pair<Edit, std::string>>{
           {[](auto& run) { run.environment.gpu.mps = true; }, "MPS"},
           {[](auto& run) { run.environment.gpu.probe_code = "other"; }, "probe code"},
           {[](auto& run) { run.environment.gpu.toolkit_version = "14.0"; }, "toolkit"},
           {[](auto& run) { run.environment.gpu.jit = true; }, "JIT"},
           {[](auto& run) { run.environment.gpu.name = "Other"; }, "different models"},
           {[](auto& run) { row_in(run, turnaround_row).revision = 2; }, "revision"},
           {[](auto& run) { row_in(run, turnaround_row).sweeps = {{"grid_size", {1, 2, 3}}}; }, "sweeps"},
           {[](auto& run) {
              for (auto& process : row_in(run, turnaround_row).processes) process.sm_clock_mhz = 1900;
            },
            "clocks"}}) {
    for (const double factor : {1.0, 1.5}) {
      const auto check = checked(recorded_run(), upgraded(turnaround_row, factor, edit));
      EXPECT_EQ(check.status(), ExitStatus::undecided) << reason;
      EXPECT_THAT(judgement_on(check, turnaround_row).reason, HasSubstr(reason));
      EXPECT_FALSE(judgement_on(check, turnaround_row).wants_processes);
    }
  }
}

TEST(Compare, ARevisionTouchesOnlyItsOwnRow) {
  EXPECT_EQ(verdict_on("launch/call", 1.5, [](auto& run) { row_in(run, turnaround_row).revision = 2; }),
            regressed);
}

TEST(Compare, AnotherHostExplainsOnlyWhatDependsOnIt) {
  for (const auto& edit : std::vector<Edit>{[](auto& run) { run.environment.host.name = "other"; },
                                            [](auto& run) { run.environment.host.cpu = "other"; },
                                            [](auto& run) { run.environment.gpu.uuid = "GPU-other"; }}) {
    EXPECT_EQ(verdict_on("launch/call", 1.5, edit), undecided);
    EXPECT_EQ(verdict_on("launch/chain/stream", 1.5, edit), undecided);
    EXPECT_EQ(verdict_on("launch/call", 1, edit), unchanged);
    EXPECT_EQ(verdict_on(turnaround_row, 1.03, edit), regressed);
  }
}

TEST(Compare, AnotherHostPassesNothingThatTheSameHostWouldNot) {
  int doubted = 0;
  for (const double control : {0.75, 0.92, 1.0, 1.3}) {
    for (const double call : {0.95, 1.0, 1.09}) {
      if (verdict_on("launch/call", call, control_times(control)) == unchanged) continue;
      ++doubted;
      const auto renamed = [control](blocksched::Run& run) {
        control_times(control)(run);
        run.environment.host.name = "other";
      };
      EXPECT_EQ(verdict_on("launch/call", call, renamed), undecided) << control << ' ' << call;
    }
  }
  EXPECT_GE(doubted, 3);
}

TEST(Compare, AnonymityPassesNoRegression) {
  const auto verdict = [](double factor, std::size_t together) {
    std::vector<NamedRun> runs{{"a", recorded_run()}, {"b", scaled(recorded_run(2), turnaround_row, factor)}};
    make_anonymous(std::span(runs).first(together));
    make_anonymous(std::span(runs).subspan(together));
    return judgement_on(checked(runs[0].run, runs[1].run), turnaround_row).verdict;
  };
  EXPECT_EQ(verdict(1.015, 2), regressed);
  EXPECT_EQ(verdict(1.015, 1), undecided);
  EXPECT_EQ(verdict(1.03, 1), regressed);
  EXPECT_EQ(verdict(1.005, 1), unchanged);
}

TEST(Compare, TheHostControlCountsByItsSizeAndDirection) {
  EXPECT_NE(verdict_on("launch/call", 1.14, control_times(1.08)), regressed);
  EXPECT_EQ(verdict_on("launch/call", 2, control_times(1.3)), undecided);
  EXPECT_EQ(verdict_on("launch/chain/stream", 1.5, control_times(1.3)), undecided);
  EXPECT_EQ(verdict_on("launch/call", 1.5, control_times(1.08)), regressed);
  EXPECT_EQ(verdict_on("launch/call", 1.5, control_times(0.7)), undecided);
  EXPECT_EQ(verdict_on("launch/call", 1.5, control_times(0.92)), regressed);
  EXPECT_EQ(verdict_on("launch/call", 1.08, control_times(0.9)), undecided);
  EXPECT_EQ(verdict_on("launch/call", 1, control_times(0.8)), undecided);
  EXPECT_EQ(verdict_on("launch/call", 1.5, [](auto& run) { row_in(run, host_control).processes.clear(); }),
            undecided);
}

/// The launch call follows the control with a slope of a half, and is `factor` times slower besides.
Run on_a_host(double level, double factor, unsigned seed) {
  auto run = recorded_run();
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  for (std::size_t i = 0; i < 20; ++i) {
    const double host = level * std::exp(0.1 * normal(random));
    row_in(run, host_control).processes[i].metrics["time"] = 2000 * host;
    row_in(run, "launch/call").processes[i].metrics["time"] =
        3000 * factor * std::sqrt(host) * std::exp(0.005 * normal(random));
  }
  return run;
}

TEST(Compare, TakesTheHostsDriftOutOfHostRows) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const auto call = [seed](double level, double factor) {
      return judgement_on(checked(on_a_host(1, 1, seed), on_a_host(level, factor, seed + 100)),
                          "launch/call");
    };
    EXPECT_NEAR(call(1.6, 1.3).net.value().relative(), 0.3, 0.02);
    EXPECT_EQ(call(1.6, 1.3).verdict, undecided);
    EXPECT_EQ(call(1.6, 1).verdict, unchanged);
    EXPECT_THAT(call(1.6, 1).reason, HasSubstr("accounts for the change"));
    EXPECT_EQ(call(0.97, 1.2).verdict, regressed);
    EXPECT_EQ(call(0.64, 1.25).verdict, undecided);
  }
}

TEST(Compare, OneWildControlValueHidesNoRegression) {
  EXPECT_EQ(verdict_on("launch/call", 1.2,
                       [](auto& run) { row_in(run, host_control).processes[3].metrics.at("time") *= 5; }),
            regressed);
}

TEST(Compare, SlowProcessesAreNoPassForHavingASlowControl) {
  EXPECT_EQ(verdict_on("launch/call", 1,
                       [](auto& run) {
                         for (std::size_t i = 0; i < 4; ++i) {
                           row_in(run, host_control).processes[i].metrics.at("time") *= 2;
                           row_in(run, "launch/call").processes[i].metrics.at("time") *= 6;
                         }
                       }),
            undecided);
}

TEST(Compare, BlamesTheDriverOnlyWhereNothingElseDiffers) {
  const auto blame = [](const Edit& edit) {
    return blame_sentence(checked(recorded_run(), upgraded("launch/call", 2, edit)).comparisons.at(0));
  };
  const Edit profiled = [](auto& run) { run.environment.gpu.attached_tools = {"CUPTI"}; };
  const Edit same_driver = [&](auto& run) {
    profiled(run);
    run.environment.gpu.driver_version = recorded_run().environment.gpu.driver_version;
  };
  EXPECT_THAT(blame([](auto&) {}), HasSubstr("nothing else that was recorded"));
  EXPECT_THAT(blame([](auto& run) { run.environment.host.os_kernel = "7"; }),
              HasSubstr("need not be its doing"));
  EXPECT_THAT(blame([](auto& run) {
                run.environment.gpu.throttle_reasons = std::vector<std::string>{"hw_slowdown"};
              }),
              HasSubstr("hw_slowdown"));
  EXPECT_THAT(blame([](auto& run) { run.environment.gpu.driver_version.reset(); }), HasSubstr("unknown"));
  EXPECT_THAT(blame(same_driver), testing::AllOf(HasSubstr("did not change"), HasSubstr("CUPTI")));
  EXPECT_EQ(verdict_on("launch/call", 2, same_driver), regressed);
  EXPECT_EQ(verdict_on("launch/call", 2, profiled), undecided);
}

TEST(Compare, TheMakersNameIsNoOtherModel) {
  EXPECT_EQ(verdict_on(turnaround_row, 1.02, [](auto& run) { run.environment.gpu.name.erase(0, 7); }),
            regressed);
}

TEST(Compare, NoHoleOnEitherSideIsAPass) {
  const auto all_are = [](Status status) {
    return [status](Result& row) {
      for (auto& process : row.processes) process.status = status;
    };
  };
  for (const auto& spoil : std::vector<std::function<void(Result&)>>{
           all_are(Status::failed), all_are(Status::disturbed), all_are(Status::not_run),
           [](Result& row) { row.processes.resize(19); },
           [](Result& row) { row.processes[3].status = Status::not_run; },
           [](Result& row) { row.processes[3].metrics.erase("gap_mean"); }}) {
    auto spoilt = recorded_run();
    spoil(row_in(spoilt, turnaround_row));
    EXPECT_EQ(checked(recorded_run(), spoilt).status(), ExitStatus::not_measured);
    EXPECT_EQ(checked(spoilt, recorded_run()).status(), ExitStatus::not_measured);
    EXPECT_EQ(checked(recorded_run(), scaled(spoilt, "launch/call", 2)).status(), ExitStatus::regression);
  }
  auto lacking = recorded_run();
  all_are(Status::unsupported)(row_in(lacking, turnaround_row));
  EXPECT_EQ(checked(recorded_run(), lacking).status(), ExitStatus::not_measured);
  EXPECT_EQ(checked(lacking, lacking).status(), ExitStatus::fine);
  auto partial = recorded_run();
  partial.partial = true;
  EXPECT_EQ(checked(recorded_run(), partial).status(), ExitStatus::not_measured);
  partial = {partial.environment, 5, 1, false, 0, {}};
  EXPECT_EQ(checked(recorded_run(), partial).status(), ExitStatus::not_measured);
  EXPECT_EQ(checked(partial, partial).status(), ExitStatus::undecided);
}

TEST(Compare, ManyDisturbedProcessesWithholdThePass) {
  const auto disturb = [](std::size_t count) {
    return [count](auto& run) {
      for (std::size_t i = 0; i < count; ++i) {
        row_in(run, turnaround_row).processes[i].status = Status::disturbed;
      }
    };
  };
  EXPECT_EQ(verdict_on(turnaround_row, 1, disturb(2)), unchanged);
  EXPECT_EQ(verdict_on(turnaround_row, 1, disturb(9)), undecided);
}

TEST(Compare, OneProcessSupportsNoVerdict) {
  const auto one = part_of(scaled(recorded_run(), turnaround_row, 2), 0, 1);
  for (const auto& check : {checked(recorded_run(), one), checked(one, recorded_run()), checked(one, one)}) {
    EXPECT_EQ(check.status(), ExitStatus::undecided);
    EXPECT_THAT(judgement_on(check, turnaround_row).remedy, HasSubstr("--processes="));
  }
}

TEST(Compare, ARunWithNoJudgedRowIsJudgedOnAll) {
  auto run = recorded_run();
  row_in(run, turnaround_row).judged = false;
  EXPECT_EQ(checked(run, scaled(run, turnaround_row, 2)).status(), ExitStatus::fine);
  for (auto& result : run.results) result.judged = false;
  EXPECT_EQ(checked(run, scaled(run, turnaround_row, 2)).status(), ExitStatus::regression);
}

TEST(Compare, ChainsThatDifferBetweenTwoMachinesAreNoRegression) {
  for (const auto& [row, factor] :
       {std::pair{"launch/chain/graph", 1.06}, {"launch/chain/graph_pdl", 1.26}}) {
    const auto slower = scaled(recorded_run(), row, factor);
    EXPECT_EQ(judgement_on(checked(recorded_run(), slower), row).verdict, regressed);
    EXPECT_EQ(judgement_on(checked(recorded_run(), as_gpu(slower, 1)), row).verdict, undecided);
  }
}

TEST(Compare, TwoProcessesThatAgreeByChanceAreNoRegression) {
  // From two runs of an unchanged H100.
  const auto with_chain = [](double first, double second) {
    auto run = part_of(recorded_run(), 0, 2);
    auto& processes = row_in(run, "launch/chain/stream").processes;
    processes[0].metrics["time"] = first;
    processes[1].metrics["time"] = second;
    return run;
  };
  const auto base = with_chain(1692.4, 1683.5);
  EXPECT_EQ(judgement_on(checked(base, with_chain(1862.6, 1855.1)), "launch/chain/stream").verdict,
            undecided);
  EXPECT_EQ(judgement_on(checked(base, with_chain(2862.6, 2855.1)), "launch/chain/stream").verdict,
            regressed);
}

TEST(Compare, SeparateMachinesOfOneModelShowNoRegression) {
  for (const std::string model : {"h100", "h200"}) {
    for (const auto& other : recorded_runs(model + "_b")) {
      for (const auto& run : recorded_runs(model + "_a")) {
        const auto forth = checked(run, other);
        EXPECT_TRUE(forth.comparisons.at(0).circumstances.other_card &&
                    !forth.comparisons[0].circumstances.other_model);
        EXPECT_EQ(judgement_on(forth, turnaround_row).verdict, unchanged);
        EXPECT_NE(forth.status(), ExitStatus::regression);
        EXPECT_NE(checked(other, run).status(), ExitStatus::regression);
      }
    }
  }
}

}  // namespace
}  // namespace blocksched::test
