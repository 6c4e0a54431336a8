// Before Hopper, %globaltimer and events tick about once a microsecond.
#include "analysis/estimators/sweep.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"
#include "tests/support/traced.h"

namespace blocksched::test {
namespace {

/// Two slots on each SM, and blocks that are shorter than a tick.
std::string short_blocks(std::uint64_t tick_ns, unsigned seed) {
  std::mt19937 random(seed);
  Traced traced;
  traced.with_tick(tick_ns).launch("k", 2);
  std::array<std::uint64_t, 8> free_at{};
  for (int block = 0; block < 400; ++block) {
    auto* const slot = std::ranges::min_element(free_at);
    const std::uint64_t length = 400 + random() % 300;
    traced.block(static_cast<int>(slot - free_at.data()) / 2, *slot, length);
    *slot += length + 100;
  }
  return traced.file();
}

TEST(CoarseTimer, OccupancyOverTimeAndTheTailStayTrue) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Analyzed fine({short_blocks(1, seed)});
    const Analyzed coarse({short_blocks(1024, seed)});
    const auto expected = fine.kernel("k").occupancy.value().shares;
    EXPECT_THAT(coarse.kernel("k").occupancy.value().shares,
                testing::Pointwise(testing::DoubleNear(0.15), expected));
    EXPECT_LE(std::ranges::max(coarse.kernel("k").occupancy.value().shares), 1);
    EXPECT_NEAR(coarse.use("k").tail_ns, fine.use("k").tail_ns, 200);
    EXPECT_DOUBLE_EQ(coarse.use("k").achieved_occupancy, fine.use("k").achieved_occupancy);
    EXPECT_EQ(coarse.use("k").lost.count, fine.use("k").lost.count);
    for (std::size_t i = 0; i < 400; ++i) {
      const double early = ns_between(coarse.recordings[0].launches[0].blocks[i].start_ns,
                                      fine.recordings[0].launches[0].blocks[i].start_ns);
      ASSERT_TRUE(early >= 0 && early < 1024) << early;
    }
  }
}

TEST(CoarseTimer, KernelsThatFollowEachOtherDoNotOverlap) {
  for (std::uint64_t phase = 0; phase < 1024; phase += 50) {
    Traced traced;
    traced.with_tick(1024).launch("a").block(0, phase, 5000).launch("b").block(0, phase + 5010, 5000);
    EXPECT_THAT(Analyzed({traced.file()}).analysis.sharing.overlaps, testing::IsEmpty()) << phase;
  }
}

TEST(CoarseTimer, ASweepIsAcceptedAndKeepsItsSlope) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    auto sweep = line(0.6, 500, seed);
    const auto exact = line(0.6, 0);
    for (std::size_t i = 0; i < sweep.time_ns.size(); ++i) {
      const double phase = std::fmod(sweep.time_ns[i], 1024);
      sweep.time_ns[i] = 1024 * std::floor((exact.time_ns[i] + phase) / 1024);
    }
    ProcessResult result;
    EXPECT_NEAR(fit_sweep("s", sweep, result).slope, 0.6, 0.002);
    EXPECT_EQ(result.status, Status::ok) << seed;
  }
}

}  // namespace
}  // namespace blocksched::test
