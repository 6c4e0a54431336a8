// How long does it take to fill an idle GPU?
//
// A grid of exactly one wave, whose blocks stay until all have started. `fill` is its time less that of a
// single such block, by events, and so includes retiring the blocks. `start_spread` runs from the first
// block's first instruction to the last block's; it is far shorter where the blocks begin together. Both are
// means, which resolve less than a tick of their timer. The stay differs from pair to pair, since events show
// a kernel's end in steps of about 200 ns, and one stay would always fall alike among those.
#include <algorithm>

#include "analysis/estimators/samples.h"
#include "bench/harness/gpu/blocks.h"
#include "bench/harness/gpu/gpu_experiment.h"
#include "bench/harness/gpu/stays.h"

namespace blocksched {
namespace {

constexpr std::uint32_t stay_cycles = 30'000;
constexpr std::uint32_t stay_step_cycles = 67;

std::vector<Samples> observe(Gpu& gpu, const Case& benchmark) {
  const int block_size = benchmark.at("block_size");
  const auto kernel = probes::stay_kernel();
  const auto blocks =
      static_cast<unsigned>(gpu.limits().sm_count * gpu.occupancy(kernel.address(), block_size, 0));
  const auto pairs = gpu.time_each(64, [&](std::size_t i) {
    const auto cycles = stay_cycles + stay_step_cycles * static_cast<std::uint32_t>(i / 2);
    gpu.launch(kernel, {i % 2 == 0 ? 1 : blocks, block_size}, {nullptr, cycles});
  });
  Samples fill{"fill", "ns", {}};
  Samples spread{"start_spread", "ns", {}};
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    fill.values.push_back(pairs[i + 1] - pairs[i]);
    const auto [first, last] =
        std::ranges::minmax(observe_stays(gpu, {blocks, block_size}, stay_cycles), {}, &Stay::start_ns);
    spread.values.push_back(static_cast<double>(last.start_ns - first.start_ns));
  }
  return {fill, spread};
}

const Registration registration({
    .name = "scheduler/first_wave",
    .question = "How long does it take to fill an idle GPU?",
    .position = 220,
    .variants = {{.axes = {block_size_axis({32, 256, 1024})}}},
    .metrics = with_tails(
        {{"fill", "ns", "mean time of a full wave less that of one block", Role::headline, Noise::launch},
         {"start_spread", "ns", "mean time from the first block's first instruction to the last's",
          Role::shown, Noise::launch}}),
    .measure = observe_then(observe, estimate_means),
});

}  // namespace
}  // namespace blocksched
