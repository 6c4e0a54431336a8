#include "bench/harness/child.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <thread>

#include "analysis/formats/files.h"
#include "analysis/formats/trace_file.h"
#include "bench/harness/adapter.h"
#include "bench/harness/attempts.h"
#include "bench/harness/protocol.h"

namespace blocksched {
namespace {

void send(const Report& report) {
  if (dprintf(report_descriptor, "%s", encode(report).c_str()) < 0) _exit(1);
}

void save_trace(const Job& job, const Case& benchmark, const Outcome& outcome, const std::string& gpu) {
  Trace trace = *outcome.trace;
  trace.benchmark = benchmark.name;
  trace.gpu = gpu;
  trace.sm_clock_mhz = outcome.result.sm_clock_mhz;
  if (trace.launch && outcome.result.status != Status::ok) trace.launch->flags |= LaunchRecord::disturbed;
  if (trace.launch &&
      std::ranges::count(outcome.result.warnings, WarningKind::loose_probe, &Warning::kind) > 0) {
    trace.launch->flags |= LaunchRecord::loose_probe;
  }
  auto name = benchmark.name;
  std::ranges::replace(name, '/', '.');
  std::ranges::replace(name, ':', '-');
  replace_file(std::filesystem::path(job.trace_folder) / (name + ".trace"),
               [&trace](std::ostream& out) { write_trace(trace, out); });
}

/// The driver may start meanwhile, but two contexts must never be on the GPU together.
void await_leaving_process(const Job& job, const Devices& devices) {
  using namespace std::chrono_literals;
  if (job.leaving_pid == 0) return;
  if (!experiment_named(job.cases.at(0).experiment).measure_untouched) devices.uuids(job.device);
  // The parent gives up on a process that is stuck in the driver before this does.
  const auto deadline = std::chrono::steady_clock::now() + 25s;
  while (kill(job.leaving_pid, 0) == 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(500us);
  }
}

/// An experiment that needs CUDA untouched measures now. Its repetitions and checks then share that one
/// measurement.
void measure_before_opening(const Job& job) {
  auto& experiment = experiment_named(job.cases.at(0).experiment);
  if (!experiment.measure_untouched) return;
  experiment.measure = [measurement = experiment.measure_untouched(job.device)](Instrument&, const Case&) {
    return measurement;
  };
}

void measure_cases(const Job& job, Instrument& instrument) {
  Attempts attempts(instrument);
  std::vector<bool> traced(job.cases.size(), job.trace_folder.empty());
  run_under_google_benchmark(job, [&](std::size_t index) {
    const auto& benchmark = job.cases[index];
    send(Started{index});
    Outcome outcome;
    try {
      outcome = attempts.measure(experiment_named(benchmark.experiment), benchmark);
    } catch (const std::exception& error) {
      // A CUDA error may have spoilt the context for good, so the other rows get a new process.
      send(Finished{{.status = Status::failed, .reason = error.what()}});
      _exit(1);
    }
    send(Finished{outcome.result});
    if (traced[index] || !outcome.trace) return;
    traced[index] = true;
    try {
      save_trace(job, benchmark, outcome, instrument.environment().name);
    } catch (const std::exception& error) {
      send(Fatal{error.what(), true});
      _exit(1);
    }
  });
}

}  // namespace

ExitStatus run_child(const Devices& devices) {
  std::ostringstream input;
  input << std::cin.rdbuf();
  const auto job = decode_job(input.str());
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != job.parent_pid) return ExitStatus::not_measured;

  prctl(PR_SET_NAME, program_invocation_short_name);

  std::unique_ptr<Instrument> instrument;
  try {
    if (job.cases.empty()) {
      send(Found{devices.uuids(job.device)});
      return ExitStatus::fine;
    }
    await_leaving_process(job, devices);
    measure_before_opening(job);
    instrument = devices.open(job.device);
  } catch (const std::exception& error) {
    send(Fatal{error.what(), dynamic_cast<const BadInput*>(&error) != nullptr});
    return ExitStatus::not_measured;
  }
  const auto ready = [&instrument] { send(Ready{instrument->environment()}); };
  if (job.companion) {
    experiment_named(job.cases.at(0).experiment).companion(*instrument, ready);
  } else {
    ready();
    measure_cases(job, *instrument);
    close(report_descriptor);  // The next process may start while this one takes its context down.
  }
  return ExitStatus::fine;
}

}  // namespace blocksched
