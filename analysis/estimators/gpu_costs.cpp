#include "analysis/estimators/gpu_costs.h"

#include <fmt/format.h>

#include "analysis/estimators/summarize.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

constexpr int largest_block = 1024;

double time_in(const Run& run, const std::string& name, std::vector<std::string>& caveats) {
  const auto* const result = run.result(name);
  const auto summary = result == nullptr ? Summary{} : summarize(*result);
  const auto time = summary.metric("time");
  if (!time) {
    throw BadInput(
        fmt::format("the diagnosis needs a measured row {}; run blocksched_bench with no filter", name));
  }
  for (const auto& warning : summary.warnings) {
    caveats.push_back(fmt::format("{}: {}.", name, warning.observed));
  }
  return time->value;
}

}  // namespace

GpuCosts::GpuCosts(const Run& run)
    : gpu{run.environment.gpu.name, run.environment.gpu.sm_count, card_of(run.environment.gpu.uuid)},
      call(time_in(run, "launch/call", caveats)),
      start(time_in(run, "launch/start", caveats)),
      round_trip(time_in(run, "launch/round_trip", caveats)),
      stream_chain(time_in(run, "launch/chain/stream", caveats)),
      graph_chain(time_in(run, "launch/chain/graph", caveats)) {
  std::erase(gpu.card, '-');
  try {
    for (const auto& caveat : grids.emplace(run).caveats()) caveats.push_back(caveat + '.');
  } catch (const BadInput& error) {
    caveats.push_back(fmt::format("No kernel is examined for block dispatch, since {}.", error.what()));
  }
  for (const auto& result : run.results) {
    if (result.experiment != "scheduler/dispatch" || !result.axes.contains("cluster_size")) continue;
    if (const auto time = summarize(result).metric("per_block")) {
      per_block_in_cluster[static_cast<int>(result.axes.at("cluster_size"))] = time->value;
    }
  }
}

std::optional<double> GpuCosts::per_block(int block_size, int cluster_size) const {
  const auto plain = !grids || block_size > largest_block ? std::nullopt : grids->least_per_block(block_size);
  if (!plain || cluster_size == 0) return plain;
  const auto found = per_block_in_cluster.find(cluster_size);
  return found == per_block_in_cluster.end() ? std::optional<double>() : std::max(*plain, found->second);
}

const GpuCosts* costs_for(const ProgramGpu& gpu, std::span<const GpuCosts> all) {
  const GpuCosts* found = nullptr;
  for (const auto& one : all) {
    if (without_maker(one.gpu.name) != without_maker(gpu.name) || one.gpu.sm_count != gpu.sm_count) continue;
    if (found == nullptr || one.gpu.card == gpu.card) found = &one;
  }
  return found;
}

}  // namespace blocksched
