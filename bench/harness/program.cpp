#include "bench/harness/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "analysis/estimators/summarize.h"
#include "analysis/formats/check_export.h"
#include "analysis/formats/files.h"
#include "analysis/formats/run_export.h"
#include "analysis/formats/run_file.h"
#include "bench/harness/baseline.h"
#include "bench/harness/host.h"
#include "bench/harness/outputs.h"

namespace blocksched {
namespace {

constexpr const char* program_name = "blocksched_bench";

std::string in_format(std::span<const NamedRun> runs, const Output& output) {
  if (output.format != "json") return runs_in(output, runs);
  std::string lines;
  for (const auto& named : runs) lines += run_file_text(named.run);
  return lines;
}

std::ptrdiff_t rows_with(const Run& run, Status status) {
  return std::ranges::count(run.results, status,
                            [](const Result& result) { return summarize(result).status; });
}

/// Or the run could not be read back: a row takes up to 9 kB a process.
void check_size(const Campaign& campaign) {
  constexpr std::size_t max_measurements = 25'000;
  const auto rows = campaign.job.cases.size();
  if (rows > max_rows || rows * static_cast<std::size_t>(campaign.processes) > max_measurements) {
    throw BadInput(
        fmt::format("{} benchmarks in {} processes are past the limit of {} benchmarks, or {} for all "
                    "processes together; split the run by --benchmark_filter or --axis",
                    rows, campaign.processes, max_rows, max_measurements));
  }
}

class Parent {
 public:
  Parent(Options options, std::chrono::milliseconds row_deadline)
      : options_(std::move(options)), row_deadline_(row_deadline) {
    if (options_.baseline.empty()) {
      cases_ = select_cases(experiments(), options_.filter.value_or(default_filter), options_.axes);
    } else {
      baseline_.emplace(options_);
    }
  }

  ExitStatus list() const {
    std::string names;
    for (const auto& benchmark : campaign_for("").job.cases) names += benchmark.name + '\n';
    write_output({}, names);
    return ExitStatus::fine;
  }

  ExitStatus run() {
    check_distinct(options_, rank_, 1);
    std::vector<Outputs> outputs;
    if (!names_gpu(options_)) outputs.emplace_back(options_, rank_, "");
    const Turn turn(rank_);
    DeviceChoice choice{{}, std::vector<std::string>{}};
    attempt("", [&] { choice = choose_devices(); });
    if (status_ == ExitStatus::bad_input) return status_;
    const auto& devices = choice.chosen;
    check_distinct(options_, rank_, devices.size());
    while (outputs.size() < devices.size()) outputs.emplace_back(options_, rank_, devices[outputs.size()]);

    for (std::size_t i = 0; i < devices.size() && !interrupted_; ++i) {
      attempt(devices.size() > 1 ? devices[i] + ": " : "", [&] { measure(devices[i], outputs[i]); });
    }
    if (baseline_) {
      const auto check = baseline_->check(runs_, choice);
      status_ = graver(status_, check.status());
      write_output({}, check_in(options_.output, check));
    } else if (!runs_.empty()) {
      write_output({}, in_format(runs_, options_.output));
    }
    return status_;
  }

 private:
  [[nodiscard]] DeviceChoice choose_devices() const {
    if (options_.device != all_devices && (options_.device || (!baseline_ && !rank_.shares_node))) {
      const auto device = options_.device.value_or("0");
      return {baseline_ || names_gpu(options_) ? find_gpus(device, row_deadline_) : std::vector{device}};
    }
    const auto all = find_gpus(all_devices, row_deadline_);
    DeviceChoice choice{rank_.share_of(all), all};
    // A launcher that gives each rank a GPU hides the others from it.
    if (rank_.shares_node && std::getenv("CUDA_VISIBLE_DEVICES") != nullptr && all.size() == 1) {
      choice.on_node.reset();
    }
    if (options_.device == all_devices || (baseline_ && baseline_->is_folder())) return choice;
    const auto own = std::ranges::find_if(
        all, [this](const std::string& uuid) { return baseline_ && baseline_->holds(uuid); });
    choice.chosen = {own == all.end() ? choice.chosen.front() : *own};
    return choice;
  }

  [[nodiscard]] Campaign campaign_for(const std::string& device) const {
    Campaign campaign{.job = {.device = device, .interleave = options_.interleave, .cases = cases_},
                      .processes = default_processes,
                      .row_deadline = row_deadline_,
                      .time_limit = std::chrono::seconds(options_.time_limit_s)};
    if (baseline_) baseline_->plan(device, campaign);
    campaign.processes = options_.processes.value_or(campaign.processes);
    campaign.job.repetitions = options_.repetitions.value_or(campaign.job.repetitions);
    return campaign;
  }

  /// One GPU's trouble, or a full disk, must not lose the other results.
  void attempt(const std::string& about, const std::function<void()>& work) {
    const auto status = exit_status_of(
        program_name,
        [&] {
          work();
          return ExitStatus::fine;
        },
        about);
    status_ = graver(status_, static_cast<ExitStatus>(status));
  }

  void measure(const std::string& device, const Outputs& outputs) {
    auto campaign = campaign_for(device);
    check_size(campaign);
    campaign.job.trace_folder = outputs.traces;
    campaign.environment = {date_now(), BLOCKSCHED_VERSION, {}, describe_host(), options_.context};
    auto [run, stopped_by, interrupted] = run_campaign(campaign);
    interrupted_ = interrupted;

    const auto rows = std::ssize(run.results);
    const auto measured = rows_with(run, Status::ok);
    const auto unmeasured = rows - measured - rows_with(run, Status::unsupported);
    if (std::ranges::any_of(run.results, [](const Result& result) { return !result.processes.empty(); })) {
      const bool whole = !run.partial && unmeasured == 0 && measured > 0;
      const auto name = outputs.run.empty() ? run.environment.gpu.uuid : outputs.run;
      const auto& named = runs_.emplace_back(NamedRun{name, std::move(run)});
      if (!outputs.run.empty()) {
        attempt("", [&] { save_run(outputs.run, in_format({&named, 1}, {options_.out_format}), whole); });
      }
    }
    if (stopped_by) stopped_by->raise();
    if (unmeasured > 0) {
      throw CannotMeasure(fmt::format("{} of {} benchmarks could not be measured", unmeasured, rows));
    }
  }

  Options options_;
  std::chrono::milliseconds row_deadline_;
  Rank rank_ = own_rank();
  std::vector<Case> cases_;
  std::optional<Baseline> baseline_;
  std::vector<NamedRun> runs_;
  ExitStatus status_ = ExitStatus::fine;
  bool interrupted_ = false;
};

}  // namespace

int run_program(int argc, const char* const* argv, const Devices& devices,
                std::chrono::milliseconds row_deadline) {
  return exit_status_of(program_name, [&] {
    if (argc == 2 && argv[1] == child_flag) return run_child(devices);
    const auto options = parse_options(argc, argv);
    if (!options) return ExitStatus::fine;
    Parent parent(*options, row_deadline);
    return options->list ? parent.list() : parent.run();
  });
}

}  // namespace blocksched
