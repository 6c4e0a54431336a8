// From stamps, written here as the probe would, to records.
#include <blocksched/decoder.h>
#include <blocksched/trace_output.h>

#include <random>
#include <sstream>

#include "analysis/estimators/sm_use.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/error.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

using trace::Extent;
using trace::Slot;

constexpr trace::Clocks clocks{1'800'000'000'000'000'000, 32, 2};

struct Stamped {
  explicit Stamped(const Extent& shape) : extent(shape), slots(shape.slots_for(shape.blocks())) {}

  /// The common timer stood at `ns` past the tracer's start at the entry, and counts two cycles as one ns.
  void warp(std::uint64_t block, std::uint32_t index, std::uint64_t entry, std::uint64_t exit,
            std::uint64_t ns = 0, std::optional<std::uint64_t> lasted_ns = {}) {
    const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
    Slot* const first = &slots.at(block * extent.stride() + trace::head_slots);
    const auto shifted = low((exit - entry) >> trace::long_shift);
    first[index] = (exit - entry) >> 32 == 0 ? Slot{low(entry), low(exit)} : Slot{shifted, shifted};
    const auto start = clocks.now_ns + ns;
    const trace::Head head{start + lasted_ns.value_or((exit - entry) / 2), low(start >> trace::timer_shift),
                           7 + (low(exit >> 32) << trace::sm_bits)};
    if (index == 0) std::memcpy(first - trace::head_slots, &head, sizeof head);
  }

  [[nodiscard]] Recording decoded() const {
    std::ostringstream out;
    trace::Writer writer(
        out,
        R"({"uuid":"u","pid":1,"sm_count":8,"warps_per_sm":64,"mps":false,"timer_tick_ns":32,"sm_clock_mhz":2000})");
    writer.name("k");
    trace::Decoder(extent, slots.data(), extent.blocks(), clocks).write({extent.blocks()}, true, writer);
    writer.end();
    return parse_trace(bytes_of(out.str()), "f");
  }

  Extent extent;
  std::vector<Slot> slots;
};

TEST(Decoder, ABlockRunsFromItsFirstWarpToItsLastWhereverTheCounterWraps) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    Stamped stamped({{1, 1, 1}, {static_cast<std::uint32_t>(1 + random() % 1024), 1, 1}});
    const std::uint64_t near_a_wrap = ((1 + random() % 3) << (trial % 2 == 0 ? 32 : 52)) - random() % 3000;
    std::vector<Period> warps;
    for (std::uint32_t index = 0; index < stamped.extent.warps(); ++index) {
      const auto entry = near_a_wrap + 2 * (random() % 100);
      warps.push_back({entry, entry + 1 + random() % 4000});
      stamped.warp(0, index, entry, warps.back().end, 6400);
    }
    Period whole;
    for (const auto& one : warps) whole.cover(one);

    const auto recording = stamped.decoded();
    const auto& launch = recording.launches.at(0);
    const auto& block = launch.blocks[0];
    ASSERT_EQ(block.exit - block.entry, whole.length());
    ASSERT_EQ(block.start_ns, clocks.now_ns + 6400 - (warps[0].begin - whole.begin) / 2);
    ASSERT_EQ(std::pair(block.sm, block.flags), std::pair(std::uint16_t{7}, std::uint8_t{0}));
    for (const auto& warp : launch.warps) {
      ASSERT_EQ(warp.entry - block.entry, warps.at(warp.warp).begin - whole.begin);
      ASSERT_EQ(warp.exit - warp.entry, warps.at(warp.warp).length());
    }
  }
}

