#include "analysis/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "analysis/compare/circumstances.h"
#include "analysis/report/sections.h"

namespace blocksched {
namespace {

/// Safe as a file's name, in an address, and in LaTeX's \includegraphics.
std::string slug_of(const std::string& name) {
  constexpr std::size_t longest = 80;
  std::string slug;
  for (const char letter : name.substr(0, longest)) {
    const auto c = static_cast<unsigned char>(letter);
    if (std::isalnum(c) != 0) {
      slug += static_cast<char>(std::tolower(c));
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  if (slug.ends_with('-')) slug.pop_back();
  return slug.empty() ? "figure" : slug;
}

void name_files(Report& report) {
  std::set<std::string> taken;
  for (auto& section : report.sections) {
    for (auto& part : section.parts) {
      auto* const figure = std::get_if<Figure>(&part);
      if (figure == nullptr) continue;
      const auto slug = slug_of(figure->name);
      figure->name = slug;
      for (int copy = 2; !taken.insert(figure->name).second; ++copy) {
        figure->name = fmt::format("{}-{}", slug, copy);
      }
    }
  }
}

std::string subtitle_of(Runs runs) {
  if (runs.size() == 1) {
    const auto& run = runs.front().run;
    return fmt::format("{}{}, driver {}, measured {}", run.partial ? "PARTIAL RUN of " : "",
                       model_of(run.environment.gpu), run.environment.gpu.driver_text(),
                       run.environment.date);
  }
  const auto date = [](const NamedRun& one) -> const std::string& { return one.run.environment.date; };
  const auto [first, last] = std::ranges::minmax_element(runs, {}, date);
  return fmt::format("{} runs, measured from {} to {}", runs.size(), date(*first), date(*last));
}

Report report_on_runs(Runs runs) {
  std::vector<std::string> gpus;
  std::vector<Digest> digests;
  for (const auto& one : runs) {
    if (auto gpu = short_name(one.run.environment.gpu); std::ranges::count(gpus, gpu) == 0) {
      gpus.push_back(std::move(gpu));
    }
    digests.push_back(digest_of(one.run, one.name, {}));
  }
  Report report{prefixed("Scheduling and launch costs", some_of(gpus, {})), subtitle_of(runs)};
  report.sections = {summary_section(runs),
                     side_by_side_section(runs),
                     verdicts_section(runs, digests),
                     history_section(runs, digests),
                     blocks_section(runs),
                     launches_section(runs),
                     model_section(runs),
                     benchmarks_section(runs),
                     environment_section(runs, digests),
                     methods_section(runs)};
  std::erase_if(report.sections, [](const Section& section) { return section.parts.empty(); });
  Document outcomes;
  for (const auto& section : report.sections) {
    for (const auto& outcome : section.outcomes) outcomes.paragraph(outcome);
  }
  auto& summary = report.sections.front().parts;
  summary.emplace(summary.begin(), std::move(outcomes));
  return report;
}

}  // namespace

Report report_of(std::span<const NamedRun> runs, std::span<const SessionAnalysis> traces,
                 std::span<const Program> programs, const std::string& title) {
  Report report;
  if (!runs.empty()) {
    report = report_on_runs(runs);
  } else if (!programs.empty()) {
    report = {"A recorded program", programs.front().name};
  } else {
    report = {"Traced kernels", traces.front().session->processes.front()->gpu.value_or("")};
  }
  // Whoever gives a program has come for it, and not for the run that explains it.
  if (!programs.empty()) {
    report.sections.insert(report.sections.begin(), program_section(programs, runs, traces));
  }
  if (!title.empty()) report.title = title;
  for (const auto& analysis : traces) report.sections.push_back(trace_section(analysis));
  name_files(report);
  return report;
}

}  // namespace blocksched
