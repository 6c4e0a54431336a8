#include "bench/recorder/options.h"

#include <algorithm>

#include "analysis/cli/arguments.h"
#include "analysis/model/text.h"

namespace blocksched::recorder {

std::optional<Options> parse_options(std::vector<std::string> words) {
  Options options;
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) options.command.assign(dashes + 1, words.end());
  words.erase(dashes, words.end());

  CLI::App app("Records a CUDA program as it is: blocksched_record [OPTIONS] -- COMMAND...",
               "blocksched_record");
  app.footer(
      "Example:\n  blocksched_record --out=app.trace -- python3 train.py\n  blocksched analyze app.trace "
      "--run=run.json\n\nThe command's output, signals and exit status pass through.");
  app.set_version_flag("--version", "blocksched_record " BLOCKSCHED_VERSION);
  app.allow_extras();
  app.add_option(
      "--out", options.out,
      "The trace, by default PROGRAM-{pid}.trace. It may hold {host}, {rank} and {pid}; where that does "
      "not tell processes apart, their rank or pid is added");
  app.add_flag("--all_calls", options.all_calls,
               "Also record calls that only read a variable, such as cudaGetDevice");
  app.add_flag("--sensors", options.sensors, "Sample clocks, power, temperature and throttle reasons");
  app.add_flag("--counters", options.counters,
               "Those, and hardware counters: blocks launched, active SMs and warps, and DRAM traffic");
  const std::vector of_counters{
      app.add_option("--metrics", options.metrics, "Other counters, which must fit one pass")->delimiter(','),
      app.add_option("--interval_us", options.interval_us,
                     "Between samples of the counters. Short ones come in bursts, with holes between them")
          ->check(CLI::Range(1, 10'000))
          ->capture_default_str(),
      app.add_option("--counters_after", options.counters_after,
                     "Launches on a GPU that go before its counters start")
          ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 40))
          ->capture_default_str(),
      app.add_option("--counter_memory_mib", options.counter_memory_mib,
                     "The most host memory for a GPU's counters, which sets the length of a burst")
          ->check(CLI::Range(16, 8000))
          ->capture_default_str()};
  app.add_flag("--list_metrics", options.list_metrics, "Name the counters of the first GPU, and run nothing");
  app.add_flag("--skip_cost", options.skip_cost,
               "Do not time empty launches afterwards. The diagnosis then gives no saving for graphs");
  if (!parse_arguments(app, words)) return std::nullopt;

  if (const auto rest = app.remaining(); !rest.empty()) {
    throw BadInput(printable(rest.front()) + " is no flag; the command goes after --, see --help");
  }
  if (options.command.empty() != options.list_metrics) {
    throw BadInput(options.list_metrics ? "--list_metrics takes no command"
                                        : "name a command after --; see --help");
  }
  for (auto& metric : options.metrics) metric = std::string(trimmed(metric));
  std::erase(options.metrics, "");
  options.counters |=
      std::ranges::any_of(of_counters, [](const CLI::Option* one) { return one->count() > 0; });
  options.sensors |= options.counters;
  return options;
}

}  // namespace blocksched::recorder
