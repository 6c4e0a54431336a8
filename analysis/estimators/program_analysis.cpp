#include "analysis/estimators/program_analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "analysis/estimators/program_summary.h"
#include "analysis/estimators/range_table.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

ProgramAnalysis analyze_program(const Program& program, std::span<const GpuCosts> costs) {
  auto diagnosis = std::async(std::launch::async, [&] { return diagnosis_tables(program, costs); });
  auto ranges = std::async(std::launch::async, [&] { return range_table(program); });
  ProgramAnalysis analysis{&program, summary_tables(program), {}};
  auto& tables = analysis.tables;
  std::ranges::move(diagnosis.get(), std::inserter(tables, tables.begin() + 1));
  tables.insert(tables.end() - 1, ranges.get());
  tables.insert(tables.end() - 1, series_table(program));
  for (const auto& [device, gpu] : program.gpus) {
    if (program.work_on(device).empty()) continue;
    ++analysis.used_gpus;
    if (const auto* const known = costs_for(gpu, costs)) {
      analysis.by_other_card = analysis.by_other_card || known->gpu.card != gpu.card;
      analysis.run_caveats.insert(known->caveats.begin(), known->caveats.end());
    } else {
      analysis.undiagnosed.push_back(fmt::format("{} with {} SMs", gpu.name, gpu.sm_count));
    }
  }
  return analysis;
}

}  // namespace

JobAnalysis analyze_programs(std::span<const Program> programs, std::span<const GpuCosts> costs) {
  JobAnalysis job{.programs = {}, .diagnosed = !costs.empty()};
  std::map<std::tuple<std::string, std::int64_t, std::uint64_t>, std::string> seen;
  for (const auto& program : programs) {
    const auto [earlier, fresh] =
        seen.try_emplace({program.host, program.pid, program.life.begin}, program.file);
    if (!fresh) throw BadInput(fmt::format("{} and {} are the same trace", earlier->second, program.file));
    job.programs.push_back(analyze_program(program, costs));
  }
  std::vector<const std::vector<ProgramTable>*> all;
  all.reserve(programs.size());
  for (const auto& one : job.programs) all.push_back(&one.tables);
  if (all.size() > 1) job.means = over_ranks(all);
  return job;
}

}  // namespace blocksched
