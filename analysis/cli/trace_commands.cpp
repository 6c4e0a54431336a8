// The subcommands that read traces.
#include "analysis/cli/trace_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "analysis/formats/caveats.h"
#include "analysis/formats/kernel_export.h"
#include "analysis/formats/kernel_text.h"
#include "analysis/formats/perfetto.h"
#include "analysis/formats/program_file.h"
#include "analysis/formats/program_flaws.h"
#include "analysis/formats/program_text.h"
#include "analysis/formats/run_file.h"
#include "analysis/formats/trace_export.h"
#include "analysis/formats/trace_file.h"

namespace blocksched {
namespace {

/// Calls `each` with the analysis of every recording's session and its place there, in the order of the
/// files.
void each_file(const Traces& traces, std::span<const SessionAnalysis> analyses,
               const std::function<void(const SessionAnalysis&, std::size_t)>& each) {
  for (const auto& recording : traces.recordings) {
    for (const auto& analysis : analyses) {
      const auto& processes = analysis.session->processes;
      if (const auto found = std::ranges::find(processes, &recording); found != processes.end()) {
        each(analysis, static_cast<std::size_t>(found - processes.begin()));
      }
    }
  }
}

std::string analyze_json(const Traces& traces, const Request& request) {
  auto kernels = std::async(std::launch::async, [&traces] { return traces.analyses(); });
  auto records = Record::array();
  for (const auto& recording : traces.recordings) {
    records.push_back(analysis_record(analyze_trace(recording, request.blocks_per_sm)));
  }
  auto record = records.begin();
  each_file(traces, kernels.get(), [&record](const SessionAnalysis& analysis, std::size_t process) {
    add_process(*record++, analysis, process);
  });
  return json_text(records.size() == 1 ? records.front() : records, 2);
}

std::string analyze_csv(const Traces& traces, const Request& request) {
  std::vector<Record> records;
  const auto timed = std::ranges::count_if(traces.sessions, &Session::timed);
  if (timed == 0) {
    for (const auto& recording : traces.recordings) {
      records.push_back(analysis_record(analyze_trace(recording, request.blocks_per_sm)));
    }
    return records_csv(records);
  }
  for (const auto& analysis : traces.analyses()) {
    for (const auto& kernel : analysis.kernels) records.push_back(kernel_record(*analysis.session, kernel));
  }
  return records_csv(records);
}

std::string analyze_text(const Traces& traces, const Request& request) {
  std::string text;
  for (const auto& analysis : traces.analyses()) {
    if (!text.empty()) text += '\n';
    if (analysis.session->timed()) {
      text += session_document(analysis, request.output).text(request.output);
      continue;
    }
    text += analysis_text(analyze_trace(*analysis.session->processes.front(), request.blocks_per_sm));
    for (const auto& kernel : analysis.kernels) {
      Document histogram;
      add_histogram(histogram, "blocks", kernel.blocks.cycles);
      text += '\n' + histogram.text(request.output);
    }
  }
  return text;
}

void warn_of_losses(const Recording& recording) {
  std::uint64_t lost = 0;
  for (const auto& launch : recording.launches) {
    lost += launch.record.dropped * launch.record.launches + launch.record.missing;
  }
  if (recording.cut_off) {
    warn(fmt::format("{} is cut off; using its {} whole blocks", recording.file, recording.blocks()));
  }
  if (lost > 0) warn(fmt::format("{} lacks {}", recording.file, counted(lost, "block")));
}

std::string analyze_job(std::span<const Program> programs, const Request& request) {
  std::vector<GpuCosts> costs;
  if (!request.run.empty()) costs.push_back(costs_of(load_run(request.run)));
  const auto job = analyze_programs(programs, costs);
  if (const auto& other = job.programs.front().undiagnosed;
      job.diagnosed && !other.empty() && !job.any_diagnosed()) {
    throw BadInput(fmt::format("{} is a run of the {} with {} SMs, and the program ran on the {}",
                               request.run, costs.front().gpu.name, costs.front().gpu.sm_count,
                               other.front()));
  }
  if (request.output.format == "text") return job_document(job, request.output, true).text(request.output);
  std::ranges::for_each(flaws_in(job), warn);
  return request.output.format == "json" ? job_json(job) : job_csv(job);
}

void refuse_block_flags(const TraceFiles& files, const Request& request) {
  if (files.recordings.empty() && (!request.kernels.empty() || request.blocks_per_sm || request.bins ||
                                   request.records == "blocks" || request.records == "warps")) {
    throw BadInput(
        "--kernel, --blocks_per_sm, --bins and --records=blocks or warps are for block records, and "
        "these are traces of programs");
  }
}

}  // namespace

Traces::Traces(std::vector<Recording> all, const Request& request)
    : recordings(std::move(all)), sessions(sessions_of(recordings)) {
  std::ranges::for_each(recordings, warn_of_losses);
  std::set<std::string> names;
  for (const auto& recording : recordings) names.insert(recording.kernels.begin(), recording.kernels.end());
  for (const auto& text : request.kernels) {
    // A whole name stands for itself, whatever brackets it has.
    std::vector found{text};
    if (!names.contains(text)) {
      found.clear();
      const Pattern pattern(text, "--kernel");
      std::ranges::copy_if(names, std::back_inserter(found),
                           [&pattern](const std::string& name) { return pattern.matches(name); });
    }
    if (found.empty()) {
      throw BadInput(
          fmt::format("--kernel={} matches none of: {}", text, some_of({names.begin(), names.end()}, {})));
    }
    chosen_.insert(found.begin(), found.end());
  }
}

std::function<bool(const std::string&)> Traces::wanted() const {
  return [this](const std::string& name) { return chosen_.empty() || chosen_.contains(name); };
}

std::vector<SessionAnalysis> Traces::analyses() const {
  std::vector<SessionAnalysis> all;
  all.reserve(sessions.size());
  for (const auto& session : sessions) all.push_back(analyze_session(session, wanted()));
  return all;
}

void TraceFiles::read(const Bytes& bytes, const std::string& file) {
  if (is_run_file(bytes.text())) {
    throw BadInput(fmt::format("{}: a run, not a trace; read it with `blocksched show`", file));
  }
  if (auto program = parse_program(bytes, file)) {
    programs.push_back(std::move(*program));
  } else {
    recordings.push_back(parse_trace(bytes, file));
  }
}

Reply analyze_command(const Request& request) {
  TraceFiles files;
  for (const auto& file : request.files) files.read(map_file(file), file);
  if (files.programs.empty() && !request.run.empty()) {
    throw BadInput("--run is for traces of blocksched_record");
  }
  if (!files.programs.empty() && !files.recordings.empty() && request.output.format != "text") {
    throw BadInput("a program's trace and block records have different columns and keys; analyze them apart");
  }
  refuse_block_flags(files, request);
  const Traces traces(std::move(files.recordings), request);
  if (!files.programs.empty()) {
    const auto blocks = analyze_text(traces, request);
    return {analyze_job(files.programs, request) + (blocks.empty() ? "" : "\n") + blocks};
  }
  if (request.output.format == "csv") return {analyze_csv(traces, request)};
  return {request.output.format == "json" ? analyze_json(traces, request) : analyze_text(traces, request)};
}

Reply export_traces(TraceFiles files, const Request& request) {
  const bool perfetto = request.output.format == "perfetto";
  if ((!perfetto && request.output.format != "csv") || request.table.any() || request.anonymous) {
    throw BadInput(
        "traces are exported with --format=csv or perfetto, and with --kernel, --records or --bins");
  }
  if (perfetto && request.bins) throw BadInput("--bins is for --format=csv");
  if (!perfetto && !files.programs.empty() && !files.recordings.empty()) {
    throw BadInput(
        "a program's trace and block records have different columns; export them apart, or to perfetto");
  }
  refuse_block_flags(files, request);
  const bool of_blocks = request.records == "blocks" || request.records == "warps";
  const ProgramRecords records{of_blocks ? "" : request.records};
  if (files.programs.empty() && !records.has("all")) {
    throw BadInput(fmt::format("--records={} is for traces of programs", request.records));
  }
  if (request.records == "samples" &&
      std::ranges::all_of(files.programs, [](const Program& one) { return one.series.empty(); })) {
    throw BadInput("these traces hold no samples; record with --counters or --sensors");
  }
  for (const auto& program : files.programs) {
    for (const auto& flaw : flaws_in(program)) warn(fmt::format("{}: {}", program.file, flaw));
  }
  const auto programs = std::make_shared<const std::vector<Program>>(std::move(files.programs));
  const auto traces = std::make_shared<const Traces>(std::move(files.recordings), request);
  const bool any_warps = std::ranges::any_of(traces->recordings, [](const Recording& recording) {
    return std::ranges::any_of(recording.launches,
                               [](const Launch& launch) { return !launch.warps.empty(); });
  });
  if (request.records == "warps" && !any_warps) {
    throw BadInput("these traces hold no warps; trace with blocksched::Records::warps");
  }
  const RecordChoice choice{
      traces->wanted(), request.records != "warps",
      request.records.empty() ? !perfetto : request.records == "warps" || request.records == "all"};
  return {.write = [traces, choice, programs, records, perfetto, bins = request.bins](std::ostream& out) {
    if (perfetto) {
      write_perfetto(traces->sessions, choice, *programs, records, out);
    } else if (!programs->empty()) {
      write_program_records(*programs, records, out);
    } else if (bins) {
      write_bins(traces->sessions, choice, *bins, out);
    } else {
      write_records(traces->sessions, choice, out);
    }
  }};
}

}  // namespace blocksched
