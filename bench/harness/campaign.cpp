#include "bench/harness/campaign.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "analysis/estimators/summarize.h"
#include "analysis/model/error.h"
#include "bench/harness/child_process.h"

namespace blocksched {
namespace {

using Clock = std::chrono::steady_clock;

// Beyond these, the baseline's own spread decides.
constexpr int max_doublings = 3;

Result empty_result(const Case& benchmark) {
  const auto& experiment = experiment_named(benchmark.experiment);
  Result result{.name = benchmark.name,
                .experiment = experiment.name,
                .question = experiment.question,
                .revision = experiment.revision,
                .judged = benchmark.judged,
                .axes = benchmark.axes,
                .metrics = experiment.metrics};
  for (auto& metric : result.metrics) {
    if (metric.noise == Noise::launch) metric.noise = benchmark.noise.value_or(metric.noise);
  }
  for (const auto& [name, values] : benchmark.sweeps) result.sweeps.push_back({name, values});
  return result;
}

/// Those of the pending cases that can share one process, in the order of their wear.
std::vector<std::size_t> next_batch(const std::vector<Case>& cases, std::vector<std::size_t> pending,
                                    bool interleave) {
  std::ranges::sort(pending, {}, [&cases](std::size_t i) { return std::pair(cases[i].wear, i); });
  std::vector<std::size_t> batch;
  for (const auto i : pending) {
    const auto& benchmark = cases[i];
    if (!benchmark.environment.empty() || experiment_named(benchmark.experiment).measure_untouched) continue;
    if (interleave && !batch.empty() && benchmark.wear != cases[batch.back()].wear) break;
    batch.push_back(i);
    if (benchmark.wear == Wear::device_runtime) break;
  }
  if (batch.empty() && !pending.empty()) batch.push_back(pending.front());
  return batch;
}

/// No further measurement can change such a row.
bool is_final(const ProcessResult& result) {
  return result.status == Status::failed || result.status == Status::unsupported;
}

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K{}", text);
}

class Runner {
 public:
  explicit Runner(const Campaign& campaign) : campaign_(&campaign), goal_(campaign.processes) {
    run().environment = campaign.environment;
    run().processes = campaign.processes;
    run().repetitions = campaign.job.repetitions;
    for (const auto& benchmark : campaign.job.cases) run().results.push_back(empty_result(benchmark));
  }

  CampaignResult finish() && {
    try {
      while (process_ < goal_) run_process();
      if (campaign_->undecided) add_processes();
    } catch (const std::exception& error) {
      outcome_.stopped_by = {error.what()};
    }
    await_last_child();
    if (interrupts_.pending()) note_interrupt();
    show_progress("");
    wanted_.reset();
    run().partial = plan(campaign_->processes - 1);
    run().wall_time_s = std::chrono::duration<double>(Clock::now() - start_).count();
    return std::move(outcome_);
  }

 private:
  struct Row {
    Result* result;
    std::vector<ProcessResult> repetitions{};
    bool done = false;
  };

  Run& run() { return outcome_.run; }

  void run_process() {
    const auto start = Clock::now();
    while (!outcome_.stopped_by && plan(process_)) run_child(process_);
    ++process_;
    last_process_ = Clock::now() - start;
  }

  /// Even a process three times as slow as the last would end within the limit.
  [[nodiscard]] bool has_time() const {
    return !outcome_.stopped_by && Clock::now() - start_ + 3 * last_process_ < campaign_->time_limit;
  }

  void add_processes() {
    for (int round = 0; round < max_doublings && has_time(); ++round) {
      if (wanted_.emplace(campaign_->undecided(run())).empty()) return;
      for (goal_ *= 2; process_ < goal_ && has_time();) run_process();
    }
  }

  /// Makes a job of rows that still lack this process's result, and says whether there are any.
  bool plan(int process) {
    const auto& cases = campaign_->job.cases;
    std::vector<std::size_t> pending;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const auto& done = run().results[i].processes;
      if (wanted_ && (!wanted_->contains(cases[i].name) || std::ssize(done) < process)) continue;
      if (std::ssize(done) <= process && std::ranges::none_of(done, is_final)) pending.push_back(i);
    }
    job_ = campaign_->job;
    job_.cases.clear();
    if (process > 0) job_.trace_folder.clear();
    rows_.clear();
    for (const auto i : next_batch(cases, pending, job_.interleave)) {
      job_.cases.push_back(cases[i]);
      rows_.push_back({&run().results[i]});
    }
    return !rows_.empty();
  }

