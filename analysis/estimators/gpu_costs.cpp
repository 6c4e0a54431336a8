#include "analysis/estimators/gpu_costs.h"

#include <fmt/format.h>

#include "analysis/estimators/summarize.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

constexpr int largest_block = 1024;

double time_in(const Run& run, const std::string& name) {
  const auto* const result = run.result(name);
  const auto time = result == nullptr ? std::nullopt : summarize(*result).metric("time");
  if (!time) {
    throw BadInput(
        fmt::format("the diagnosis needs a measured row {}; run blocksched_bench with no filter", name));
  }
  return time->value;
}

}  // namespace

GpuCosts::GpuCosts(const Run& run)
    : gpu{run.environment.gpu.name, run.environment.gpu.sm_count, run.environment.gpu.uuid},
      grids(run),
      call(time_in(run, "launch/call")),
      start(time_in(run, "launch/start")),
      round_trip(time_in(run, "launch/round_trip")),
      stream_chain(time_in(run, "launch/chain/stream")),
      graph_chain(time_in(run, "launch/chain/graph")) {
  gpu.card.erase(0, gpu.card.find('-'));  // GPU- or MIG-
  std::erase(gpu.card, '-');
  for (const auto& result : run.results) {
    if (result.experiment != "scheduler/dispatch" || !result.axes.contains("cluster_size")) continue;
    if (const auto time = summarize(result).metric("per_block")) {
      per_block_in_cluster[static_cast<int>(result.axes.at("cluster_size"))] = time->value;
    }
  }
}

std::optional<double> GpuCosts::per_block(int block_size, int cluster_size) const {
  const auto plain = block_size > largest_block ? std::nullopt : grids.least_per_block(block_size);
  if (!plain || cluster_size == 0) return plain;
  const auto found = per_block_in_cluster.find(cluster_size);
  return found == per_block_in_cluster.end() ? std::optional<double>() : std::max(*plain, found->second);
}

const GpuCosts* costs_for(const ProgramGpu& gpu, std::span<const GpuCosts> all) {
  const GpuCosts* found = nullptr;
  for (const auto& one : all) {
    if (one.gpu.name != gpu.name || one.gpu.sm_count != gpu.sm_count) continue;
    if (found == nullptr || one.gpu.card == gpu.card) found = &one;
  }
  return found;
}

}  // namespace blocksched
