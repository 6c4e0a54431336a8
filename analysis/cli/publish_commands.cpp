// The subcommands whose output is for others to read.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "analysis/cli/trace_commands.h"
#include "analysis/formats/anonymous.h"
#include "analysis/formats/files.h"
#include "analysis/formats/run_export.h"
#include "analysis/formats/run_file.h"
#include "analysis/formats/run_folder.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/text.h"
#include "analysis/report/report_folder.h"
#include "analysis/report/report_json.h"

namespace blocksched {
namespace {

namespace fs = std::filesystem;

void prepare(std::vector<NamedRun>& runs, const Request& request) {
  if (request.anonymous) make_anonymous(runs);
  label_runs(runs);
}

struct Inputs {
  std::vector<NamedRun> runs;
  TraceFiles traces;
};

Inputs read_inputs(const std::vector<std::string>& files, const Request& request) {
  Inputs inputs;
  for (const auto& file : files) {
    if (const auto bytes = map_file(file); is_trace_file(bytes.text())) {
      inputs.traces.read(bytes, file);
    } else {
      inputs.runs.push_back({file, parse_run(bytes.text(), file)});
    }
  }
  if (inputs.traces.empty() && (!request.kernels.empty() || !request.records.empty() || request.bins ||
                                request.output.format == "perfetto")) {
    throw BadInput(
        "--kernel, --records, --bins and --format=perfetto are for traces, and these files are runs");
  }
  return inputs;
}

/// The folders that all the files are in say nothing of them, and may name their owner.
void drop_common_folder(const std::vector<std::string*>& names) {
  for (auto* const name : names) *name = fs::absolute(*name).lexically_normal();
  const auto [first, last] = std::ranges::minmax(names, {}, [](const std::string* name) { return *name; });
  const auto alike = std::ranges::mismatch(*first, *last).in1 - first->begin();
  const auto common = first->substr(0, static_cast<std::size_t>(alike)).rfind('/') + 1;
  std::map<std::string, int> seen;
  for (auto* const name : names) {
    name->erase(0, common);
    if (const int count = ++seen[*name]; count > 1) *name += fmt::format(" ({})", count);
  }
}

}  // namespace

Reply export_command(const Request& request) {
  auto [runs, traces] = read_inputs(all_run_files(request.files), request);
  if (!traces.empty() && !runs.empty()) throw BadInput("runs and traces are exported apart");
  if (!traces.empty()) return export_traces(std::move(traces), request);

  const auto& output = request.output;
  const bool table = output.format == "latex" || output.format == "markdown" || request.table.any();
  if (table && (output.format == "json" || output.format == "run")) {
    throw BadInput("--table, --filter and --columns are for --format=latex, markdown and csv");
  }
  if (output.format == "run" && runs.size() > 1) {
    throw BadInput("a run file holds one run; export each by itself, or give a --format for tables");
  }
  prepare(runs, request);
  if (output.format == "run") return {run_file_text(runs.front().run)};
  return {table ? tables_in(output, runs, request.table) : runs_in(output, runs)};
}

Reply report_command(const Request& request) {
  const auto files = all_run_files(request.files);
  if (files.size() > max_report_runs) {
    throw BadInput(fmt::format(
        "{} files are more than a report's limit of {}; blocksched fleet and history take thousands",
        files.size(), max_report_runs));
  }
  auto [runs, trace_files] = read_inputs(files, request);
  auto& [recordings, programs] = trace_files;
  std::vector<std::string*> names;
  names.reserve(files.size());
  for (auto& one : runs) names.push_back(&one.name);
  for (auto& one : recordings) names.push_back(&one.file);
  for (auto& one : programs) names.push_back(&one.file);
  drop_common_folder(names);
  prepare(runs, request);
  for (std::size_t i = 0; request.anonymous && i < recordings.size(); ++i) {
    recordings[i].file = fmt::format("trace{}", i + 1);
  }
  for (std::size_t i = 0; request.anonymous && i < programs.size(); ++i) {
    programs[i].file = fmt::format("program{}", i + 1);
    programs[i].name = "The program";
  }

  const Traces traces(std::move(recordings), request);
  const auto report = report_of(runs, traces.analyses(), programs, request.title);
  if (request.output.format == "json") return {report_json(report)};
  const fs::path folder = request.out.empty() ? "report" : request.out;
  write_report(report, folder, request.style);
  return {printable(folder / "index.html") + '\n'};
}

}  // namespace blocksched