  void record(Row& row, ProcessResult result) const {
    if (row.done) return;
    row.done = is_final(row.repetitions.emplace_back(std::move(result))) ||
               std::ssize(row.repetitions) == job_.repetitions;
    if (row.done) row.result->processes.push_back(merge_repetitions(row.repetitions));
  }

  void note_interrupt() {
    outcome_.stopped_by = {"interrupted"};
    outcome_.interrupted = true;
  }

  void await_last_child() {
    if (const auto child = std::move(last_child_)) child->stop(Silence::ended);
  }

  void run_child(int process) {
    // CUDA starts far faster while another process still holds the driver open.
    job_.leaving_pid = last_child_ ? last_child_->pid() : 0;
    auto started = std::make_unique<ChildProcess>(job_, &interrupts_);
    await_last_child();
    auto& child = *started;
    Row* current = nullptr;
    auto event = child.next(campaign_->row_deadline);
    for (; std::holds_alternative<Report>(event); event = child.next(campaign_->row_deadline)) {
      auto& report = std::get<Report>(event);
      if (auto* ready = std::get_if<Ready>(&report)) {
        // The run records the user's variables, not one benchmark's.
        for (const auto& variable : job_.cases.front().environment) {
          ready->gpu.cuda_variables.erase(variable.first);
        }
        if (run().environment.gpu.uuid.empty()) run().environment.gpu = std::move(ready->gpu);
      } else if (const auto* row = std::get_if<Started>(&report)) {
        current = &rows_.at(row->index);
        show_progress(fmt::format("process {}/{}: {}", process + 1, goal_, current->result->name));
      } else if (auto* finished = std::get_if<Finished>(&report)) {
        if (current != nullptr) record(*std::exchange(current, nullptr), std::move(finished->result));
      } else {
        outcome_.stopped_by = std::get<Fatal>(report);
      }
    }

    const auto silence = std::get<Silence>(event);
    if (silence == Silence::ended && std::ranges::all_of(rows_, &Row::done)) {
      last_child_ = std::move(started);
      return;
    }
    auto ending = "the measuring process " + child.stop(silence);
    if (silence == Silence::timed_out) {
      ending = fmt::format("the measuring process gave no answer within {:g} s",
                           std::chrono::duration<double>(campaign_->row_deadline).count());
    }
    if (silence == Silence::interrupted) {
      note_interrupt();
    } else if (current != nullptr) {
      record(*current, {.status = Status::failed, .reason = ending});
    }
    // A process that settles no row would be followed by another like it for ever.
    if (!outcome_.stopped_by && std::ranges::none_of(rows_, &Row::done)) outcome_.stopped_by = {ending};
  }

  const Campaign* campaign_;
  int goal_;
  int process_ = 0;
  std::optional<std::set<std::string>> wanted_;  ///< Once every row has the processes that were asked for.
  Clock::time_point start_ = Clock::now();
  Clock::duration last_process_{};
  Interrupts interrupts_;
  CampaignResult outcome_;
  Job job_;
  std::vector<Row> rows_;
  std::unique_ptr<ChildProcess> last_child_;  ///< It has reported all, and is on its way out.
};

}  // namespace

CampaignResult run_campaign(const Campaign& campaign) { return Runner(campaign).finish(); }

std::vector<std::string> find_gpus(const std::string& device, std::chrono::milliseconds deadline) {
  ChildProcess child({.device = device});
  const auto event = child.next(deadline);
  const auto* const report = std::get_if<Report>(&event);
  const auto ending = child.stop(report != nullptr ? Silence::ended : std::get<Silence>(event));
  if (report == nullptr) throw CannotMeasure("the process that looks for GPUs " + ending);
  if (const auto* const fatal = std::get_if<Fatal>(report)) fatal->raise();
  return std::get<Found>(*report).uuids;
}

}  // namespace blocksched
