#include <random>
#include <sstream>

#include "analysis/estimators/trace_analysis.h"
#include "analysis/formats/files.h"
#include "analysis/formats/model_json.h"
#include "analysis/formats/run_export.h"
#include "analysis/formats/run_file.h"
#include "analysis/formats/run_text.h"
#include "analysis/formats/trace_export.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/error.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

namespace blocksched::test {
namespace {

std::string file_of(const Trace& trace) {
  std::ostringstream out;
  write_trace(trace, out);
  return out.str();
}

TEST(RunFile, SurvivesARoundTripAndAnEditor) {
  const auto text = run_file_text(small_run());
  EXPECT_EQ(run_file_text(parse_run(text, "f")), text);
  EXPECT_EQ(run_file_text(parse_run("\xef\xbb\xbf" + Json::parse(text).dump(4) + "\r\n", "f")), text);
}

TEST(RunFile, KeepsWhatTheDriverWithheldAbsent) {
  const auto gpu = Json::parse(run_file_text(small_run()))["blocksched"]["environment"]["gpu"];
  EXPECT_TRUE(gpu.at("sm_clock_mhz").is_null());
  EXPECT_TRUE(gpu.at("mig").is_null());
}

TEST(RunFile, IsRefusedWhereverItIsCutOff) {
  const auto text = run_file_text(small_run());
  for (std::size_t size = 1; size < text.size() - 1; size += 7) {
    ASSERT_THAT(refusal([&] { parse_run(text.substr(0, size), "f"); }), HasSubstr("cut off")) << size;
  }
}

TEST(RunFile, NamesWhatAForeignFileIs) {
  auto odd = Json::parse(run_file_text(small_run()));
  odd["blocksched"]["results"][0]["processes"][0]["status"] = "splendid";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"context":{},"benchmarks":[]})", "Google Benchmark"},
           {R"({"devices":[],"benchmarks":[]})", "nvbench"},
           {R"({"blocksched":{"format_version":2}})", "newer release"},
           {R"({"blocksched":{"format_version":1}})", "damaged"},
           {odd.dump(), "'splendid' is none of"},
           {"[1]", "not a blocksched run"},
           {std::string(200'000, '[') + std::string(200'000, ']'), "not a blocksched run"},
           {"sm,entry,exit\n", "not JSON"},
           {file_of(regular_trace(300)), "blocksched analyze"},
           {"\n", "empty"},
       }) {
    EXPECT_THAT(refusal([&] { parse_run(text, "f"); }), HasSubstr(cause));
  }
}

TEST(RunFile, ProjectsARowForEachProcessInNanoseconds) {
  const auto rows = Json::parse(run_file_text(small_run())).at("benchmarks");
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1].at("name"), "block/test/size:1");
  EXPECT_EQ(rows[1].at("real_time"), 150);
  EXPECT_EQ(rows[1].at("period"), 300);
}

TEST(RunFile, ShowsNoNumberOfADisturbedRowAnywhere) {
  auto run = small_run();
  run.results[0].processes[0].disturb({WarningKind::shared_gpu, "paused"});
  run.results[0].processes[2].disturb({WarningKind::shared_gpu, "paused"});
  const std::vector<NamedRun> runs{{"r", run}};
  const auto rows = Json::parse(run_file_text(run)).at("benchmarks");
  EXPECT_TRUE(rows.empty());
  for (const auto& text : {run_text(run), runs_csv(runs), runs_json(runs)}) {
    EXPECT_THAT(text, Not(HasSubstr("300")));
    EXPECT_THAT(text, HasSubstr("disturbed"));
  }
}

TEST(Export, HasTheFixedColumnsAndLeavesMissingValuesEmpty) {
  EXPECT_EQ(runs_csv(std::vector<NamedRun>{{"r", small_run()}}),
            "run,gpu,driver,benchmark,metric,value,low,high,unit,status,warnings\n"
            "r,Test GPU,1.2.3,block/test/size:1,period,300,297.200519,302.799481,cycles,ok,\n"
            "r,Test GPU,1.2.3,block/test/size:1,spare,,,,ns,ok,\n");
}

