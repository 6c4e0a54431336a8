// `blocksched`: reads runs and traces, with no CUDA.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <map>

#include "analysis/cli/arguments.h"
#include "analysis/cli/commands.h"
#include "analysis/formats/files.h"
#include "analysis/formats/run_folder.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

constexpr const char* no_memory = "the input needs more memory than this process may have";

/// A JSON value allocates as it is destroyed, so a lack of memory can end the program from a destructor.
[[noreturn]] void end_program() {
  try {
    if (const auto error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "blocksched: {}\n", no_memory);
    std::_Exit(static_cast<int>(ExitStatus::bad_input));
  } catch (const std::exception& error) {
    fmt::print(stderr, "blocksched: {}\n", error.what());
  }
  std::abort();
}

struct Subcommand {
  std::string name;
  std::string description;
  std::string example;
  std::string files;
  std::vector<std::string> formats;  ///< The default first.
  Reply (*run)(const Request&);
};

/// The one asked for, or else the one that the output's name stands for.
std::string format_for(const Subcommand& subcommand, const Request& request) {
  if (!request.output.format.empty()) return request.output.format;
  static const std::map<std::string, std::string> by_extension{{".csv", "csv"},     {".json", "json"},
                                                               {".md", "markdown"}, {".tex", "latex"},
                                                               {".xml", "junit"},   {".pftrace", "perfetto"}};
  const auto offers = [&subcommand](const std::string& format) {
    return std::ranges::count(subcommand.formats, format) > 0;
  };
  const auto named = by_extension.find(CLI::detail::to_lower(std::filesystem::path(request.out).extension()));
  const bool known = named != by_extension.end() && offers(named->second);
  if (request.anonymous && offers("run") && !request.table.any() && (!known || named->second == "json")) {
    return "run";
  }
  return known ? named->second : subcommand.formats.front();
}

ExitStatus execute(const Subcommand& subcommand, Request request) {
  request.output.colour = request.out.empty() && isatty(STDOUT_FILENO) != 0;
  request.output.format = format_for(subcommand, request);
  // A page goes into a folder, and all that is printed is its name.
  if (request.output.format == "html") {
    write_output("", subcommand.run(request).text);
    return ExitStatus::fine;
  }
  for (const auto& file : request.files) {
    if (writes_into(request.out, file)) throw BadInput("--out would overwrite the input " + file);
  }
  if (writes_into(request.out, request.run)) throw BadInput("--out would overwrite the run");
  if (writes_into(request.out, request.rules.file)) throw BadInput("--out would overwrite the thresholds");
  if (!request.out.empty()) check_writable(request.out);
  check_replaceable(request.out, request.output.format == "run");
  if (request.output.format == "perfetto" && request.output.colour) {
    throw BadInput("--format=perfetto is binary; give --out=FILE");
  }
  const auto [text, status, write] = subcommand.run(request);
  if (write) {
    write_output(request.out, write);
  } else {
    write_output(request.out, text);
  }
  return status;
}

struct Invocation : Request {
  std::optional<Subcommand> subcommand;
};

CLI::App& add(CLI::App& app, const Subcommand& subcommand, Invocation& request) {
  auto& command = *app.add_subcommand(subcommand.name, subcommand.description);
  command.footer("Example:\n  blocksched " + subcommand.example);
  command.add_option("FILE", request.files, subcommand.files)->required();
  auto* format = command.add_option("--format", request.output.format, "Output format")
                     ->transform(CLI::IsMember(subcommand.formats, CLI::ignore_case))
                     ->default_str(subcommand.formats.front());
  command
      .add_flag_callback(
          "--json", [&request] { request.output.format = "json"; }, "Short for --format=json")
      ->excludes(format);
  command.add_option("--out", request.out,
                     "Write to this file, not to standard output. Its extension sets the default format");
  command.callback([subcommand, &request] { request.subcommand = subcommand; });
  return command;
}

CLI::Option* add_blocks_per_sm(CLI::App& command, Request& request) {
  return command
      .add_option("--blocks_per_sm", request.blocks_per_sm,
                  "How many of the kernel's blocks fit an SM, by the occupancy API")
      ->check(CLI::Range(1, 1024));
}

void add_kernel(CLI::App& command, Request& request) {
  command
      .add_option("--kernel", request.kernels,
                  "Of a trace, only the kernel of this name, or those that this regular expression matches")
      ->take_all()
      ->allow_extra_args(false);
}

void add_grid(CLI::App& command, Request& request) {
  auto* const check =
      command.add_flag("--check", request.check, "Hold the model against the grids that the run timed");
  command.add_option("--grid_size", request.grid_size, "Blocks in the grid")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 50))
      ->excludes(check);
  command.add_option("--block_size", request.block_size, "Threads in a block")
      ->check(CLI::Range(1, 1024))
      ->excludes(check);
  add_blocks_per_sm(command, request)->excludes(check);
  auto* const cycles = command
                           .add_option("--duration_cycles", request.duration_cycles,
                                       "A block's mean time on its SM, among its neighbours")
                           ->excludes(check);
  command.add_option("--duration_ns", request.duration_ns, "The same in ns")->excludes(check, cycles);
}

