#include "bench/harness/planning.h"

#include <algorithm>
#include <set>

#include "analysis/model/error.h"
#include "tests/support/shell.h"

#if BLOCKSCHED_HAVE_CUDA
#include <cuda_occupancy.h>
#endif

namespace blocksched::test {
namespace {

struct Published {
  const char* name;
  int capability;
  int sms;
  int threads_per_sm;
  int blocks_per_sm;
  int shared_kib;

  [[nodiscard]] DeviceLimits limits() const {
    const int reserved = capability >= 80 ? 1024 : 0;
    return {.sm_count = sms,
            .warp_size = 32,
            .threads_per_sm = threads_per_sm,
            .blocks_per_sm = blocks_per_sm,
            .shared_bytes_per_sm = shared_kib * 1024,
            .shared_bytes_per_block = capability < 70 ? 48 * 1024 : shared_kib * 1024 - reserved,
            .reserved_shared_bytes = reserved,
            .cooperative_launch = true,
            .cluster_launch = capability >= 90,
            .code_capability = capability,
            .cuda_version = 12090};
  }

  [[nodiscard]] int most_blocks(int block_size) const {
    return std::min(blocks_per_sm, threads_per_sm / ((block_size + 31) / 32 * 32));
  }
};

// An SM's limits are those of cuda::arch_traits in NVIDIA's CCCL.
constexpr std::array<Published, 16> gpus{{{"P100", 60, 56, 2048, 32, 64},
                                          {"GTX 1080 Ti", 61, 28, 2048, 32, 96},
                                          {"Jetson TX2", 62, 2, 2048, 32, 64},
                                          {"V100", 70, 80, 2048, 32, 96},
                                          {"T4", 75, 40, 1024, 16, 64},
                                          {"A100", 80, 108, 2048, 32, 164},
                                          {"A100 MIG 1g", 80, 14, 2048, 32, 164},
                                          {"RTX 3090", 86, 82, 1536, 16, 100},
                                          {"Jetson AGX Orin", 87, 16, 1536, 16, 164},
                                          {"RTX 4090", 89, 128, 1536, 24, 100},
                                          {"H100", 90, 132, 2048, 32, 228},
                                          {"H100 MIG 1g", 90, 16, 2048, 32, 228},
                                          {"B200", 100, 148, 2048, 32, 228},
                                          {"B300", 103, 148, 2048, 32, 228},
                                          {"Jetson Thor", 110, 20, 1536, 24, 228},
                                          {"RTX 5090", 120, 170, 1536, 24, 100}}};

TEST(Planning, ForcesOneBlockWhereABlockCanTakeOverHalfAnSm) {
  for (const auto& gpu : gpus) {
    for (const int block_size : {1, 32, 1024}) {
      EXPECT_EQ(shared_bytes_for(gpu.limits(), block_size, 1),
                gpu.capability == 61 ? std::nullopt : std::optional(gpu.limits().shared_bytes_per_block))
          << gpu.name;
    }
  }
}

TEST(Planning, ForcesTheCountsThatThreadsAllowAndNoOther) {
  for (const auto& gpu : gpus) {
    // Dispatch has no plateau without its control at half occupancy.
    EXPECT_TRUE(shared_bytes_for(gpu.limits(), 32, gpu.blocks_per_sm / 2)) << gpu.name;
    for (const int block_size : {1, 96, 257, 1024}) {
      for (const int blocks : {2, 3, 4, 8, 12, 16, 32, 64}) {
        EXPECT_EQ(shared_bytes_for(gpu.limits(), block_size, blocks).has_value(),
                  blocks <= gpu.most_blocks(block_size))
            << gpu.name << ", " << blocks << " of " << block_size;
      }
    }
  }
}

TEST(Planning, NvidiasOccupancyCalculatorConfirmsEveryPlan) {
#if BLOCKSCHED_HAVE_CUDA
  for (const auto& gpu : gpus) {
    const auto limits = gpu.limits();
    cudaOccDeviceProp device;
    device.computeMajor = gpu.capability / 10;
    device.computeMinor = gpu.capability % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = limits.threads_per_sm;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = limits.warp_size;
    device.sharedMemPerBlock = 49152;
    device.sharedMemPerMultiprocessor = static_cast<std::size_t>(limits.shared_bytes_per_sm);
    device.numSms = limits.sm_count;
    device.sharedMemPerBlockOptin = static_cast<std::size_t>(limits.shared_bytes_per_block);
    device.reservedSharedMemPerBlock = static_cast<std::size_t>(limits.reserved_shared_bytes);
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = 16;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
    const cudaOccDeviceState state;
    for (const int block_size : {1, 32, 33, 96, 256, 257, 512, 800, 1024}) {
      for (int blocks = 1; blocks <= 64; ++blocks) {
        const auto bytes = shared_bytes_for(limits, block_size, blocks);
        if (!bytes) continue;
        cudaOccResult result{};
        const auto status = cudaOccMaxActiveBlocksPerMultiprocessor(
            &result, &device, &kernel, &state, block_size, static_cast<std::size_t>(*bytes));
        if (status == CUDA_OCC_ERROR_UNKNOWN_DEVICE && gpu.capability > 90) continue;  // An older toolkit.
        ASSERT_EQ(status, CUDA_OCC_SUCCESS) << gpu.name;
        ASSERT_EQ(result.activeBlocksPerMultiprocessor, blocks)
            << gpu.name << ", " << block_size << " threads";
      }
    }
  }
#else
  GTEST_SKIP() << "this build has no CUDA";
#endif
}

TEST(Planning, FillingBlocksLeaveNoThreadSlot) {
  for (const auto& gpu : gpus) {
    EXPECT_EQ(gpu.most_blocks(filling_block_size) * filling_block_size, gpu.threads_per_sm) << gpu.name;
  }
}

TEST(Planning, TheShortestSweepKeepsItsSizesOnEveryGpu) {
  std::mt19937 random(5);
  for (const auto& gpu : gpus) {
    const std::int64_t wave = std::int64_t{gpu.sms} * gpu.blocks_per_sm;
    const auto points = sweep_points(spread_grids(200'000, 10), wave, 10, random);
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), 10) << gpu.name;
  }
}

TEST(Planning, FeaturesFollowTheGpuTheCodeAndTheSoftware) {
  for (const auto& gpu : gpus) {
    SCOPED_TRACE(gpu.name);
    auto limits = gpu.limits();
    const auto has = [&limits](Feature feature) { return !lack_of(limits, feature); };
    EXPECT_TRUE(has(Feature::cooperative_launch));
    EXPECT_EQ(has(Feature::large_arguments), gpu.capability >= 70);
    for (const auto feature : {Feature::clusters, Feature::dependent_launch, Feature::dependent_edges}) {
      EXPECT_EQ(has(feature), gpu.capability >= 90);
    }
    limits.cuda_version = 12000;
    EXPECT_EQ(has(Feature::dependent_launch), gpu.capability >= 90);
    EXPECT_FALSE(has(Feature::dependent_edges) || has(Feature::large_arguments));
    limits.code_capability = 60;
    EXPECT_FALSE(has(Feature::dependent_launch));
  }
}

TEST(Planning, PointsAreWholeWavesInShuffledOrder) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 200; ++trial) {
    const auto wave = static_cast<std::int64_t>(1 + random() % 6000);
    const auto points = sweep_points(spread_grids(2'000'000, 10), wave, 20, random);
    ASSERT_EQ(points.size(), 20);
    ASSERT_EQ(std::set(points.begin(), points.end()).size(), 10);
    ASSERT_NEAR(std::ranges::max(points), 2e6, static_cast<double>(wave) / 2);
    ASSERT_FALSE(std::is_sorted(points.begin(), points.begin() + 10));
    for (const auto point : points) ASSERT_TRUE(point > 0 && point % wave == 0);
  }
}

TEST(Planning, RefusesGridsThatRoundToOneWave) {
  std::mt19937 random(7);
  EXPECT_THROW(sweep_points(std::vector<std::int64_t>{10, 20, 30}, 132, 20, random), CannotMeasure);
}

}  // namespace
}  // namespace blocksched::test
