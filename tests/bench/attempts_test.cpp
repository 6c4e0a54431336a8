#include "bench/harness/attempts.h"

#include <cmath>

#include "tests/support/scripted_instrument.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

class Attempt : public testing::Test {
 public:
  ProcessResult measure() { return attempts.measure(experiment, {}).result; }

  ScriptedInstrument instrument;
  Attempts attempts{instrument};
  int measurements = 0;
  double value = 1;
  Experiment experiment{
      .name = "", .question = "", .metrics = {}, .measure = [this](Instrument&, const Case&) {
        ++measurements;
        return Measurement{[this](const Conditions&) { return process_with(value); }};
      }};
};

TEST_F(Attempt, WarmsAColdGpuUntilItsClockIsSteady) {
  instrument.script = [](int watch) { return watch_at(std::min(1980, 345 + 200 * watch)); };
  const auto result = measure();
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_EQ(result.sm_clock_mhz, 1980);
  EXPECT_EQ(measurements, 1);
}

TEST_F(Attempt, MeasuresAgainAfterTheClockStepped) {
  instrument.script = [this](int) { return watch_at(measurements == 0 ? 1980 : 1965); };
  const auto result = measure();
  EXPECT_EQ(result.status, Status::ok);
  EXPECT_EQ(result.sm_clock_mhz, 1965);
  EXPECT_EQ(result.attempts, 2);
}

TEST_F(Attempt, GivesUpOnAClockThatMovesInEveryMeasurement) {
  instrument.script = [this](int) { return watch_at(1980 - 15 * measurements); };
  const auto result = measure();
  EXPECT_EQ(result.status, Status::disturbed);
  EXPECT_TRUE(warns(result.warnings, WarningKind::unsteady_clock));
  EXPECT_TRUE(result.metrics.empty());
  EXPECT_EQ(measurements, Attempts::limit);
}

TEST_F(Attempt, GivesUpOnAClockThatNeverSettles) {
  instrument.script = [](int watch) { return watch_at(watch % 2 == 0 ? 1980 : 1700); };
  EXPECT_TRUE(warns(measure().warnings, WarningKind::unsteady_clock));
  EXPECT_EQ(measurements, 0);
}

TEST_F(Attempt, SeesANeighbourThatOnlyALongWatchMeets) {
  instrument.script = [this](int) { return watch_at(1980, instrument.cycles > 5'000'000 ? 4'800'000 : 40); };
  for (int row = 0; row < 3; ++row) {
    const auto result = measure();
    EXPECT_EQ(result.status, Status::disturbed);
    EXPECT_TRUE(warns(result.warnings, WarningKind::shared_gpu));
  }
}

TEST_F(Attempt, SeesANeighbourThatComesDuringARowButTakesNoSlowHostForOne) {
  bool neighbour = false;
  instrument.script = [&](int) {
    const bool shared = neighbour && measurements > 1;
    auto watch = watch_at(1980, shared && instrument.cycles > 5'000'000 ? 4'800'000 : 40);
    watch.host_ns = watch.event_ns + (shared || !neighbour ? 2.4e6 : 40e3);
    return watch;
  };
  EXPECT_EQ(measure().attempts, 1);
  neighbour = true;
  const auto result = measure();
  EXPECT_EQ(result.status, Status::disturbed);
  EXPECT_TRUE(warns(result.warnings, WarningKind::shared_gpu));
}

TEST_F(Attempt, FlagsThrottlingButNotLockedClocks) {
  instrument.reasons = {"application_clocks"};
  EXPECT_TRUE(measure().warnings.empty());
  instrument.reasons = {"power_cap"};
  EXPECT_TRUE(warns(measure().warnings, WarningKind::throttled));
}

TEST_F(Attempt, RecordsAProfilerAndTrustsNothingUnderASanitizer) {
  instrument.gpu.attached_tools = {"CUPTI"};
  EXPECT_TRUE(warns(measure().warnings, WarningKind::tool_attached));
  instrument.gpu.attached_tools = {sanitizer_tool};
  EXPECT_TRUE(measure().metrics.empty());
}

TEST_F(Attempt, RetriesWhatAnExperimentCallsDisturbedButNeverAColdMeasurement) {
  experiment.measure = [this](Instrument&, const Case&) -> Measurement {
    ++measurements;
    throw Disturbed({WarningKind::busy_host, "preempted"});
  };
  EXPECT_TRUE(warns(measure().warnings, WarningKind::busy_host));
  EXPECT_EQ(measurements, Attempts::limit);
  experiment.measure_untouched = [](const std::string&) { return Measurement{}; };
  EXPECT_EQ(measure().attempts, 1);
}

TEST_F(Attempt, NeverReportsNan) {
  value = NAN;
  const auto result = measure();
  EXPECT_EQ(result.status, Status::failed);
  EXPECT_TRUE(result.metrics.empty());
}

}  // namespace
}  // namespace blocksched::test
