// How fast does the GPU hand out blocks, by its own counter?
//
// The hardware's count of launched blocks is sampled every 20 us during one long empty kernel at free
// occupancy. The slope of time against that count uses neither events nor stamps, so it checks block/dispatch
// from outside. The samples at both ends of the kernel are left out, and all of them must add up to the grid.
// It loads CUPTI, so it has a process to itself.
#include "analysis/estimators/dispatch.h"
#include "analysis/model/error.h"
#include "bench/harness/gpu/blocks.h"
#include "bench/harness/gpu/gpu_experiment.h"
#include "kernels/cuda/counters/counters.h"
#include "kernels/probes/empty.h"

namespace blocksched {
namespace {

CountedBlocks observe(Gpu& gpu, const Case& benchmark) {
  constexpr std::uint64_t interval_ns = 20'000;
  constexpr std::size_t memory_bytes = std::size_t{64} << 20;
  CountedBlocks observed{.launched = 10'000'000};
  const auto launch = [&, shape = shape_of(place(gpu, benchmark.at("block_size")), observed.launched)] {
    gpu.launch(probes::empty_kernel(), shape);
    gpu.synchronize();
  };
  try {
    const auto sampler =
        cuda::make_sampler(gpu.device(), {{cuda::blocks_launched, ""}}, interval_ns, memory_bytes);
    launch();
    sampler->start();
    launch();
    sampler->stop();
    const bool whole = sampler->decode([&observed](const cuda::CounterSample& sample) {
      observed.samples.push_back({sample.begin_ns, sample.end_ns, sample.values.front()});
    });
    if (!whole) throw Disturbed({WarningKind::busy_host, "the counters' buffer overflowed"});
  } catch (const cuda::NoCounters& error) {
    throw Unsupported(error.what());
  } catch (const cuda::BadMetrics& error) {
    throw Unsupported(error.what());
  }
  return observed;
}

const Registration registration({
    .name = "extra/dispatch_counter",
    .question = "How fast does the GPU hand out blocks, by its own counter?",
    .position = 2030,
    .variants = {{"", {block_size_axis({32})}, {{"BLOCKSCHED_LOADS_CUPTI", "1"}}}},
    .metrics = {{"per_block", "ns", "time a block, by the slope of the sampled count", Role::headline},
                {"r_squared", "", "share of the variance that the line explains", Role::shown, Noise::steady,
                 Better::higher}},
    .measure = observe_then(observe, estimate_counted),
});

}  // namespace
}  // namespace blocksched
