// The harness with experiments that misbehave on purpose, and no GPU.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>

#include "bench/harness/program.h"
#include "tests/support/scripted_instrument.h"

namespace blocksched::test {
namespace {

int times_opened = 0;

Experiment scripted(const std::string& name, int position, const std::function<void(ProcessResult&)>& act) {
  return {.name = name,
          .question = "What happens?",
          .position = position,
          .metrics = {{"period", "cycles", "a constant", Role::headline},
                      {"pid", "", "the process"},
                      {"call", "", "measurements so far in this process"}},
          .measure = [act](Instrument&, const Case& benchmark) {
            static int calls = 0;
            auto result = process_with(benchmark.axis("size").value_or(300));
            result.metrics["pid"] = getpid();
            result.metrics["call"] = ++calls;
            act(result);
            return Measurement{[result](const Conditions&) { return result; },
                               std::make_shared<Trace>(regular_trace(300))};
          }};
}

void register_experiments() {
  auto sized = scripted("fine/first", 1, [](ProcessResult&) { std::cout << "chatter\n"; });
  sized.variants = {{.axes = {{"size", {1, 10}, 1, 100}}}};
  sized.sweeps = {{"grid", {}, 1, 1000}};
  auto needs = scripted("extra/needs", 0, [](ProcessResult& result) {
    const char* const colour = std::getenv("COLOUR");
    result.metrics["period"] = colour == nullptr ? 0 : static_cast<double>(std::strlen(colour));
  });
  needs.variants = {{.name = "variable", .environment = {{"COLOUR", "red"}}},
                    {.name = "spoiler", .wear = Wear::device_runtime},
                    many_streams("streams"),
                    {"nothing"}};
  auto untouched = scripted("extra/needs_untouched", 0, {});
  untouched.measure_untouched = [](const std::string&) {
    return Measurement{[before = times_opened](const Conditions&) { return process_with(before); }};
  };
  const auto hang = [](ProcessResult&) {
    std::ofstream("hanging") << getpid();
    pause();
  };
  for (const auto& experiment : {
           sized,
           needs,
           untouched,
           scripted("extra/crash", 2, [](ProcessResult&) { static_cast<void>(raise(SIGKILL)); }),
           scripted("extra/sticky", 3, [](ProcessResult&) { throw std::runtime_error("illegal address"); }),
           scripted("extra/hang", 4, hang),
           scripted("extra/unsupported", 5, [](ProcessResult&) { throw Unsupported("no such feature"); }),
           scripted("extra/disturbed", 6,
                    [](ProcessResult& result) { result.disturb({WarningKind::shared_gpu, "paused"}); }),
           scripted("fine/last", 7, [](ProcessResult&) {}),
       }) {
    const Registration registration(experiment);
  }
}

std::unique_ptr<Instrument> open(const std::string& device) {
  if (device == "1") throw BadInput("there is no device 1");
  if (device == "2") throw CannotMeasure("no driver");
  if (device == "3") _exit(9);
  if (std::getenv("EXCLUSIVE") != nullptr) {
    // As a context in exclusive mode, and one that is slow to go.
    if (flock(creat("context", 0600), LOCK_EX | LOCK_NB) != 0) throw CannotMeasure("the device is busy");
    static_cast<void>(std::atexit([] { usleep(50'000); }));
  }
  if (std::getenv("STOP_PARENT") != nullptr) kill(getppid(), SIGSTOP);
  if (std::getenv("INTERRUPT_AT_EXIT") != nullptr) {
    static_cast<void>(std::atexit([] {
      usleep(100'000);  // The parent has seen the reports end.
      kill(getppid(), SIGTERM);
    }));
  }
  ++times_opened;
  return std::make_unique<ScriptedInstrument>();
}

}  // namespace
}  // namespace blocksched::test

int main(int argc, char** argv) {
  blocksched::test::register_experiments();
  const bool impatient = std::getenv("SHORT_DEADLINE") != nullptr;
  const auto uuids = [](const std::string&) { return std::vector<std::string>{"GPU-0"}; };
  return blocksched::run_program(argc, argv, {uuids, blocksched::test::open},
                                 std::chrono::seconds(impatient ? 2 : 60));
}
