#include "analysis/formats/model_json.h"
#include "tests/support/recorded.h"
#include "tests/support/shell.h"

namespace blocksched::test {
namespace {

class Verdicts : public Shell {
 protected:
  void SetUp() override {
    save("old.json", recorded_run());
    save("new.json", with_driver(scaled(recorded_run(2), "launch/chain/graph", 1.03), "590.1"));
  }

  void save(const std::string& name, const blocksched::Run& run) const {
    std::filesystem::create_directories(path(name).parent_path());
    write(name, run_file_text(run));
  }

  [[nodiscard]] Finished compare(const std::string& flags = "") const {
    return sh("blocksched compare old.json new.json " + flags);
  }
};

TEST_F(Verdicts, TheTextSaysWhatDiffersThenTheVerdictsThenTheConclusion) {
  const auto finished = compare();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              testing::ContainsRegex(
                  "driver +580.178.04 +590.1.*launch/chain/graph time +regressed +ns +778.* \\+3.0% .*"
                  "The device moved, in 1 of 17.*host side of launches did not move.*Verdict: regression"));
  EXPECT_THAT(sh("blocksched compare old.json old.json").out, HasSubstr("The driver did not change"));
}

TEST_F(Verdicts, JsonHoldsTheChangeItsIntervalAndWhatCouldHaveBeenSeen) {
  const auto json = Json::parse(compare("--json").out);
  EXPECT_EQ(json["exit_status"], 1);
  const auto& metrics = json["comparisons"][0]["metrics"];
  const auto graph = *std::ranges::find_if(
      metrics, [](const Json& one) { return one["benchmark"] == "launch/chain/graph"; });
  EXPECT_EQ(graph["verdict"], "regressed");
  EXPECT_NEAR(graph["change_percent"].get<double>(), 3, 0.03);
  EXPECT_LT(graph["low_percent"], graph["change_percent"]);
  EXPECT_GT(graph["high_percent"], graph["change_percent"]);
  EXPECT_LT(graph["detectable_percent"], 0.1);
  EXPECT_EQ(graph["threshold_percent"], 1);
}

TEST_F(Verdicts, ACsvWithNothingToReportKeepsItsHeader) {
  for (int gpu = 0; gpu < 3; ++gpu) {
    save("fleet/" + std::to_string(gpu) + ".json", as_gpu(recorded_run(), gpu));
  }
  EXPECT_THAT(sh("blocksched fleet fleet --format=csv").out, testing::MatchesRegex("kind,model,[a-z_,]*\n"));
  EXPECT_THAT(sh("blocksched history old.json $DATA/unchanged/h100_a/02.json --format=csv").out,
              testing::MatchesRegex("gpu,uuid,[a-z_,]*\n"));
}

TEST_F(Verdicts, OtherGpusAreLabelledAsArchitectures) {
  const auto finished = sh("blocksched compare old.json $DATA/unchanged/h200_a/01.json");
  EXPECT_EQ(finished.status, 4);
  EXPECT_THAT(finished.out, testing::StartsWith("Comparison of architectures"));
  EXPECT_THAT(finished.out, testing::ContainsRegex("launch/chain/graph time +better"));
}

TEST_F(Verdicts, NamesFromFilesStayText) {
  auto run = recorded_run();
  run.environment.host.name = "=<b>&\"|*x*\x1b";
  save("new.json", run);
  EXPECT_THAT(compare("--format=markdown").out, HasSubstr(R"(| =\<b\>\&"\|\*x\*? |)"));
  EXPECT_THAT(compare("--format=junit").out, HasSubstr("=&#60;b&#62;&#38;&#34;|*x*?"));
  EXPECT_THAT(compare("--format=csv").out, HasSubstr("\n\"'=<b>"));
  EXPECT_THAT(compare().out, Not(HasSubstr("\x1b")));
}

TEST_F(Verdicts, JunitPassesNothingUndecided) {
  save("new.json", part_of(recorded_run(), 0, 1));
  EXPECT_THAT(compare("--format=junit").out, HasSubstr(R"(tests="20" failures="0" errors="20" skipped="0")"));
}

TEST_F(Verdicts, AFileSavedAnotherWayGivesTheSame) {
  const auto expected = compare().out;
  const auto body = nlohmann::ordered_json::parse(read("new.json"))["blocksched"];
  nlohmann::ordered_json reversed;
  for (auto item = body.rbegin(); item != body.rend(); ++item) {
    reversed["blocksched"][item.key()] = item.value();
  }
  write("new.json", "\xef\xbb\xbf" + reversed.dump(3));
  EXPECT_EQ(sh("sed -i 's/$/\\r/' new.json; blocksched compare old.json new.json").out, expected);
}

TEST_F(Verdicts, WhatIsNoRunIsNamedWithItsCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"context": {}, "benchmarks": [{"name": "a"}]})", "another program's Google Benchmark file"},
           {R"({"devices": [], "benchmarks": []})", "nvbench"},
           {R"({"blocksched": {"format_version": 99}})", "newer release"},
           {read("old.json").substr(0, 9000), "cut off"}}) {
    write("bad.json", text);
    for (const std::string command :
         {"compare old.json bad.json", "compare bad.json old.json", "history old.json bad.json", "fleet ."}) {
      expect_refusal("blocksched " + command, 2, cause);
    }
  }
}

