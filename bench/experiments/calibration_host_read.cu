// How long does the GPU wait for a word of host memory?
//
// One thread reads mapped host memory again and again, each read waiting for the one before. A long run of
// reads less a short one is one sample. The number is the way over the bus and back, and so belongs to the
// machine and the slot, not to the GPU. Commands reach the GPU by the same way.
#include "kernels/probes/kernel.h"

namespace blocksched {
__global__ void read_host(volatile std::uint32_t* zero, std::uint32_t reads);
}

#ifdef __CUDACC__

__global__ void blocksched::read_host(volatile std::uint32_t* zero, std::uint32_t reads) {
  std::uint32_t offset = 0;
  for (std::uint32_t i = 0; i < reads; ++i) offset = zero[offset];
  *zero = offset;
}

#else

#include "bench/harness/gpu/gpu_experiment.h"
#include "bench/harness/gpu/launches.h"

namespace blocksched {
namespace {

std::vector<Samples> observe(Gpu& gpu, const Case& /*benchmark*/) {
  const probes::Kernel kernel(read_host);
  gpu.load(kernel.address());
  auto* const zero = gpu.flag();
  *zero = 0;
  std::vector<double> samples(8);
  for (auto& sample : samples) {
    sample = time_a_link(gpu, 8, 136, [&](std::uint32_t reads) { gpu.launch(kernel, {}, zero, reads); });
  }
  return {{"time", "ns", samples}};
}

const Registration registration({
    .name = "calibration/host_read",
    .question = "How long does the GPU wait for a word of host memory?",
    .metrics = {{"time", "ns", "median time of a read over the bus", Role::headline, Noise::launch}},
    .measure = observe_then(observe, estimate_medians),
});

}  // namespace
}  // namespace blocksched

#endif
