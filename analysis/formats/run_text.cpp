#include "analysis/formats/run_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/formats/answers.h"
#include "analysis/formats/experiment_table.h"
#include "analysis/formats/text_layout.h"

namespace blocksched {
namespace {

std::string heading(const Run& run, TextStyle style) {
  const auto& gpu = run.environment.gpu;
  const auto& host = run.environment.host;
  std::string state = gpu.jit ? "JIT-compiled code" : "native code";
  if (gpu.mig == true) state += ", MIG";
  if (gpu.mps == true) state += ", MPS";
  for (const auto& tool : gpu.attached_tools) state += ", under " + tool;
  for (const auto& [name, value] : gpu.cuda_variables) state += fmt::format(", {}={}", name, value);

  auto text = bold(wrapped(fmt::format("{} (compute capability {}, {} SMs), driver {}", gpu.name,
                                       gpu.compute_capability, gpu.sm_count, gpu.driver_text())),
                   style.colour);
  text += wrapped(fmt::format("CUDA {}, {}; {}, Linux {}", gpu.toolkit_version, state,
                              host.cpu.value_or(host.architecture), host.os_kernel));
  text += wrapped(fmt::format("blocksched {}, {}, {:.1f} s; {}", run.environment.project_version,
                              run.environment.date, run.wall_time_s,
                              run.processes == 1
                                  ? "one process, so no intervals"
                                  : fmt::format("means of {} processes ± 95% interval", run.processes)));
  if (run.partial) {
    text += bold("PARTIAL RUN: it was stopped before every process had measured every row.\n", style.colour);
  }
  return text;
}

std::string experiment_text(const Run& run, std::span<const Result> results, TextStyle style) {
  const auto [rows, notes] = experiment_table(run, results, style.diagnostics);
  const auto& first = results.front();
  auto text = bold(wrapped(experiment_heading(first)), style.colour) + aligned(rows);
  for (const auto& note : notes) text += wrapped("* " + note, "  ");
  if (style.diagnostics) {
    for (const auto& metric : first.metrics) {
      const auto has = [&metric](const ProcessResult& one) { return one.metrics.contains(metric.name); };
      if (std::ranges::any_of(
              results, [&has](const Result& row) { return std::ranges::any_of(row.processes, has); })) {
        text += wrapped(metric.name + ": " + metric.meaning, "    ");
      }
    }
  }
  return text;
}

}  // namespace

std::string run_text(const Run& run, TextStyle style) {
  auto text = heading(run, style);
  for (const auto results : experiments_of(run)) text += '\n' + experiment_text(run, results, style);
  if (const auto answers = answers_of(run); !answers.empty()) {
    text += '\n' + bold("In short\n", style.colour);
    for (const auto& answer : answers) text += wrapped(answer, "  ");
  }
  return text;
}

}  // namespace blocksched