TEST_F(Verdicts, ThresholdsComeFromFlagsOrAFile) {
  for (const auto& [flags, status] : {std::pair{"--threshold=10%", 0},
                                      {"--threshold=chain/graph=5%", 0},
                                      {"--threshold=GRAPH=off", 0},
                                      {"'--threshold=launch/chain/graph time=5%'", 0},
                                      {"--threshold=gap_mean=5%", 1},
                                      {"'--threshold=graph$=2%' --threshold=50%", 1},
                                      {"--threshold=graph=2% --threshold=graph=4%", 0}}) {
    EXPECT_EQ(compare(flags).status, status) << flags;
  }
  const auto expected = compare("--threshold=chain/graph=4.5% --threshold=block_size:32=off").out;
  for (const std::string text :
       {"# Ours\nchain/graph = 4.5%  # noisy\n\nblock_size:32 off",
        "\xef\xbb\xbf"
        "chain/graph;4,5 %\r\n;\r\nblock_size:32;OFF\r\n",
        "Limits for rack 7\nPattern,Threshold\n\"chain/graph\",\"4.5%\"\nblock_size:32,off,\n",
        "chain/graph\t4.50%\rblock_size:32\toff"}) {
    write("rules", text);
    EXPECT_EQ(compare("--thresholds=rules").out, expected) << text;
  }
}

TEST_F(Verdicts, MinorMetricsAreJudgedOnRequest) {
  auto run = recorded_run();
  row_in(run, turnaround_row).metrics.at(1).role = Role::shown;
  save("old.json", run);
  for (auto& process : row_in(run, turnaround_row).processes) process.metrics.at("gap_mean") *= 1.03;
  save("new.json", run);
  EXPECT_EQ(compare().status, 0);
  EXPECT_EQ(compare("--judge=turnaround").status, 0);
  EXPECT_EQ(compare("--judge=gap_mean").status, 1);
  EXPECT_EQ(compare("--judge=gap_mean --threshold=turnaround=4%").status, 0);
}

