// How soon does a high-priority stream get a slot on a full GPU?
//
// A grid of 16 waves takes every thread slot, with blocks of `cycles` each. At a random moment of its second
// and third wave one more block is launched, and timed as in launch/start: the launch's own cost is included.
// The controls are the same block in a stream of `equal` priority, which waits for most of the grid, and on
// an `idle` GPU.
#include "analysis/model/error.h"
#include "bench/harness/gpu/gpu_experiment.h"
#include "bench/harness/gpu/launches.h"
#include "kernels/probes/spin.h"

namespace blocksched {
namespace {

constexpr int block_size = filling_block_size;
constexpr int waves = 16;

std::vector<Samples> observe(Gpu& gpu, const Case& benchmark) {
  int least = 0;
  int greatest = 0;
  cuda::check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  if (least == greatest) throw Unsupported("this GPU has no stream priorities");
  const auto stream = cuda::make_stream(benchmark.variant == "equal" ? 0 : greatest);
  const auto kernel = probes::stay_kernel();
  const probes::Shape full{
      static_cast<unsigned>(waves * gpu.limits().sm_count * gpu.occupancy(kernel.address(), block_size, 0)),
      block_size};
  const auto fill = [&] {
    gpu.launch(kernel, full, {nullptr, static_cast<std::uint32_t>(benchmark.axis("cycles").value_or(0))});
  };
  const double wave_ns = gpu.time_each(1, [&](std::size_t) { fill(); }).front() / waves;
  std::uniform_real_distribution<double> delay_ns(wave_ns, 3 * wave_ns);

  return {{"time", "ns",
           sample_for(std::chrono::milliseconds(benchmark.variant == "high" ? 20 : 5),
                      [&](auto& samples, std::size_t) {
                        if (benchmark.variant != "idle") fill();
                        spin_for(delay_ns(gpu.random()));
                        samples.push_back(time_to_signal(gpu, stream.get(), block_size));
                        gpu.synchronize();
                      })}};
}

const AxisSpec cycles_axis{"cycles", {20'000}, 10'000, 1'000'000};

const Registration registration({
    .name = "scheduler/priority",
    .question = "How soon does a high-priority stream get a slot on a full GPU?",
    .position = 260,
    .variants = {many_streams("high", {cycles_axis}), many_streams("equal", {cycles_axis}),
                 many_streams("idle")},
    .metrics = time_metrics("time from the call until the host sees the block's first store", Side::host),
    .measure = observe_then(observe, estimate_times),
});

}  // namespace
}  // namespace blocksched
