// For a toolkit without PM sampling.
#include "kernels/cuda/counters/counters.h"

namespace blocksched::cuda {
namespace {

[[noreturn]] void refuse() {
  throw NoCounters("this build has no PM sampling; build it with CUDA 12.6 or newer, and its CUPTI");
}

}  // namespace

std::unique_ptr<Chip> chip_named(const std::string& /*name*/) { refuse(); }
std::unique_ptr<Chip> chip_of(int /*device*/) { refuse(); }
std::unique_ptr<Sampler> make_sampler(int /*device*/, const std::vector<CounterMetric>& /*metrics*/,
                                      std::uint64_t /*interval_ns*/, std::size_t /*memory_bytes*/) {
  refuse();
}

}  // namespace blocksched::cuda
