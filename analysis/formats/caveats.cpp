#include "analysis/formats/caveats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace blocksched {

std::vector<std::string> remarks_on(const Run& run, const Result& result, const Summary& summary) {
  std::vector<std::string> remarks;
  if (summary.reason) remarks.push_back(fmt::format("{}: {}.", name_of(summary.status), *summary.reason));
  if (summary.status == Status::ok && summary.ok_processes < run.processes) {
    remarks.push_back(fmt::format("from {} of {} processes; the others were disturbed or did not run.",
                                  summary.ok_processes, run.processes));
  }
  if (summary.ok_processes > run.processes) {
    remarks.push_back(fmt::format("from {} processes.", summary.ok_processes));
  }
  for (const auto& sweep : result.sweeps) {
    remarks.push_back(fmt::format("measured with {}:{}.", sweep.name, fmt::join(sweep.values, ",")));
  }
  for (const auto& warning : summary.warnings) {
    remarks.push_back(fmt::format("warning: {}.", warning.observed));
  }
  return remarks;
}

std::string finding_sentence(const Finding& finding) {
  return fmt::format("{} = {}: {}.", finding.name, finding.value, finding.why);
}

std::vector<std::string> caveats_of(const Run& run, const Result& result, const Summary& summary) {
  auto caveats = remarks_on(run, result, summary);
  for (const auto& finding : summary.findings) {
    if (finding.caveat) caveats.push_back(finding_sentence(finding));
  }
  return caveats;
}

std::optional<std::string> clock_text(const Run& run) {
  std::vector<double> clocks;
  for (const auto& result : run.results) {
    if (const auto mhz = summarize(result).sm_clock_mhz) clocks.push_back(*mhz);
  }
  if (clocks.empty()) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(clocks);
  return high > low * (1 + clock_spread_tolerance) ? fmt::format("{:.0f} to {:.0f}", low, high)
                                                   : fmt::format("{:.0f}", quantile(clocks, 0.5));
}

std::vector<std::string> caveats_of(const Run& run) {
  const auto& gpu = run.environment.gpu;
  std::vector<std::string> caveats;
  const auto add = [&caveats](bool holds, std::string sentence) {
    if (holds) caveats.push_back(std::move(sentence));
  };
  add(run.partial, "Partial run: it was stopped before every process had measured every row.");
  add(run.processes == 1, "Measured in one process, so there are no intervals.");
  add(!gpu.attached_tools.empty(), fmt::format("Measured under {}. {}", fmt::join(gpu.attached_tools, ", "),
                                               advice(WarningKind::tool_attached)));
  const auto clock = clock_text(run).value_or("");
  add(clock.find(' ') != std::string::npos,
      fmt::format("The SM clock differed between benchmarks, from {} MHz.", clock));
  add(gpu.jit, "The driver compiled the probes from PTX, so their machine code was not checked.");
  add(gpu.mig == true, "Measured on a MIG slice, not on the whole GPU.");
  add(gpu.mps == true, "Measured under MPS.");
  add(gpu.sms_seen > 0 && gpu.sms_seen < gpu.sm_count,
      fmt::format("Only {} of the {} SMs were in use.", gpu.sms_seen, gpu.sm_count));
  for (const auto& [name, value] : gpu.cuda_variables) {
    add(!chooses_gpu(name), fmt::format("Measured with {}={}.", name, value));
  }
  return caveats;
}

GpuCosts costs_of(const Run& run) {
  GpuCosts costs(run);
  std::ranges::move(caveats_of(run), std::back_inserter(costs.caveats));
  return costs;
}

}  // namespace blocksched
