// Damaged, odd and oversized input.
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutation.h"
#include "tests/support/shell.h"
#include "tests/support/traced.h"

namespace blocksched::test {
namespace {

using fuzz::Kind;

class Mutants : public testing::TestWithParam<std::pair<Kind, int>> {};

TEST_P(Mutants, GiveAnAnswerOrARefusal) {
  const auto [kind, rounds] = GetParam();
  const auto samples = fuzz::samples(kind);
  for (const auto& sample : samples) ASSERT_TRUE(fuzz::Exercise(sample).run());
  fuzz::Mutator mutator(1);
  int taken = 0;
  for (int round = 0; round < rounds; ++round) {
    auto input = mutator.one_of(samples);
    for (int change = 0; change <= round % 3; ++change) mutator.mutate(input);
    ASSERT_NO_THROW(taken += fuzz::Exercise(input).run() ? 1 : 0) << "round " << round;
  }
  EXPECT_GT(taken, rounds / 20);
  EXPECT_LT(taken, rounds);
}

INSTANTIATE_TEST_SUITE_P(Readers, Mutants,
                         testing::Values(std::pair(Kind::run, 60), std::pair(Kind::blocks, 100),
                                         std::pair(Kind::program, 40), std::pair(Kind::table, 500),
                                         std::pair(Kind::rules, 300)),
                         [](const auto& one) { return std::string(name_of(one.param.first)); });

std::string refusal_of_run(const std::function<void(blocksched::Run&)>& change) {
  auto run = fuzz::with_rows({"block/turnaround/block_size:32"});
  change(run);
  return refusal([&run] { parse_run(run_file_text(run), "f"); });
}

std::string refusal_of_trace(const std::string& file) {
  return refusal([&file] {
    if (!parse_program(bytes_of(file), "f")) parse_trace(bytes_of(file), "f");
  });
}

TEST(Readers, TakeNoNumberThatItsFieldCannotHold) {
  const auto text = run_file_text(fuzz::with_rows({}));
  const auto with_sms = [&text](const std::string& number) {
    return std::string(text).replace(text.find(R"("sm_count":132)") + 11, 3, number);
  };
  for (const auto* const number : {"4294967428", "132.5", "1e300", "-2147483649", "true", "null", "[1]"}) {
    EXPECT_THAT(refusal([&] { parse_run(with_sms(number), "f"); }), HasSubstr("'sm_count' cannot be"));
  }
  EXPECT_EQ(parse_run(with_sms("132.0"), "f").environment.gpu.sm_count, 132);
  for (const double value : {1e300, 1e-320}) {
    EXPECT_THAT(refusal_of_run([=](auto& run) { run.results[0].processes[0].metrics["gap_mean"] = value; }),
                HasSubstr("'gap_mean' cannot be"));
  }

  auto made = fuzz::made_program();
  made.samples[0].value = 1e308;
  EXPECT_THAT(refusal_of_trace(made.bytes()), HasSubstr("no sample"));
  made.header["rank"] = 4'294'967'296;
  EXPECT_THAT(refusal_of_trace(made.bytes()), HasSubstr("'rank' cannot be"));
}

TEST(Readers, RefuseARunThatContradictsItself) {
  EXPECT_THAT(refusal_of_run([](auto& run) { run.results.push_back(run.results[0]); }),
              HasSubstr("two rows are named"));
  EXPECT_THAT(refusal_of_run([](auto& run) { run.results[0].processes[0].sm_clock_mhz = 0; }),
              HasSubstr("no SM's clock"));
  for (const auto& bins : {Histogram{{2, 1}, {1, 1}}, Histogram{{1}, {0}}, Histogram{{UINT64_MAX}, {1}}}) {
    EXPECT_THAT(refusal_of_run([&](auto& run) { run.results[0].processes[0].observations["gaps"] = bins; }),
                HasSubstr("no histogram"));
  }
}

TEST(Readers, HoldARunToItsLimits) {
  EXPECT_THAT(refusal_of_run([](auto& run) { run.results[0].metrics.resize(257); }),
              HasSubstr("limit of 256"));
  EXPECT_THAT(refusal_of_run([](auto& run) { run.results.resize(10'001); }), HasSubstr("limit of 10000"));
  EXPECT_THAT(refusal_of_run([](auto& run) { run.results[0].name.resize(1001, 'x'); }),
              HasSubstr("limit of 1000 bytes"));
  EXPECT_THAT(refusal([] { parse_run(std::string(65, '['), "f"); }), HasSubstr("limit of 64"));
  EXPECT_THAT(refusal_of_run([](auto& run) { run.environment.date = '"' + std::string(99, '['); }),
              Not(HasSubstr("limit")));
}

TEST(Readers, RefuseCountsOfBlocksThatOverflow) {
  for (const auto& record :
       {LaunchRecord{.blocks = 1, .dropped = UINT64_MAX, .missing = 2},
        LaunchRecord{.blocks = 1ULL << 40, .dropped = 1ULL << 40, .launches = 1ULL << 40},
        LaunchRecord{.launches = 0}}) {
    Traced traced;
    traced.launch("k").record() = record;
    EXPECT_THAT(refusal_of_trace(traced.file()), HasSubstr("does not account"));
  }
  EXPECT_THAT(refusal_of_trace(Traced().launch("k").block(4096, 0, 1).file()), HasSubstr("no block"));
}

TEST(Readers, TakeNoWrapAmongWideStamps) {
  EXPECT_THAT(refusal_of_trace("sm,entry,exit\n0,4294966453,50\n1,5000000000,5000000100\n"),
              HasSubstr("exit 50 lies before entry"));
  EXPECT_THAT(refusal_of_trace("sm,entry,exit\n0,1,18446744073709551615\n"), HasSubstr("line 2"));
}

TEST(Patterns, NeverBacktrack) {
  const std::string name(5000, 'a');
  EXPECT_FALSE(Pattern("(a*)*b", "p").matches(name));
  EXPECT_TRUE(Pattern("^x|a{2,3}B$", "p").matches(name + 'b'));
  EXPECT_FALSE(Pattern("^b|b$", "p").matches("aba"));
  for (const auto* const text : {"a{99999999999999999999}", "((a?){200}){200}", "a)(b"}) {
    EXPECT_THAT(refusal([=] { Pattern(text, "--kernel"); }), testing::StartsWith("--kernel: "));
  }
}

TEST(EndlessIntervals, PrintNoInfinity) {
  auto run = fuzz::with_rows({"launch/call"});
  run.results[0].processes[0].metrics["time"] = 1e9;
  const auto digest = digest_of(run, "f", {});
  const auto check = check_pair(digest, digest);
  const auto text = check_in({"text", true}, check);
  EXPECT_THAT(text, HasSubstr(">1000000%"));
  EXPECT_THAT(text, Not(HasSubstr("inf%")));
  EXPECT_THAT(check_in({"csv", true}, check), Not(HasSubstr("null")));
}

TEST(Overlaps, CountTheTimeOfManyStreamsOnce) {
  Traced traced;
  for (std::uint64_t i = 0; i < 100; ++i) traced.launch("many").block(0, 100 * i, 5000);
  traced.launch("one").block(0, 14'000, 2000);
  const Analyzed analyzed({traced.file()});
  const auto& overlaps = analyzed.analysis.sharing.overlaps;
  ASSERT_EQ(overlaps.size(), 2);
  // From the second start to the last end but one, less the timer's tick.
  EXPECT_EQ(overlaps[0].on_gpu_ns, 14'800 - 100 - 32);
  EXPECT_EQ(overlaps[1].on_sm_ns.at(0), 900 - 32);
}

TEST(Overlaps, HaveALimit) {
  Traced traced;
  for (int i = 0; i < 1500; ++i) traced.launch(std::to_string(i)).block(0, 0, 1000);
  EXPECT_THAT(refusal([&] { Analyzed({traced.file()}); }), HasSubstr("limit of 1000000 pairs"));
}

using FileLimits = Shell;

TEST_F(FileLimits, AreCheckedBeforeAFileIsRead) {
  write("run.json", run_file_text(fuzz::costs_run()));
  ASSERT_EQ(sh("truncate -s 7G large && truncate -s 9G huge").status, 0);
  ASSERT_EQ(sh("(echo [; yes {}, | head -n 20000000) > many").status, 0);
  for (const auto& [arguments, cause] : {std::pair{"show large", "256 MiB"},
                                         {"fleet large", "256 MiB"},
                                         {"show many", "limit of 20000000"},
                                         {"analyze huge", "8 GiB"},
                                         {"fleet run.json --thresholds=/dev/zero", "64 KiB"},
                                         {"report run.json --style=/dev/zero", "1 MiB"},
                                         {"analyze /dev/zero", "more memory"}}) {
    expect_refusal(std::string("ulimit -v 200000; blocksched ") + arguments, 2, cause);
  }
}

}  // namespace
}  // namespace blocksched::test