TEST_F(Verdicts, AMistakeInARuleOrAPathIsRefused) {
  write("rules", "graph=5%\ncall 0.2\n");
  save("dir/a.json", recorded_run());
  for (const auto& [words, cause] : {std::pair{"old.json new.json --threshold=call=5", "percent sign"},
                                     {"old.json new.json --threshold=,off", "the pattern is empty"},
                                     {"old.json new.json --threshold=call=0%", "above 0%"},
                                     {"old.json new.json --threshold=call=1,000%", "above 0%"},
                                     {"old.json new.json --threshold=call=-5%", "percent sign"},
                                     {"old.json new.json '--threshold=*=5%'", "regular expression"},
                                     {"old.json new.json --threshold=clal=5%", "names no judged metric"},
                                     {"old.json new.json --judge=clal", "names no metric"},
                                     {"old.json new.json --thresholds=rules", "line 2"},
                                     {"old.json new.json --out=old.json", "overwrite"},
                                     {"dir new.json --out=dir/a.json", "overwrite"},
                                     {"old.json", "a baseline and a new run"}}) {
    expect_refusal(std::string("blocksched compare ") + words, 2, cause);
  }
}

TEST_F(Verdicts, FoldersGiveTheFleetsShiftItsAbsentGpusAndItsOutliers) {
  for (int gpu = 0; gpu < 6; ++gpu) {
    const auto run = as_gpu(recorded_run(gpu + 1), gpu);
    save("before/" + std::to_string(gpu) + ".json", run);
    if (gpu > 0) {
      save("after/deep/" + std::to_string(9 - gpu) + ".JSON",
           with_driver(scaled(run, turnaround_row, gpu == 3 ? 1.2 : 1.03), "590.1"));
    }
  }
  write("after/.hidden.json", "");
  const auto check = sh("blocksched compare before after");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out,
              testing::ContainsRegex(
                  "Shift common.*size:32 empty_period +regressed +5 +\\+3.0%.*GPU-1000 on node0 is absent"));
  EXPECT_EQ(sh("mkdir empty; blocksched compare before empty").status, 3);
  EXPECT_EQ(sh("blocksched compare before before/2.json").status, 0);

  EXPECT_EQ(sh("blocksched fleet before").status, 0);
  for (const auto& [format, sign] :
       {std::pair{"text", "GPU-1003 on node0: block/turnaround/block_size:32 empty_period +16.5%"},
        {"json", R"("uuid": "GPU-1003")"},
        {"csv", "node0,GPU-1003,,block/turnaround"}}) {
    const auto fleet = sh(std::string("blocksched fleet after --format=") + format);
    EXPECT_EQ(fleet.status, 1);
    EXPECT_THAT(fleet.out, HasSubstr(sign));
  }
}

TEST_F(Verdicts, HistoryNamesTheDriver) {
  const auto finished = sh("blocksched history new.json old.json");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              testing::ContainsRegex("590.1 .run 2. +launch/chain/graph time +regressed +580.178.04"));
  EXPECT_EQ(Json::parse(sh("blocksched history *.json --json").out)["series"][0]["steps"][0]["driver"],
            "590.1");
}

TEST_F(Verdicts, NoOutputReplacesAMeasurementOfAnotherKind) {
  ASSERT_EQ(sh("cp \"$DATA\"/traced/mps_a.trace my.trace; chmod u+w my.trace").status, 0);
  const auto run = read("old.json");
  const auto trace = read("my.trace");
  for (const std::string command :
       {"blocksched export --format=csv new.json --out=", "blocksched fleet new.json --out=",
        "scripted_bench --benchmark_out_format=csv --benchmark_out="}) {
    expect_refusal(command + "old.json", 2, "old.json is a run");
    expect_refusal(command + "my.trace", 2, "my.trace is a trace");
  }
  expect_refusal("scripted_bench --benchmark_out=my.trace", 2, "is a trace");
  EXPECT_TRUE(read("old.json") == run && read("my.trace") == trace);
  for (int again = 0; again < 2; ++again) {
    EXPECT_EQ(sh("blocksched export new.json --anonymous --out=public.json").status, 0);
    EXPECT_EQ(compare("--out=verdicts.json").status, 1);
  }
}

