#include "analysis/formats/run_export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/estimators/summarize.h"
#include "analysis/formats/caveats.h"
#include "analysis/formats/delimited.h"
#include "analysis/formats/model_json.h"
#include "analysis/formats/run_text.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

struct Bounds {
  std::optional<double> value{};
  std::optional<double> low{};
  std::optional<double> high{};
};

Bounds bounds_of(const Summary& summary, const Metric& metric) {
  const auto estimate = summary.metric(metric.name);
  if (!estimate) return {};
  if (!estimate->half_width) return {estimate->value};
  return {estimate->value, estimate->value - *estimate->half_width, estimate->value + *estimate->half_width};
}

Json result_json(const Result& result) {
  const auto summary = summarize(result);
  Json metrics = Json::object();
  for (const auto& metric : result.metrics) {
    const auto [value, low, high] = bounds_of(summary, metric);
    metrics[metric.name] = {{"value", value}, {"low", low}, {"high", high}, {"unit", metric.unit}};
  }
  return {{"benchmark", result.name},
          {"axes", result.axes},
          {"sweeps", result.sweeps},
          {"status", name_of(summary.status)},
          {"reason", summary.reason},
          {"processes", summary.ok_processes},
          {"sm_clock_mhz", summary.sm_clock_mhz},
          {"metrics", metrics},
          {"findings", summary.findings},
          {"warnings", summary.warnings}};
}

}  // namespace

std::string runs_csv(std::span<const NamedRun> runs) {
  std::string text = "run,gpu,driver,benchmark,metric,value,low,high,unit,status,warnings\n";
  for (const auto& [name, run, label] : runs) {
    const auto& gpu = run.environment.gpu;
    const auto common = caveats_of(run);
    for (const auto& result : run.results) {
      const auto summary = summarize(result);
      // No figure travels without its caveats.
      auto caveats = caveats_of(run, result, summary);
      caveats.insert(caveats.end(), common.begin(), common.end());
      const auto warnings = csv_text(fmt::format("{}", fmt::join(caveats, " ")));
      for (const auto& metric : result.metrics) {
        const auto [value, low, high] = bounds_of(summary, metric);
        text += fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", csv_text(name), csv_text(gpu.name),
                            csv_text(gpu.driver_version.value_or("")), csv_text(result.name),
                            csv_text(metric.name), csv_number(value), csv_number(low), csv_number(high),
                            csv_text(metric.unit), name_of(summary.status), warnings);
      }
    }
  }
  return text;
}

std::string runs_json(std::span<const NamedRun> runs) {
  Json all = Json::array();
  for (const auto& [name, run, label] : runs) {
    Json results = Json::array();
    for (const auto& result : run.results) results.push_back(result_json(result));
    all.push_back(
        {{"run", name}, {"environment", run.environment}, {"partial", run.partial}, {"results", results}});
  }
  return json_text(all, 2);
}

std::string runs_in(const Output& output, std::span<const NamedRun> runs) {
  if (output.format == "csv") return runs_csv(runs);
  if (output.format == "json") return runs_json(runs);
  std::string text;
  for (const auto& [name, run, label] : runs) {
    if (runs.size() > 1) text += fmt::format("{}==> {}\n", text.empty() ? "" : "\n", printable(name));
    text += run_text(run, {.diagnostics = output.all, .colour = output.colour});
  }
  return text;
}

}  // namespace blocksched
