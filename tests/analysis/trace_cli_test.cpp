// The subcommands on the tracer's files.
#include <random>

#include "analysis/formats/kernel_export.h"
#include "analysis/formats/kernel_text.h"
#include "analysis/formats/model_json.h"
#include "analysis/formats/perfetto.h"
#include "analysis/model/error.h"
#include "analysis/report/report_json.h"
#include "tests/support/shell.h"
#include "tests/support/traced.h"

namespace blocksched::test {
namespace {

using testing::AllOf;

std::string two_kernels() {
  return Traced(42)
      .launch("=sum(1)")
      .block(0, 100, 1000)
      .block(1, 130, 900)
      .launch("gemm<128>")
      .block(1, 500, 2000)
      .file();
}

class TraceCli : public Shell {
 protected:
  void SetUp() override { write("a.trace", two_kernels()); }
};

TEST_F(TraceCli, ExportsRowsAndBinsOfAllKernelsOrSome) {
  EXPECT_EQ(sh("blocksched export a.trace").out,
            "process,kernel,launch,block,warp,sm,start_ns,duration_cycles,duration_ns,flags,entry,exit\n"
            "42,'=sum(1),0,0,,0,0,1000,1000,,100,1100\n"
            "42,'=sum(1),0,1,,1,30,900,900,,50000130,50001030\n"
            "42,gemm<128>,1,0,,1,400,2000,2000,,50000500,50002500\n");
  EXPECT_EQ(sh("blocksched export a.trace --bins=2 '--kernel==sum(1)'").out,
            "process,kernel,records,low_cycles,high_cycles,count\n42,'=sum(1),blocks,900,950,1\n42,'=sum(1),"
            "blocks,951,1001,1\n");
  EXPECT_THAT(sh("blocksched export a.trace --kernel=^GEMM").out,
              AllOf(HasSubstr("gemm"), Not(HasSubstr("sum"))));
  expect_refusal("blocksched export a.trace --kernel=none", 2, "matches none of: =sum(1), gemm<128>");
  expect_refusal("blocksched export a.trace --records=warps", 2, "Records::warps");
  expect_refusal("blocksched export a.trace --format=latex", 2, "csv or perfetto");
}

TEST_F(TraceCli, AnalyzesInEveryFormat) {
  EXPECT_THAT(sh("blocksched analyze a.trace").out, AllOf(HasSubstr("good to 32 ns"), HasSubstr("█"),
                                                          testing::ContainsRegex("=sum.1. +gemm<128> +1 ")));
  const auto all = Json::parse(sh("cat a.trace | blocksched analyze /dev/stdin --json").out);
  EXPECT_EQ(all["blocks"], 3);
  EXPECT_TRUE(all["turnaround"].is_null());
  EXPECT_EQ(all["kernels"][0]["block_median_ns"], 2000);
  EXPECT_EQ(all["overlaps"][0]["on_sms"], Json::parse(R"([{"sm": 1, "ns": 498}])"));
  EXPECT_THAT(sh("blocksched analyze a.trace --format=csv").out,
              HasSubstr("\n42,'=sum(1),1,0,0,0,0,2,0,950.0,"));
  EXPECT_THAT(sh("blocksched report a.trace --json").out,
              AllOf(HasSubstr("sm-timeline"), HasSubstr("kernel-gemm-128")));
}

TEST_F(TraceCli, SaysWhatIsLostAndLeavesTheFileAlone) {
  const auto cut = sh("head -c -20 a.trace >cut.trace; blocksched analyze cut.trace");
  EXPECT_THAT(cut.err, HasSubstr("cut.trace is cut off; using its 2 whole blocks"));
  EXPECT_THAT(cut.out, HasSubstr("cut.trace is cut off"));
  Traced dropped;
  dropped.launch("k").record() = {.blocks = 7, .dropped = 7, .launches = 3};
  write("dropped.trace", dropped.file());
  for (const std::string command :
       {"analyze", "analyze --json", "export", "export --format=perfetto", "report --json"}) {
    const auto done = sh("blocksched " + command + " dropped.trace");
    EXPECT_EQ(done.status, 0) << command;
    EXPECT_THAT(done.err, HasSubstr("lacks 21 blocks")) << command;
  }
  expect_refusal("cat a.trace a.trace | blocksched analyze /dev/stdin", 2, "something follows its end");
  EXPECT_THAT(
      sh(R"(cp "$DATA"/traced/turns_?.trace .; blocksched export turns_?.trace | grep -m1 preempted; cmp turns_a.trace "$DATA"/traced/turns_a.trace 2>&1)")
          .out,
      AllOf(HasSubstr(",preempted,"), Not(HasSubstr("differ"))));
}

TEST_F(TraceCli, ClaimsNoOverlapThatItCannotKnow) {
  const auto sharing = [this](const char* mps) {
    write("x.trace", Traced(1, mps).launch("x").block(0, 0, 100'000'000).file());
    write("y.trace", Traced(2, mps).launch("y").block(0, 2'000'000, 100'000'000).file());
    return sh("blocksched analyze x.trace y.trace").out;
  };
  EXPECT_THAT(sharing("true"), HasSubstr("ran together for 98"));
  EXPECT_THAT(sharing("false"), HasSubstr("took turns."));
  EXPECT_THAT(sharing("null"), HasSubstr("took turns is not known"));
}

TEST_F(TraceCli, TheManualsNumpyReadsIt) {
  if (sh("${BLOCKSCHED_PYTHON:-python3} -c 'import numpy'").status != 0) GTEST_SKIP() << "needs numpy";
  const auto done = sh("cp a.trace my.trace; { sed -n '/^```python/,/^```$/p' " BLOCKSCHED_SOURCE
                       "/docs/formats.md | grep -v '```'; echo 'print([(n, (b[\"exit\"] - "
                       "b[\"entry\"]).tolist()) for n, b in launches])'; } | ${BLOCKSCHED_PYTHON:-python3}");
  EXPECT_EQ(done.out, "[('=sum(1)', [1000, 900]), ('gemm<128>', [2000])]\n") << done.err;
}

/// A protocol buffer's fields: numbers, or the bytes of strings and messages.
struct Fields {
  explicit Fields(std::string_view bytes) {
    const auto varint = [&bytes] {
      std::uint64_t value = 0;
      for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.at(0));
        bytes.remove_prefix(1);
        value |= std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80) return value;
      }
    };
    while (!bytes.empty()) {
      const auto tag = varint();
      numbers[tag >> 3] = varint();
      if (tag % 8 != 2) continue;
      nested[tag >> 3].push_back(bytes.substr(0, numbers[tag >> 3]));
      bytes.remove_prefix(numbers[tag >> 3]);
    }
  }

  std::map<std::uint64_t, std::uint64_t> numbers;
  std::map<std::uint64_t, std::vector<std::string_view>> nested;
};