TEST(Export, KeepsNamesAsText) {
  auto run = small_run();
  run.environment.gpu.name = "=cmd(\"a\",b)\x1b[2J";
  EXPECT_THAT(runs_csv(std::vector<NamedRun>{{"r", run}}), HasSubstr(R"(r,"'=cmd(""a"",b))"));
  EXPECT_THAT(run_text(run), Not(HasSubstr("\x1b")));
}

TEST(TraceFile, KeepsItsWholeRecordsWhereverItIsCutOff) {
  auto trace = regular_trace(300);
  trace.sm_clock_mhz = 2000;
  const auto bytes = file_of(trace);
  const auto first_record =
      bytes.size() - trace.blocks.size() * sizeof(BlockRecord) - sizeof(trace::ChunkHeader);
  for (std::size_t size = trace::magic.size(); size <= bytes.size(); size += size < 400 ? 1 : 8) {
    if (size < first_record + sizeof(BlockRecord)) {
      ASSERT_THAT(refusal([&] { parse_trace(bytes_of(bytes.substr(0, size)), "f"); }), HasSubstr("cut off"))
          << size;
      continue;
    }
    const auto cut = parse_trace(bytes_of(bytes.substr(0, size)), "f");
    ASSERT_EQ(cut.blocks(), (size - first_record) / sizeof(BlockRecord));
    ASSERT_EQ(cut.launches.at(0).blocks.back().exit, trace.blocks[cut.blocks() - 1].exit);
    ASSERT_EQ(cut.cut_off, size < bytes.size());
  }
}

TEST(TraceFile, CarriesItsOccupancyAndItsFlags) {
  auto trace = regular_trace(300);
  const auto analysis = [&trace](std::optional<unsigned> blocks_per_sm) {
    return analyze_trace(parse_trace(bytes_of(file_of(trace)), "f"), blocks_per_sm);
  };
  EXPECT_EQ(analysis(std::nullopt).turnaround.cycles, 300);
  EXPECT_THAT(refusal([&] { analysis(2); }), HasSubstr("--blocks_per_sm"));
  for (const auto flag : {LaunchRecord::loose_probe, LaunchRecord::disturbed}) {
    trace.launch.value().flags = flag;
    EXPECT_FALSE(analysis(1).turnaround.cycles);
  }
}

TEST(Readers, RefuseOrReadDamagedFilesButNeverCrash) {
  std::mt19937 random(5);
  const std::vector<std::pair<std::string, std::function<std::string(const std::string&)>>> readers{
      {run_file_text(small_run()), [](const std::string& text) { return run_text(parse_run(text, "f")); }},
      {file_of(regular_trace(300)).substr(0, 600),
       [](const std::string& text) {
         return analysis_text(analyze_trace(parse_trace(bytes_of(text), "f"), 1));
       }},
      {data_file("one_block_per_sm.csv").substr(0, 300), [](const std::string& text) {
         return json_text(analysis_record(analyze_trace(parse_trace(bytes_of(text), "f"), 1)));
       }}};
  for (const auto& [sample, reader] : readers) {
    for (int trial = 0; trial < 1500; ++trial) {
      auto text = sample;
      text[random() % text.size()] =
          trial % 2 == 0 ? static_cast<char>(random()) : "09,.-e\"\n"[random() % 8];
      const auto message = refusal([&] { EXPECT_NE(reader(text), ""); });
      ASSERT_TRUE(message == "(accepted)" || message.starts_with("f: ")) << message;
    }
  }
}

using Files = Shell;

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNoOther) {
  write("run.json", "old");
  const auto fail_midway = [](std::ostream& out) { out.put('n').setstate(std::ios::badbit); };
  EXPECT_THROW(replace_file(path("run.json"), fail_midway), BadInput);
  EXPECT_EQ(read("run.json"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("")), {}), 1);
}

TEST_F(Files, ALinkAndPermissionsSurvive) {
  ASSERT_EQ(sh("echo old >real; chmod 600 real; ln -s real link").status, 0);
  write("link", "new");
  EXPECT_EQ(sh("cat real; stat -c ' %a' real; readlink link").out, "new 600\nreal\n");
}

TEST(CsvExport, EveryRowCarriesTheRunsCaveats) {
  std::vector<NamedRun> runs{{"a", small_run()}};
  runs[0].run.environment.gpu.mps = true;
  runs[0].run.processes = 5;
  EXPECT_THAT(runs_csv(runs), testing::ContainsRegex("period,300,.*from 3 of 5 processes.*under MPS"));
}

}  // namespace
}  // namespace blocksched::test
