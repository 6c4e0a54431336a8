#include "analysis/formats/program_flaws.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/estimators/program_order.h"
#include "analysis/estimators/program_summary.h"
#include "analysis/formats/document.h"
#include "analysis/formats/notes.h"

namespace blocksched {
namespace {

constexpr std::size_t most_flaws = 12;

void add_counter_flaws(std::vector<std::string>& flaws, const Program& program) {
  if (program.overflows > 0) {
    flaws.push_back(
        fmt::format("The counters' buffer overflowed {}, and lost its samples; raise --interval_us or "
                    "--counter_memory_mib.",
                    counted(program.overflows, "time")));
  }
  std::set<std::uint32_t> devices;
  for (const auto& series : program.series) {
    if (!series.counter || !devices.insert(series.device).second) continue;
    const auto gpu = program.gpu_label(series.device);
    if (series.samples.empty()) {
      flaws.push_back(fmt::format(
          "The {} has no counter samples; they start with the launch after --counters_after.", gpu));
      continue;
    }
    const auto seen = sampled_periods(series);
    const auto missed = std::ranges::count_if(program.work_on(series.device), [&](const WorkRecord& work) {
      if (work.kind != WorkKind::kernel) return false;
      const auto period = std::ranges::lower_bound(seen, work.end, {}, &Period::end);
      return period == seen.end() || period->begin > work.begin;
    });
    if (missed > 0) {
      flaws.push_back(fmt::format(
          "The {}'s counters ran in {} and missed all or part of {}, so their totals are not "
          "the program's. Short intervals come in bursts.",
          gpu, counted(seen.size(), "period"), counted(static_cast<std::size_t>(missed), "kernel")));
    }
  }
}

void add_rank_flaws(std::vector<std::string>& flaws, const JobAnalysis& job) {
  std::set<int> sizes;
  std::set<int> ranks;
  std::set<std::uint32_t> recordings;
  for (const auto& one : job.programs) {
    sizes.insert(one.program->ranks);
    ranks.insert(one.program->rank);
    recordings.insert(one.program->recording);
  }
  const int size = *sizes.rbegin();
  if (size == 1 && recordings.size() > 1) {
    flaws.push_back(fmt::format("These traces are from {} separate recordings.", recordings.size()));
  }
  if (job.programs.size() == 1 || size == 1) return;
  if (sizes.size() > 1 || ranks.size() < job.programs.size()) {
    flaws.emplace_back(
        "These are not one process for each rank of one job: ranks repeat, or the jobs' sizes differ.");
  } else if (std::ssize(ranks) < size) {
    flaws.push_back(fmt::format("Only {} of the job's {} ranks are here.", ranks.size(), size));
  }
}

}  // namespace

std::vector<std::string> losses_in(const trace::StatusRecord& status, bool exited) {
  std::vector<std::string> losses;
  if ((status.flags & trace::StatusRecord::not_started) != 0) {
    losses.emplace_back(
        "CUPTI did not start, so no call or kernel is recorded. Run without any other profiler or "
        "debugger, with a driver as new as the toolkit.");
  }
  if ((status.flags & trace::StatusRecord::taken_over) != 0) {
    losses.emplace_back(
        "Another profiler in the program, such as torch.profiler, took over CUPTI, so the records "
        "stop there. Turn it off.");
  }
  if (status.dropped > 0) {
    losses.push_back(
        fmt::format("{} dropped, so the figures are too low. They came faster than they could be "
                    "written; use a faster disk.",
                    counted(status.dropped, "record")));
  }
  if (status.dropped_ranges > 0) {
    losses.push_back(fmt::format("{} dropped: before CUDA starts, only half a million are kept.",
                                 counted(status.dropped_ranges, "NVTX range")));
  }
  if (!exited) {
    losses.emplace_back(
        "The process did not run its exit handlers (a signal, _exit, or it outlived the command), "
        "so its last records are missing.");
  }
  return losses;
}

std::vector<std::string> flaws_in(const Program& program) {
  auto flaws = losses_in(program.status, program.exited || program.cut_off);
  if (program.cut_off) flaws.emplace_back("The file is cut off; its whole records are used.");
  for (const auto& problem : program.problems) flaws.push_back(problem + '.');
  const auto add = [&flaws](std::uint64_t count, const char* noun, const std::string& rest) {
    if (count > 0) flaws.push_back(counted(count, noun) + rest);
  };
  add(static_cast<std::uint64_t>(std::ranges::count_if(program.work, std::not_fn(is_timed))), "GPU operation",
      " without a time, since the program ended or the GPU faulted first: counted all the same.");
  add(program.range_flaws.open, "NVTX range", " never closed: taken to last until the end.");
  add(program.range_flaws.unopened, "NVTX call", " closed a range that was not open.");
  add(program.range_flaws.too_deep, "NVTX range", fmt::format(" below {} levels: left out.", deepest_range));
  add_counter_flaws(flaws, program);
  return flaws;
}

std::vector<std::string> flaws_in(const ProgramAnalysis& analysis, bool diagnosed) {
  const auto& program = *analysis.program;
  auto flaws = flaws_in(program);
  if (!diagnosed) return flaws;
  for (const auto& gpu : analysis.undiagnosed) {
    flaws.push_back(fmt::format("No run is of the {}, so it has no diagnosis.", gpu));
  }
  for (const auto& caveat : analysis.run_caveats) flaws.push_back("About the run: " + caveat);
  if (analysis.by_other_card) {
    flaws.emplace_back(
        "The run is of another card of this model. Gaps between kernels differ between machines by tenths of "
        "a µs each, and the saving for graphs with them.");
  }
  if (!program.cost && !program.work.empty()) {
    flaws.emplace_back(
        "What recording cost was not measured (under 100 launches, --skip_cost, SIGTERM, or the GPU was not "
        "free), so the waits include it and no saving is given for graphs.");
  }
  return flaws;
}

std::vector<std::string> flaws_in(const JobAnalysis& job) {
  std::vector<std::string> flaws;
  add_rank_flaws(flaws, job);
  Notes notes;
  for (const auto& one : job.programs) {
    for (const auto& flaw : flaws_in(one, job.diagnosed)) notes.add(one.program->file, flaw);
  }
  for (const auto& [flaw, files] : notes.all()) {
    flaws.push_back(job.programs.size() == 1 ? flaw : fmt::format("{}: {}", some_of(files, {}), flaw));
  }
  if (flaws.size() > most_flaws) {
    const auto more = flaws.size() - most_flaws;
    flaws.resize(most_flaws);
    flaws.push_back(fmt::format("And {} more, which --json lists.", more));
  }
  return flaws;
}

}  // namespace blocksched
