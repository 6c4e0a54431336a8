// Does the time a block depend on the grid's shape, or on clusters?
//
// The slope of run time against block count for empty one-warp blocks at free occupancy, for the whole GPU.
// `2d` has rows of `grid_x` blocks; `3d` has planes of about 1,024 blocks with rows of `grid_x`. A
// `cluster_size` of 1 is a launch with the cluster attribute, which is not the same as none.
#include "analysis/estimators/slope.h"
#include "analysis/model/error.h"
#include "bench/harness/gpu/blocks.h"
#include "bench/harness/gpu/gpu_experiment.h"
#include "kernels/probes/empty.h"

namespace blocksched {
namespace {

Sweep observe(Gpu& gpu, const Case& benchmark) {
  const auto placement = place(gpu, gpu.limits().warp_size);
  const auto grids = control_grids(1'000'000);
  auto shape = shape_of(placement, 1);
  const auto launch = [&] { gpu.launch(probes::empty_kernel(), shape); };

  if (const auto cluster_size = benchmark.axis("cluster_size")) {
    shape.mode = probes::Mode::cluster;
    shape.cluster_size = static_cast<unsigned>(*cluster_size);
    gpu.require(Feature::clusters);
    if (shape.cluster_size > gpu.largest_cluster(probes::empty_kernel().address(), placement.block_size, 0)) {
      throw Unsupported("no cluster of this size fits");
    }
    return sweep(gpu, wave_of(gpu, placement) * *cluster_size, grids, [&](std::uint32_t blocks) {
      shape.grid.x = blocks;
      launch();
    });
  }
  const auto x = static_cast<std::uint32_t>(benchmark.at("grid_x"));
  const bool flat = benchmark.variant == "2d";
  if (flat && grids.sizes.back() / x >= 65'535) {
    throw Unsupported("rows this short would be more than a grid can have; use 3d");
  }
  const std::uint32_t y = flat ? 1 : std::max(1U, 1024 / x);
  return sweep(gpu, std::int64_t{x} * y, grids, [&](std::uint32_t blocks) {
    shape.grid = flat ? dim3(x, blocks / x) : dim3(x, y, blocks / x / y);
    launch();
  });
}

AxisSpec grid_x_axis(std::vector<std::int64_t> values) { return {"grid_x", std::move(values), 1, 16'384}; }

const Registration registration({
    .name = "scheduler/dispatch",
    .question = "Does the time a block depend on the grid's shape, or on clusters?",
    .position = 210,
    .variants = {{"2d", {grid_x_axis({1024})}},
                 {"3d", {grid_x_axis({1, 32})}},
                 {.axes = {{"cluster_size", {1, 2, 4, 8}, 1, 8}}}},
    .judged = {"cluster_size:2"},
    .metrics = per_block_metrics(),
    .measure = observe_then(observe, estimate_per_block),
});

}  // namespace
}  // namespace blocksched