TEST_F(TraceCli, PerfettoGetsATrackForEachSmOnWhichNoSlicesCross) {
  const auto bytes = sh("blocksched export a.trace --format=perfetto").out;
  std::map<std::uint64_t, std::string> names;
  std::map<std::uint64_t, std::string> events;
  const Fields file(bytes);
  for (const auto packet_bytes : file.nested.at(1)) {
    Fields packet(packet_bytes);
    for (const auto descriptor : packet.nested[60]) {
      names[Fields(descriptor).numbers.at(1)] = Fields(descriptor).nested.at(2).at(0);
    }
    for (const auto event : packet.nested[11]) {
      events[Fields(event).numbers.at(11)] +=
          fmt::format(" {}@{}", Fields(event).numbers.at(9), packet.numbers.at(8));
    }
  }
  std::vector<std::string> tracks;
  tracks.reserve(events.size());
  for (const auto& [track, own] : events) tracks.push_back(names.at(track) + own);
  EXPECT_THAT(tracks, testing::ElementsAre("SM 0 1@0 2@1000", "SM 1 1@30 2@930", "SM 1 1@400 2@2400"));
}

TEST(DamagedTraces, AreRefusedOrReadButNeverCrash) {
  std::mt19937 random(9);
  const auto whole = two_kernels();
  int read = 0;
  for (int trial = 0; trial < 500; ++trial) {
    auto bytes = whole;
    for (auto changes = 1 + random() % 3; changes > 0; --changes) {
      bytes[8 + random() % (bytes.size() - 8)] = static_cast<char>(random() % 3 == 0 ? 0 : random());
    }
    try {
      const Analyzed traced({bytes, Traced(43).launch("other").block(1, 0, 300'000).file()});
      Record record;
      add_process(record, traced.analysis, 0);
      std::ostringstream out;
      write_perfetto(traced.sessions, {[](const std::string&) { return true; }}, {}, {}, out);
      out << session_document(traced.analysis, {}).text({})
          << report_json(report_of({}, {&traced.analysis, 1}, {}, ""));
      ++read;
    } catch (const BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is as good.
    }
  }
  EXPECT_GT(read, 100);
}

}  // namespace
}  // namespace blocksched::test