TEST_F(Verdicts, TheOutputsNameSetsTheDefaultFormat) {
  for (const auto& [arguments, file, begins] :
       {std::tuple{"export old.json", "t.TEX", "tabular"},
        {"export old.json --anonymous", "t.csv", "run,gpu,driver"},
        {"export old.json --anonymous", "public.json", "format_version"},
        {"export old.json --format=csv", "t.md", "run,gpu,driver"},
        {"compare old.json new.json", "t.xml", "<testsuites"},
        {"show old.json", "t.tex", "95% interval"}}) {
    EXPECT_LE(sh(std::string("blocksched ") + arguments + " --out=" + file).status, 1);
    EXPECT_THAT(read(file), HasSubstr(begins)) << arguments;
  }
}

TEST_F(Verdicts, WholeNumbersAreDecimal) {
  const std::string predict =
      "blocksched predict old.json --blocks_per_sm=08 --duration_ns=500 --block_size=0256 ";
  save("old.json", load_run(BLOCKSCHED_SOURCE "/results/h200/580.178.04/run.json"));
  EXPECT_THAT(sh(predict + "--grid_size=010000").out, HasSubstr("10000 blocks of 256 threads"));
  expect_refusal(predict + "--grid_size=1e6", 2, "no whole number");
  EXPECT_EQ(sh("scripted_bench --processes=010 --benchmark_out=run.json").status, 0);
  EXPECT_EQ(read_run("run.json").processes, 10);
}

TEST_F(Verdicts, BetweenArchitecturesTheDataSayWhatTheTextDoes) {
  auto other = scaled(recorded_run(2), "launch/chain/graph", 0.7);
  other.environment.gpu.name = "Other";
  save("new.json", other);
  EXPECT_THAT(compare("--format=csv").out,
              HasSubstr("launch/chain/graph,time,device,true,undecided,better,"));
}

TEST_F(Verdicts, AHistoryAfterARollBackSaysWhichWayItRuns) {
  save("new.json", with_driver(recorded_run(2), "570.1"));
  EXPECT_THAT(sh("blocksched history old.json new.json").out, HasSubstr("order of their drivers"));
  save("new.json", with_driver(recorded_run(2), "590.1"));
  EXPECT_THAT(sh("blocksched history old.json new.json").out, Not(HasSubstr("order of their drivers")));
}

TEST_F(Verdicts, AFleetsCsvNamesWhatIsIncompleteOrUndecided) {
  for (int gpu = 0; gpu < 8; ++gpu) {
    auto run = as_gpu(recorded_run(), gpu);
    run.partial = gpu == 5;
    if (gpu == 0) run.environment.gpu.sms_seen = 120;
    save("fleet/" + std::to_string(gpu) + ".json", run);
  }
  const auto csv = sh("blocksched fleet fleet --format=csv").out;
  EXPECT_THAT(csv, testing::ContainsRegex("incomplete,[^\n]*node1,GPU-1005,[^\n]*the run is partial"));
  EXPECT_THAT(csv, testing::ContainsRegex("undecided,[^\n]*node0,[^\n]*launch/call"));
  EXPECT_THAT(csv, Not(testing::ContainsRegex("undecided,[^\n]*node1")));
}

TEST_F(Verdicts, ACheckThatMeasuredNothingIsIncomplete) {
  save("before/a.json", recorded_run());
  const auto finished = sh("GPUS= scripted_gpus --baseline=before");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.out, HasSubstr("Verdict: incomplete"));
}

TEST_F(Verdicts, JudgedIsAWholeFilter) {
  const auto rows = [this](const std::string& filter) {
    return std::ranges::count(sh("scripted_gpus --benchmark_list_tests --benchmark_filter=" + filter).out,
                              '\n');
  };
  EXPECT_GT(rows("judged"), 0);
  EXPECT_EQ(rows("judged") + rows("-judged"), rows("all"));
  expect_refusal("scripted_gpus '--benchmark_filter=judged|.'", 2, "stand alone");
}

}  // namespace
}  // namespace blocksched::test
