#include <numeric>
#include <random>

#include "analysis/stats/sorting.h"
#include "tests/support/shell.h"
#include "tests/support/traced.h"

namespace blocksched::test {
namespace {

TEST(Kernels, HaveTheFiguresThatAPencilGives) {
  // SM 0 works for 3,000 of 3,600 ns, and SM 1 for the first 1,000.
  const Analyzed traced({Traced()
                             .launch("k")
                             .block(0, 0, 1000)
                             .block(1, 0, 1000)
                             .block(0, 1200, 1000)
                             .block(0, 2600, 1000)
                             .file()});
  const auto use = traced.use("k");
  EXPECT_EQ(use.mean_ns, 3600);
  EXPECT_EQ(use.achieved_occupancy, 0.5);
  EXPECT_EQ(use.possible_occupancy, 0.5);
  EXPECT_EQ(use.imbalance, 0.5);
  EXPECT_EQ(use.tail_ns, 2600);
  EXPECT_THAT(use.lost_cycles.cycles, testing::ElementsAre(200, 400));
  EXPECT_DOUBLE_EQ(use.lost.share, 600.0 / 4600);
  const auto shares = traced.kernel("k").occupancy.value_or(OccupancySeries{}).shares;
  EXPECT_DOUBLE_EQ(shares.at(0), 0.25);
  EXPECT_DOUBLE_EQ(shares.at(17), 0);
  EXPECT_NEAR(std::reduce(shares.begin(), shares.end()) * 60, 4000.0 * 2 / 16, 1e-9);
}

TEST(Kernels, PlantedGapsComeBackAtAnyOccupancy) {
  std::mt19937 random(2);
  for (std::uint32_t slots = 1; slots <= 8; ++slots) {
    Traced made;
    made.launch("k", slots);
    std::vector<std::uint64_t> free(slots);
    for (int block = 0; block < 200; ++block) {
      auto& slot = *std::ranges::min_element(free);
      const auto length = 20'000 + random() % 20'000;
      made.block(0, slot, length);
      slot += length + 300;
    }
    const auto use = Analyzed({made.file()}).use("k");
    EXPECT_EQ(use.lost.count + use.unexplained.count, 200 - slots);
    EXPECT_GE(use.lost.count, 190);
    EXPECT_THAT(use.lost_cycles.cycles, testing::ElementsAre(300));
  }
}

TEST(Kernels, GapsBesideOtherWorkAreNotLost) {
  Traced made;
  made.launch("long gap").block(0, 0, 1000).block(0, 1300, 1000).block(0, 9000, 1000);
  made.launch("half the room", 2);
  for (std::uint64_t i = 0; i < 10; ++i) made.block(0, 20'000 + 800 * i, 500);
  made.launch("neighbour").block(1, 42'000, 3000);
  made.launch("beside").block(0, 40'000, 1000).block(0, 41'300, 1000).block(0, 42'600, 1000);
  const Analyzed traced({made.file()});
  EXPECT_EQ(std::pair(traced.use("long gap").lost.count, traced.use("long gap").unexplained.count),
            std::pair(1UL, 1UL));
  EXPECT_EQ(std::pair(traced.use("half the room").lost.count, traced.use("half the room").unexplained.count),
            std::pair(0UL, 8UL));
  EXPECT_EQ(std::pair(traced.use("beside").lost.count, traced.use("beside").beside_traced.count),
            std::pair(1UL, 1UL));
}

TEST(Kernels, ALaunchWithDroppedBlocksGivesDurationsOnly) {
  Traced made;
  made.launch("k").block(0, 0, 1000);
  made.record().blocks += made.record().dropped = 5;
  const Analyzed traced({made.file()});
  EXPECT_EQ(traced.kernel("k").dropped, 5);
  EXPECT_EQ(count(traced.kernel("k").blocks.cycles), 1);
  EXPECT_FALSE(traced.kernel("k").use);
}

TEST(Kernels, AThrottledLaunchHasItsOwnClockAndAShortOneTheUsual) {
  Traced made;
  const auto add = [&made](const char* name, std::uint64_t cycles, std::uint64_t ns) {
    made.launch(name).block(0, 0, cycles);
    made.record().clock_cycles = cycles;
    made.record().clock_ns = ns;
    made.record().clock_sms = 1;
  };
  add("usual", 90'000'000'000, 90'000'000'000);
  add("throttled", 70'000, 100'000);
  add("short", 81, 460);
  const Analyzed traced({made.file()});
  EXPECT_EQ(mean(traced.kernel("throttled").blocks.ns), 100'000);
  EXPECT_EQ(mean(traced.kernel("short").blocks.ns), 81);
}

TEST(Kernels, ShortLaunchesShowTheirClockTogether) {
  Traced made;
  for (std::uint64_t launch = 0; launch < 200; ++launch) {
    made.launch("k").block(0, 10'000 * launch, 4000).last_block().start_ns += 2500 * launch;
  }
  const Analyzed traced({made.file()});
  EXPECT_THAT(traced.kernel("k").blocks.ns.cycles, testing::ElementsAre(5000));
}

TEST(Preemption, IsNotABandOfHeavyBlocks) {
  std::mt19937 random(1);
  Traced made;
  made.launch("k", 8);
  std::vector<std::uint64_t> free(32);
  for (int block = 0; block < 6000; ++block) {
    const auto slot = std::ranges::min_element(free);
    const auto length = block > 1000 && block < 5000 && block % 100 < 20 ? 570'000 + random() % 60'000
                                                                         : 1000 + random() % 100;
    made.block(static_cast<int>(slot - free.begin()) % 4, *slot, length);
    *slot += length + 300;
  }
  EXPECT_EQ(count(Analyzed({made.file()}).kernel("k").blocks.preempted), 0);
}

Traced waves_of(const std::vector<std::uint64_t>& lengths) {
  Traced made;
  made.launch("k");
  std::uint64_t start = 0;
  for (const auto length : lengths) {
    for (int sm = 0; sm < 4; ++sm) made.block(sm, start, length);
    start += length + 300;
  }
  return made;
}

std::uint64_t preempted_among(const std::vector<std::uint64_t>& lengths) {
  return count(Analyzed({waves_of(lengths).file()}).kernel("k").blocks.preempted);
}

TEST(Preemption, IsAPauseOfEverySmAndNotWorkThatVaries) {
  EXPECT_EQ(preempted_among({9000, 9000, 2'400'000, 9000, 2'410'000}), 8);
  EXPECT_EQ(preempted_among({1'000'000, 1'000'000, 3'400'000, 1'000'000}), 4);
  EXPECT_EQ(preempted_among({2'400'000, 9000, 9000}), 0);
  EXPECT_EQ(preempted_among({9000, 200'000, 900'000, 3'000'000, 9'000'000}), 0);
  EXPECT_EQ(preempted_among({9000, 900'000, 900'000, 9000}), 0);
  auto straggler = waves_of({9000, 9000});
  straggler.block(0, 20'000, 2'400'000).block(0, 2'420'300, 9000);
  EXPECT_EQ(count(Analyzed({straggler.file()}).kernel("k").blocks.preempted), 0);
}

TEST(Preemption, OfASingleWaveShowsAgainstItsLike) {
  const auto preempted = [](int odd_launches, std::uint64_t factor, std::uint64_t pause) {
    Traced made;
    for (int launch = 0; launch < 12; ++launch) {
      made.launch("k");
      for (int sm = 0; sm < 4; ++sm) {
        const auto length = 100'000 + 3000 * static_cast<std::uint64_t>(sm);
        made.block(sm, 50'000'000ULL * static_cast<unsigned>(launch),
                   launch < odd_launches ? factor * length + pause : length);
      }
    }
    return count(Analyzed({made.file()}).kernel("k").blocks.preempted);
  };
  EXPECT_EQ(preempted(2, 1, 2'400'000), 8);
  EXPECT_EQ(preempted(2, 25, 0), 0);
  EXPECT_EQ(preempted(5, 1, 2'400'000), 0);
  EXPECT_EQ(preempted(2, 1, 40'000'000), 0);
}

TEST(Preemption, IsNotALowerClock) {
  Traced made;
  for (unsigned launch = 0; launch < 12; ++launch) {
    made.launch("k");
    for (int sm = 0; sm < 4; ++sm) made.block(sm, 50'000'000ULL * launch, 5'000'000);
    made.record().clock_sms = 1;
    made.record().clock_cycles = 5'000'000;
    made.record().clock_ns = launch < 2 ? 6'600'000 : 5'000'000;
  }
  const Analyzed analyzed({made.file()});
  EXPECT_EQ(count(analyzed.kernel("k").blocks.preempted), 0);
  EXPECT_EQ(analyzed.kernel("k").blocks.ns.cycles.back(), 6'600'000);
}

TEST(Sessions, OneProcessOnTwoGpusHasTwoNames) {
  const auto first = Traced(7).launch("k").block(0, 0, 100).file();
  auto second = first;
  second.replace(second.find(R"("uuid":"u")"), 10, R"("uuid":"v")");
  const Analyzed analyzed({first, second});
  EXPECT_EQ(analyzed.sessions.at(0).names.at(0), "7#1");
  EXPECT_EQ(analyzed.sessions.at(1).names.at(0), "7#2");
}

TEST(Overlap, MatchesACountOfEveryNanosecond) {
  constexpr std::size_t steps = 60;
  constexpr std::uint64_t step = 1000;
  std::mt19937 random(6);
  for (int trial = 0; trial < 50; ++trial) {
    Traced made;
    std::array<std::array<unsigned, steps>, 4> kernels{};  // On each SM at each step, as bits.
    for (const unsigned bit : {1U, 2U}) {
      made.launch(bit == 1 ? "a" : "b", 8);
      for (int block = 0; block < 8; ++block) {
        const auto sm = random() % 4;
        const auto start = random() % 50;
        const auto length = 1 + random() % 9;
        made.block(static_cast<int>(sm), start * step, length * step);
        for (auto at = start; at < start + length; ++at) kernels.at(sm).at(at) |= bit;
      }
    }
    const Analyzed traced({made.file()});
    auto overlap =
        traced.analysis.sharing.overlaps.empty() ? Overlap{} : traced.analysis.sharing.overlaps.at(0);
    std::uint64_t anywhere = 0;
    for (std::size_t at = 0; at < steps; ++at) {
      anywhere += (kernels[0][at] | kernels[1][at] | kernels[2][at] | kernels[3][at]) == 3 ? 1 : 0;
    }
    // Each stretch is short by the timer's error.
    ASSERT_EQ((overlap.on_gpu_ns + step - 1) / step, anywhere);
    for (std::uint16_t sm = 0; sm < 4; ++sm) {
      ASSERT_EQ((overlap.on_sm_ns[sm] + step - 1) / step, std::ranges::count(kernels.at(sm), 3U));
    }
  }
}

TEST(Overlap, WithinTheTimersErrorIsNone) {
  EXPECT_THAT(Analyzed({Traced().launch("a").block(0, 0, 1000).launch("b").block(0, 970, 1000).file()})
                  .analysis.sharing.overlaps,
              testing::IsEmpty());
}

TEST(Processes, ShareAnSmOnlyWhereItsCounterAgrees) {
  const auto shared_sms = [](int shift, int sms) {
    Traced first(1, "true");
    Traced second(2, "true");
    first.launch("a");
    second.launch("b");
    for (int sm = 0; sm < sms; ++sm) {
      first.block(sm, 0, 500'000);
      second.block(sm, 100'000, 500'000, (sm + shift) % 4);
    }
    const Analyzed traced({first.file(), second.file()});
    EXPECT_EQ(traced.analysis.sharing.together_ns, 400'000 - 32);
    return traced.analysis.sharing.overlaps.at(0).on_sm_ns.size();
  };
  EXPECT_EQ(shared_sms(0, 4), 4);
  EXPECT_EQ(shared_sms(1, 4), 0);
  EXPECT_EQ(shared_sms(0, 2), 0);  // They may be the two halves of each GPC.
}

TEST(Processes, ThatRanOneAfterAnotherTookNoTurns) {
  const auto at = [](int pid) {
    return Traced(pid).launch("k").block(0, 1'000'000'000ULL * static_cast<unsigned>(pid), 1000).file();
  };
  EXPECT_FALSE(Analyzed({at(1), at(2), at(3)}).analysis.sharing.turn_ns);
  EXPECT_THAT(refusal([&] { Analyzed({at(1), at(1)}); }), HasSubstr("the same trace"));
}

std::vector<std::string> recorded_pair(const std::string& name) {
  return {data_file("traced/" + name + "_a.trace"), data_file("traced/" + name + "_b.trace")};
}

TEST(RecordedProcesses, WithoutMpsTakeTurns) {
  const Analyzed traced(recorded_pair("turns"));
  EXPECT_EQ(traced.analysis.sharing.together_ns, 0);
  EXPECT_NEAR(traced.analysis.sharing.turn_ns.value_or(0), 2.25e6, 0.2e6);
  EXPECT_EQ(traced.sessions[0].matches.at(1).same.size(), 45);
  EXPECT_LT(traced.kernel("child").blocks.cycles.cycles.back(), 250'000);
}

TEST(RecordedProcesses, ShowTheirPausesAloneAsTogether) {
  const auto pair = recorded_pair("turns");
  for (const auto& [file, kernel] : {std::pair{pair[0], "parent"}, {pair[1], "child"}}) {
    const Analyzed alone({file});
    EXPECT_EQ(count(alone.kernel(kernel).blocks.preempted), 400);
    EXPECT_NEAR(mean(alone.kernel(kernel).blocks.cycles), 232'854, 2);
  }
}

TEST(RecordedProcesses, UnderMpsRunTogetherOnSmsThatTheyMayNumberDifferently) {
  const Analyzed whole(recorded_pair("mps"));
  EXPECT_GT(whole.analysis.sharing.together_ns, 0.8 * whole.kernel("child").total_ns);
  // The first client renumbers ten SMs after its first launch.
  EXPECT_EQ(whole.sessions[0].matches.at(1).same.at(&whole.recordings[1].launches.back()).size(), 10);
  EXPECT_EQ(whole.analysis.sharing.overlaps.at(0).on_sm_ns.size(), 122);
  const Analyzed halves(recorded_pair("half"));
  EXPECT_EQ(halves.recordings[0].process.value_or(TracedProcess{}).sm_count, 66);
  EXPECT_THAT(halves.analysis.sharing.overlaps.at(0).on_sm_ns, testing::IsEmpty());
}

TEST(Bins, HoldEveryValueOnce) {
  std::mt19937_64 random(8);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<std::uint64_t> values(1 + random() % 400);
    for (auto& value : values) {
      value = random() % (random() % 200 == 0 ? 1ULL << 40 : 1 + static_cast<unsigned>(trial));
    }
    const auto most = 1 + random() % 30;
    const auto bins = bins_of(histogram_of(values), most);
    ASSERT_LE(bins.size(), most);
    std::uint64_t all = 0;
    for (const auto& bin : bins) {
      ASSERT_EQ(bin.count, std::ranges::count_if(
                               values, [&bin](auto value) { return bin.low <= value && value <= bin.high; }));
      all += bin.count;
    }
    ASSERT_EQ(all, values.size());
    sort_nearly_sorted(std::span(values));
    ASSERT_TRUE(std::ranges::is_sorted(values));
  }
}

}  // namespace
}  // namespace blocksched::test
