#include "analysis/cli/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/formats/caveats.h"
#include "analysis/formats/prediction_export.h"
#include "analysis/formats/run_export.h"
#include "analysis/formats/run_file.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {

void warn(const std::string& text) { fmt::print(stderr, "blocksched: warning: {}\n", printable(text)); }

Reply show_command(const Request& request) {
  std::vector<NamedRun> runs;
  runs.reserve(request.files.size());
  for (const auto& file : request.files) runs.push_back({file, load_run(file)});
  return {runs_in(request.output, runs)};
}

Reply predict_command(const Request& request) {
  if (request.files.size() != 1) throw BadInput("predict takes one run");
  const auto run = load_run(request.files.front());
  const GridModel model(run);
  std::ranges::for_each(caveats_of(run), warn);
  std::ranges::for_each(model.caveats(), warn);
  if (request.check) return {model_check_in(request.output.format, check_model(run))};
  if (!request.grid_size || !request.block_size || !request.blocks_per_sm ||
      (!request.duration_cycles && !request.duration_ns)) {
    throw BadInput(
        "predict needs --grid_size, --block_size, --blocks_per_sm, and --duration_cycles or --duration_ns");
  }
  const double cycles =
      request.duration_cycles.value_or(model.conditions().to_cycles(request.duration_ns.value_or(0)));
  if (std::isnan(cycles) || cycles < 1 || cycles > 1e12) {
    throw BadInput("a block's duration must lie between 1 and 1e12 cycles");
  }
  return {prediction_in(
      request.output.format, model,
      {*request.grid_size, *request.block_size, static_cast<int>(*request.blocks_per_sm), cycles})};
}

}  // namespace blocksched
