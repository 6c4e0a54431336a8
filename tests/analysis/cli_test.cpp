#include <fstream>

#include "analysis/formats/model_json.h"
#include "analysis/formats/run_file.h"
#include "analysis/formats/trace_file.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

namespace blocksched::test {
namespace {

using Cli = Shell;

TEST_F(Cli, AnalyzeMatchesTheRecordedTraces) {
  const auto all = Json::parse(data_file("expected.json"));
  ASSERT_EQ(all.size(), 5);
  for (const auto& file : all.items()) {
    const auto found = Json::parse(sh("blocksched analyze --json \"$DATA\"/" + file.key()).out);
    for (const auto& expected : file.value().items()) {
      EXPECT_NEAR(found.at(expected.key()).get<double>(), expected.value().get<double>(), 5e-4)
          << file.key() << ' ' << expected.key();
    }
    EXPECT_TRUE(found.at("turnaround").is_null());
    EXPECT_NE(found.at("turnaround_reason"), "");
  }
}

TEST_F(Cli, AnalyzeSpeaksOfPreemption) {
  const auto text = sh("blocksched analyze --blocks_per_sm=1 \"$DATA\"/time_sliced.csv").out;
  EXPECT_THAT(text, HasSubstr("396 blocks look preempted"));
  EXPECT_THAT(text, HasSubstr("Turnaround: 310.0 cycles"));
}

TEST_F(Cli, AnExportedTraceAnalyzesAlikeAndACutOneSaysSo) {
  {
    std::ofstream out(path("a.trace"));
    write_trace(regular_trace(300), out);
  }
  const auto piped = sh("blocksched export a.trace | blocksched analyze /dev/stdin --blocks_per_sm=1 --json");
  EXPECT_EQ(Json::parse(piped.out).at("turnaround"), 300);
  const auto cut = sh("head -c 5000 a.trace >cut.trace; blocksched analyze cut.trace a.trace --json");
  EXPECT_THAT(cut.err, HasSubstr("cut.trace is cut off"));
  EXPECT_EQ(Json::parse(cut.out).at(0).at("cut_off"), true);
  EXPECT_EQ(Json::parse(cut.out).at(1).at("cut_off"), false);
}

TEST_F(Cli, AnalyzeSeesThatEverySecondWaveIsMissing) {
  const auto text = sh("awk -F, 'NR == 1 || n[$2]++ % 2' \"$DATA\"/one_block_per_sm.csv >half.csv; "
                       "blocksched analyze --blocks_per_sm=1 half.csv")
                        .out;
  EXPECT_THAT(text, HasSubstr("block ids have no row"));
}

TEST_F(Cli, WritingToStandardOutputByNameKeepsTheLog) {
  write("run.json", run_file_text(small_run()));
  EXPECT_EQ(sh("echo earlier >log; blocksched export run.json --out=/dev/stdout >>log; head -c 11 log").out,
            "earlier\nrun");
}

TEST_F(Cli, ShowsAndExportsARun) {
  write("run.json", run_file_text(small_run()));
  EXPECT_THAT(sh("blocksched show run.json").out, HasSubstr("size:1  300.0 ± 2.8"));
  EXPECT_THAT(sh("blocksched show --all run.json").out,
              AllOf(HasSubstr("period: "), Not(HasSubstr("spare: not taken"))));
  EXPECT_EQ(
      Json::parse(sh("blocksched show --json run.json").out)[0]["results"][0]["metrics"]["period"]["value"],
      300);
  EXPECT_EQ(sh("blocksched export run.json --format=CSV --out=run.csv").out, "");
  EXPECT_THAT(read("run.csv"), HasSubstr("period,300,"));
}

TEST_F(Cli, BadInputLosesNothing) {
  write("run.json", run_file_text(small_run()));
  write("kept.csv", "kept");
  expect_refusal("blocksched", 2, "name a command");
  expect_refusal("blocksched shwo run.json", 2, "shwo");
  expect_refusal("blocksched show absent.json", 2, "No such file");
  expect_refusal("blocksched show .", 2, "directory");
  expect_refusal("blocksched show run.json --out= --json", 2, "--out= has no value");
  expect_refusal("blocksched analyze run.json", 2, "blocksched show");
  expect_refusal("blocksched export run.json --format=xml --out=kept.csv", 2, "xml");
  expect_refusal("blocksched export kept.csv --out=./kept.csv", 2, "overwrite");
  expect_refusal("blocksched export run.json absent.json --out=kept.csv", 2, "absent.json");
  expect_refusal("blocksched export run.json --out=no/such.csv", 2, "cannot write");
  expect_refusal("blocksched export run.json >/dev/full", 2, "No space");
  EXPECT_EQ(read("kept.csv"), "kept");
}

TEST_F(Cli, EveryHelpHasAnExample) {
  for (const std::string command : {"", "show", "analyze", "predict", "export"}) {
    const auto help = sh("blocksched " + command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Example:"));
  }
}

}  // namespace
}  // namespace blocksched::test
