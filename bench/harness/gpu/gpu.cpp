#include "bench/harness/gpu/gpu.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/model/error.h"
#include "bench/harness/gpu/identity.h"
#include "bench/harness/host_timing.h"
#include "kernels/cuda/device.h"
#include "kernels/cuda/nvtx_range.h"
#include "kernels/probes/clock.h"
#include "kernels/probes/empty.h"

namespace blocksched {
namespace {

DeviceLimits limits_of(const cudaDeviceProp& properties) {
  return {.sm_count = properties.multiProcessorCount,
          .warp_size = properties.warpSize,
          .threads_per_sm = properties.maxThreadsPerMultiProcessor,
          .blocks_per_sm = properties.maxBlocksPerMultiProcessor,
          .shared_bytes_per_sm = static_cast<int>(properties.sharedMemPerMultiprocessor),
          .shared_bytes_per_block =
              static_cast<int>(std::max(properties.sharedMemPerBlock, properties.sharedMemPerBlockOptin)),
          .reserved_shared_bytes = static_cast<int>(properties.reservedSharedMemPerBlock),
          .cooperative_launch = properties.cooperativeLaunch != 0,
          .cluster_launch = properties.clusterLaunch != 0,
          .cuda_version = std::min(cuda::driver_version(), CUDART_VERSION)};
}

}  // namespace

Gpu::Gpu(const std::string& device)
    : device_(find_device(device)),
      properties_(cuda::device_properties(device_)),
      cpus_(open_nearby(device_, properties_)),
      limits_(limits_of(properties_)),
      nvml_(cuda::uuid_text(properties_.uuid)),
      own_stream_(cuda::make_stream()),
      stream_(own_stream_.get()) {
  limits_.code_capability = load(probes::empty_kernel().address()).ptxVersion;
  std::set<std::uint32_t> sms;
  for (const auto& block : Gpu::watch(100'000).blocks) sms.insert(block.sm);
  environment_ = describe_gpu(device_, properties_, nvml_);
  environment_.sms_seen = static_cast<int>(sms.size());
  environment_.usable_cpus = static_cast<int>(cpus_.usable.size());
  environment_.cpus_near_gpu = cpus_.near_gpu;
}

Gpu::Redirect::Redirect(Gpu& gpu, cudaStream_t stream, std::optional<int> sm_count)
    : gpu_(&gpu),
      stream_(std::exchange(gpu.stream_, stream)),
      sm_count_(std::exchange(gpu.limits_.sm_count, sm_count.value_or(gpu.limits_.sm_count))) {}

Gpu::Redirect::~Redirect() {
  gpu_->stream_ = stream_;
  gpu_->limits_.sm_count = sm_count_;
}

const cudaFuncAttributes& Gpu::load(const void* kernel) {
  const auto [entry, fresh] = loaded_.try_emplace(kernel);
  auto& attributes = entry->second;
  if (!fresh) return attributes;
  cuda::check(cudaFuncGetAttributes(&attributes, kernel));
  cuda::check(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           limits_.shared_bytes_per_block - static_cast<int>(attributes.sharedSizeBytes)));
  return attributes;
}

void Gpu::wear_streams() {
  if (worn_) return;
  for (const auto& stream : cuda::make_streams(8)) {
    gate_.hold(stream.get(), [&stream] {
      for (int i = 0; i < 160; ++i) cuda::check(probes::empty_kernel().launch({}, stream.get()));
    });
  }
  worn_ = true;
}

unsigned Gpu::largest_cluster(const void* kernel, int block_size, int shared_bytes) {
  if (!limits_.cluster_launch) return 0;
  load(kernel);
  // The grid is a multiple of every cluster size up to 8.
  const cudaLaunchConfig_t config{dim3(840),
                                  dim3(static_cast<unsigned>(block_size)),
                                  static_cast<std::size_t>(shared_bytes),
                                  stream_,
                                  nullptr,
                                  0};
  int size = 0;
  cuda::check(cudaOccupancyMaxPotentialClusterSize(&size, kernel, &config));
  return static_cast<unsigned>(size);
}

void Gpu::require(Feature feature) const {
  if (const auto lack = lack_of(limits_, feature)) throw Unsupported(*lack);
}

int Gpu::occupancy(const void* kernel, int block_size, int shared_bytes) {
  load(kernel);
  int blocks = 0;
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_size,
                                                            static_cast<std::size_t>(shared_bytes)));
  return blocks;
}

Watch Gpu::watch(std::uint64_t cycles) {
  const cuda::NvtxRange range("watch the clock");
  gate_.rethrow_blocking();  // Under a profiler, every further kernel would only cost time.
  const auto kernel = probes::watch_kernel();
  const auto blocks =
      static_cast<std::uint32_t>(occupancy(kernel.address(), filling_block_size, 0) * limits_.sm_count);
  const auto records = scratch<probes::WatchRecord>(blocks);
  const auto start = HostClock::now();
  cuda::check(cudaEventRecord(watch_start_.get(), stream_));
  launch(kernel, {blocks, filling_block_size}, records.data(), cycles);
  cuda::check(cudaEventRecord(watch_end_.get(), stream_));

  const auto downloaded = download(records);
  Watch result{.blocks = {}, .event_ns = elapsed_ns(watch_start_, watch_end_), .host_ns = ns_since(start)};
  for (const auto& block : downloaded) {
    result.blocks.push_back({block.sm, block.start_ns, block.ns, block.cycles, block.longest_pause_cycles});
  }
  return result;
}

std::vector<std::string> Gpu::throttle_reasons() {
  return nvml_.throttle_reasons().value_or(std::vector<std::string>{});
}

}  // namespace blocksched