TEST(Decoder, AnHourLongBlockKeepsItsStartAndDuration) {
  constexpr std::uint64_t hour = 7'200'000'000'000;
  Stamped stamped({{1, 1, 1}, {32, 1, 1}});
  stamped.warp(0, 0, 5, 5 + hour, 64,
               hour / 2 + 20'000'000'000);  // The clock was a little slower than at first.
  const auto recording = stamped.decoded();
  const auto block = recording.launches.at(0).blocks[0];
  EXPECT_EQ(block.start_ns, clocks.now_ns + 64);
  EXPECT_NEAR(static_cast<double>(block.exit - block.entry), hour, 65'536);
  EXPECT_EQ(block.flags, BlockRecord::coarse);
}

TEST(Decoder, ABlockThatMovedToAnotherSmIsFlaggedAndTimedByTheCommonTimer) {
  Stamped stamped({{2, 1, 1}, {32, 1, 1}});
  stamped.warp(0, 0, 90'000'000, 40'000'000, 0, 2'400'000);
  stamped.warp(1, 0, 40'000'000, 90'000'000, 0, 2'400'000);
  const auto recording = stamped.decoded();
  for (const auto& block : recording.launches.at(0).blocks) {
    EXPECT_EQ(block.flags, BlockRecord::preempted);
    EXPECT_EQ(block.exit - block.entry, 4'800'000);
  }
}

TEST(Decoder, AnIdThatChangesItsCounterGivesNoClock) {
  Stamped stamped({{2, 1, 1}, {32, 1, 1}});
  stamped.warp(0, 0, 1000, 3000);
  stamped.warp(1, 0, 3400, 5400, 1216);
  EXPECT_EQ(stamped.decoded().launches.at(0).record.clock_cycles, 4400);
  stamped.warp(1, 0, 9'003'400, 9'005'400, 1216);
  const auto record = stamped.decoded().launches.at(0).record;
  EXPECT_EQ(record.flags, LaunchRecord::renumbered);
  EXPECT_EQ(record.clock_cycles, 0);
}

TEST(Decoder, EachBlockLastsAsLongAsItDidThoughTheClockMoves) {
  std::mt19937_64 random(5);
  for (unsigned trial = 0; trial < 100; ++trial) {
    constexpr std::uint32_t blocks = 200;
    const std::uint64_t usual = std::array{20'000U, 200'000U, 2'000'000U}.at(trial % 3);
    const bool together = usual > 1'000'000 && trial % 2 == 0;  // A single wave.
    const std::uint64_t step = (together ? usual : usual * blocks) * (20 + random() % 60) / 100;
    const double later = trial % 5 == 0 ? 0.5 : 0.52 + 0.01 * static_cast<double>(random() % 15);
    const auto ns_at = [=](std::uint64_t cycles) {
      return std::min(cycles, step) / 2 +
             static_cast<std::uint64_t>(later * static_cast<double>(cycles - std::min(cycles, step)));
    };
    Stamped stamped({{blocks, 1, 1}, {32, 1, 1}});
    std::vector<Period> truth;
    for (std::uint64_t block = 0, entry = 100; block < blocks; ++block) {
      const auto exit = entry + usual / 2 + random() % usual;
      truth.push_back({ns_at(entry), ns_at(exit)});
      stamped.warp(block, 0, entry, exit, ns_at(entry), truth.back().length());
      entry = (together ? entry : exit) + 300;
    }
    const auto recording = stamped.decoded();
    const auto& launch = recording.launches.at(0);
    ASSERT_EQ(launch.clocks.empty(), later == 0.5) << trial;
    for (const auto& block : launch.blocks) {
      // A short block takes its clock from the 170 µs around it.
      if (usual < 100'000 && std::abs(ns_between(step / 2, truth.at(block.block).end)) < 200'000) continue;
      ASSERT_NEAR(ns_between(launch.ns_of(block), truth.at(block.block).length()), 0, 300)
          << trial << ' ' << block.block;
    }
  }
}

TEST(Decoder, ALastBlockWhoseFirstWarpLeftEarlyGetsTheLatestClock) {
  Stamped stamped({{4, 1, 1}, {64, 1, 1}});
  constexpr std::uint64_t length = 3'200'000;
  for (std::uint64_t block = 0, ns = 0; block < 4; ns += block++ < 2 ? length / 2 : length) {
    stamped.warp(block, 0, 1 + block * length, 101 + block * length, ns);
    stamped.warp(block, 1, 1 + block * length, (block + 1) * length - 300);
  }
  const auto recording = stamped.decoded();
  const auto& launch = recording.launches.at(0);
  EXPECT_NEAR(ns_between(length, launch.ns_of(launch.blocks.back())), -300, 200);
  const std::array whole{LaunchAmong{&launch, {}}};
  EXPECT_NEAR(sm_use_of(whole, recording.about()).by_sm.at(0).busy_ns, 3 * length, 2000);
}

TEST(Decoder, AClockThatIsNoSmsIsRefused) {
  const auto with_clock = [](double clock) {
    std::ostringstream out;
    trace::Writer writer(out, "{}");
    const LaunchRecord launch{1};
    const BlockRecord block{0, 100};
    writer.name("k");
    writer.append(trace::Chunk::launch, &launch, 1);
    writer.append(trace::Chunk::clocks, &clock, 1);
    writer.append(trace::Chunk::blocks, &block, 1);
    writer.end();
    return parse_trace(bytes_of(out.str()), "f").launches.at(0).ns_of(block);
  };
  EXPECT_EQ(with_clock(0.75), 75);
  for (const double clock : {-1.0, 1e30, std::nan("")}) EXPECT_THROW(with_clock(clock), BadInput);
}

TEST(Decoder, CountsWhatWasNotWrittenAndWithholdsAWrongShape) {
  Stamped stamped({{3, 1, 1}, {64, 1, 1}});
  stamped.warp(1, 0, 100, 200);
  const auto partial = stamped.decoded();
  EXPECT_EQ(partial.launches.at(0).record.missing, 2);
  EXPECT_EQ(partial.launches[0].blocks[0].flags, BlockRecord::incomplete);
  stamped.warp(3, 0, 100, 200);
  EXPECT_EQ(stamped.decoded().launches.at(0).record.missing, 3);
}

TEST(Extent, NoLaunchIsGivenMoreThanItsRoom) {
  std::mt19937 random(4);
  const auto up_to = [&random](std::uint32_t most) {
    return static_cast<std::uint32_t>(1 + random() % most);
  };
  std::vector<Slot> slots(5000);
  for (int trial = 0; trial < 1000; ++trial) {
    const Extent extent{{up_to(40), up_to(3), up_to(2)}, {up_to(170), up_to(3), up_to(2)}};
    const std::uint64_t free = up_to(5000) - 1;
    const auto room = extent.blocks_in(free);
    const auto area = extent.area(slots.data(), room);
    ASSERT_LE(extent.slots_for(room), free);
    ASSERT_TRUE(room == extent.blocks() || extent.slots_for(room + 1) > free);
    const std::uint64_t end = area.depth == trace::Depth::any ? area.any_limit : area.last + 1;
    ASSERT_LE(room == 0 ? end : trace::head_slots + end, extent.slots_for(room));
  }
  EXPECT_EQ((Extent{{1U << 31, 60'000, 1}, {32, 1, 1}}.blocks_in(1000)), 0);
}

using TraceOutput = Shell;

TEST_F(TraceOutput, ReplacesOnlyATraceThatNobodyIsWriting) {
  write("source.cu", "int main() {}");
  EXPECT_THROW(trace::TraceOutput(path("source.cu"), "{}"), std::runtime_error);
  EXPECT_EQ(read("source.cu"), "int main() {}");
  {
    const trace::TraceOutput first(path("{pid}.trace"), "{}");
    EXPECT_EQ(first.path(), path(std::to_string(getpid()) + ".trace"));
    EXPECT_THROW(trace::TraceOutput(first.path(), "{}"), std::runtime_error);
  }
  EXPECT_NO_THROW(trace::TraceOutput(path("{pid}.trace"), "{}"));
  EXPECT_THROW(trace::TraceOutput("/dev/full", "{}"), std::runtime_error);
}

}  // namespace
}  // namespace blocksched::test