void add_verdict_commands(CLI::App& app, Invocation& request) {
  const std::vector<std::string> formats{"text", "markdown", "json", "csv"};
  auto with_junit = formats;
  with_junit.emplace_back("junit");
  const std::string statuses =
      "\n\nExit status: 0 fine; 1 a regression or outlier; 2 bad input; 3 a row or GPU is missing; 4 "
      "undecided.";
  for (const Subcommand& subcommand : std::initializer_list<Subcommand>{
           {"compare", "Verdicts on a new run against a baseline", "compare old.json new.json" + statuses,
            "The baseline and the new run; either may be a folder with a run for each GPU", with_junit,
            compare_command},
           {"history", "At which driver each metric stepped", "history runs/*.json" + statuses,
            "Runs, or folders of them", formats, history_command},
           {"fleet", "Which GPU, node or SM is the odd one out", "fleet runs/" + statuses,
            "Runs, or folders of them", formats, fleet_command}}) {
    auto& command = add(app, subcommand, request);
    add_rule_flags(command, request.rules);
    command.add_flag("--all", request.output.all, "Leave nothing out for brevity");
  }
}

void add_publish_commands(CLI::App& app, Invocation& request) {
  auto& report = add(app,
                     {"report",
                      "Write a page, and figures for a paper",
                      "report run.json --out=report",
                      "Runs, folders of them, and traces. Of two runs, the first is the baseline",
                      {"html", "json"},
                      report_command},
                     request);
  report.get_option("--out")->description(
      "The folder to write, by default report; with --format=json, a file");
  report.add_option("--title", request.title, "The page's heading");
  report.add_option("--style", request.style, "A matplotlib style file for the figures");

  auto& table = add(app,
                    {"export",
                     "Write runs' values, or a trace's records, for papers and other programs",
                     "export run.json --format=csv --out=run.csv\n  blocksched export h100.json h200.json "
                     "--format=latex --table=headline\n  blocksched export run.json --anonymous "
                     "--out=public.json\n  blocksched export my.trace --format=perfetto --out=my.pftrace",
                     "Runs or folders of them; or traces",
                     {"csv", "json", "markdown", "latex", "run", "perfetto"},
                     export_command},
                    request);
  table
      .add_option("--table", request.table.quantities,
                  "Which metrics a table of runs side by side holds; csv then gives such a table too")
      ->transform(CLI::IsMember({"main", "headline", "all"}, CLI::ignore_case))
      ->default_str("main");
  table.add_option("--filter", request.table.filter,
                   "Keep a table's metrics whose BENCHMARK/METRIC matches this regular expression");
  table
      .add_option("--columns", request.table.columns,
                  "The most columns of values in a table; by default 4 in LaTeX and 6 in Markdown")
      ->check(CLI::Range(1, 100));
  table
      .add_option("--records", request.records,
                  "Which of a trace's records; by default all, but no warps for perfetto")
      ->transform(
          CLI::IsMember({"blocks", "warps", "calls", "work", "ranges", "samples", "all"}, CLI::ignore_case));
  table
      .add_option("--bins", request.bins,
                  "Give a trace's histograms, with at most so many bins, in place of its records")
      ->check(CLI::Range(1, 100'000));
  for (auto* const command : {&report, &table}) {
    add_kernel(*command, request);
    command->add_flag("--anonymous", request.anonymous, "Drop host names, UUIDs, file names and context");
  }
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Reads the runs and traces of blocksched_bench, blocksched_record and the tracer.",
               "blocksched");
  app.footer("Example:\n  blocksched show run.json");
  app.set_version_flag("--version", "blocksched " BLOCKSCHED_VERSION);
  app.require_subcommand(0, 1);

  Invocation request;
  add(app,
      {"show",
       "Print the tables of saved runs",
       "show run.json",
       "Runs",
       {"text", "csv", "json"},
       show_command},
      request)
      .add_flag("--all", request.output.all, "Add the diagnostic metrics, and what each metric means");
  auto& analyze =
      add(app,
          {"analyze",
           "Where a recorded program's time went; or durations, occupancy, gaps and overlap of blocks",
           "analyze app.trace --run=run.json\n  blocksched analyze my.trace\n  blocksched analyze stamps.csv "
           "--blocks_per_sm=1",
           "Traces from blocksched_record, the tracer or --trace_out, or tables with the columns sm, entry "
           "and exit",
           {"text", "csv", "json"},
           analyze_command},
          request);
  add_blocks_per_sm(analyze, request);
  add_kernel(analyze, request);
  analyze.add_flag("--all", request.output.all, "Leave nothing out for brevity");
  analyze.add_option("--run", request.run, "A run of the program's GPU, for the diagnosis");
  add_verdict_commands(app, request);
  add_grid(add(app,
               {"predict",
                "What scheduling will cost a grid on the run's GPU",
                "predict run.json --grid_size=1000000 --block_size=256 --blocks_per_sm=8 --duration_ns=500",
                "A run with the block benchmarks",
                {"text", "csv", "json"},
                predict_command},
               request),
           request);
  add_publish_commands(app, request);

  if (!parse_arguments(app, {argv + 1, argv + argc})) return ExitStatus::fine;
  if (!request.subcommand) {
    throw BadInput(
        "name a command: show, analyze, compare, history, fleet, predict, report or export; see --help");
  }
  try {
    return execute(*request.subcommand, request);
  } catch (const std::bad_alloc&) {
    throw BadInput(no_memory);
  }
}

}  // namespace
}  // namespace blocksched

int main(int argc, char** argv) {
  std::set_terminate(blocksched::end_program);
  return blocksched::exit_status_of("blocksched", [=] { return blocksched::run(argc, argv); });
}
