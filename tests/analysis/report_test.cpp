// What a report says and what it has drawn. tests/scripts/draw_test.py covers how it looks.
#include "analysis/report/report.h"

#include <random>
#include <set>

#include "analysis/report/report_json.h"
#include "tests/support/recorded.h"
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"

namespace blocksched::test {
namespace {

using testing::ElementsAre;

const std::string h100 = BLOCKSCHED_SOURCE "/results/h100-80gb-hbm3/580.178.04/run.json";

const blocksched::Run& full_run() {
  static const auto run = parse_run(read_file(h100), h100);
  return run;
}

Report report_on(const std::vector<blocksched::Run>& all) {
  std::vector<NamedRun> runs;
  runs.reserve(all.size());
  for (const auto& run : all) runs.push_back({"file" + std::to_string(runs.size()), run});
  label_runs(runs);
  return report_of(runs, {}, {}, "");
}

std::map<std::string, Figure> figures_of(const Report& report) {
  std::map<std::string, Figure> figures;
  for (const auto& section : report.sections) {
    for (const auto& part : section.parts) {
      const auto* const figure = std::get_if<Figure>(&part);
      EXPECT_TRUE(figure == nullptr || figures.emplace(figure->name, *figure).second);
    }
  }
  return figures;
}

std::string summary_text(Report report) {
  report.sections.resize(1);
  return report_json(report);
}

double value_of(const Point& point) { return point.value.value_or(-1); }

double metric_of(const std::string& row, const std::string& name) {
  return summary_of(full_run(), row).metrics.at(name).value;
}

TEST(Report, FiguresOfBlocksAgreeWithTheTable) {
  const auto figures = figures_of(report_on({full_run()}));
  const auto& line = figures.at("turnaround-fit").panels[0].curves[1].points;
  const double ns_a_block = (value_of(line[1]) - value_of(line[0])) / line[1].at;  // µs over thousands.
  EXPECT_NEAR(ns_a_block * 132, metric_of(turnaround_row, "empty_period_ns"), 0.001);

  double share = 0;
  double sum = 0;
  for (const auto& bin : figures.at("gap-histogram").panels[0].curves[0].points) {
    share += value_of(bin);
    sum += bin.at * value_of(bin);
  }
  EXPECT_NEAR(share, 99.95, 0.0501);
  EXPECT_NEAR(sum / share, metric_of(turnaround_row, "gap_mean"), 0.3);

  const auto& grid = figures.at("turnaround-by-sm").panels[0];
  EXPECT_EQ(grid.at.categories.size(), 8);
  EXPECT_EQ(grid.curves[0].points.size(), 132);
  const auto& gaps = figures.at("timeline").panels[0].curves[1].points;
  ASSERT_EQ(gaps.size(), 30);
  for (const auto& gap : gaps) EXPECT_NEAR(value_of(gap), 320, 90);
}

TEST(Report, LaunchesShareOneScaleAndHaveTails) {
  const auto figure = figures_of(report_on({full_run()})).at("launches");
  EXPECT_TRUE(figure.shared && figure.stacked);
  const auto& call = figure.panels[0].curves[0].points[2];
  EXPECT_DOUBLE_EQ(value_of(call), metric_of("launch/call", "time") / 1e3);
  EXPECT_EQ(call.p99, metric_of("launch/call", "p99") / 1e3);
  EXPECT_THAT(figure_csv(figure), HasSubstr("On the host,,way,Call: runtime API,Time (µs),"));
}

TEST(Report, EveryExperimentHasAFigureAndEveryScaleAUnit) {
  const auto figures = figures_of(report_on({full_run()}));
  std::set<std::string> titles;
  for (const auto& [name, figure] : figures) {
    titles.insert(figure.title);
    for (const auto& panel : figure.panels) EXPECT_TRUE(panel.value.label.ends_with(')')) << name;
  }
  for (const auto& result : full_run().results) {
    EXPECT_TRUE(titles.contains(result.experiment) || titles.contains(result.name)) << result.name;
  }
}

TEST(Report, ANewExperimentIsDrawnAlongItsAxis) {
  auto run = small_run();
  const auto first = run.results[0];
  run.results.clear();
  for (const std::int64_t lanes : {16, 1, 4, 2}) {
    auto& result = run.results.emplace_back(first);
    result.experiment = "new/idea";
    result.name = "new/idea/lanes:" + std::to_string(lanes);
    result.axes = {{"lanes", lanes}};
  }
  run.results[2].processes = {{.status = Status::unsupported, .reason = "too many"}};
  const auto figure = figures_of(report_on({run})).at("new-idea-sweep");
  EXPECT_EQ(figure_csv(figure),
            "panel,series,axis,at,quantity,value,low,high,p99,note\n"
            ",,Lanes,1,Period (cycles),300,297.200519,302.799481,,\n"
            ",,Lanes,2,Period (cycles),300,297.200519,302.799481,,\n"
            ",,Lanes,4,Period (cycles),,,,,unsupported\n"
            ",,Lanes,16,Period (cycles),300,297.200519,302.799481,,\n");
  EXPECT_THAT(figure.caption, HasSubstr("No value at Lanes 4: unsupported."));
}

TEST(Report, ANewExperimentsSweepHistogramAndSmsAreDrawn) {
  auto run = small_run();
  auto& observations = run.results[0].processes[0].observations;
  observations["by_sm"] = SmTable{{0, 7}, {{"period", {290, 310}}}};
  const auto figures = figures_of(report_on({run}));
  EXPECT_THAT(figure_csv(figures.at("block-test-by-sm")),
              testing::ContainsRegex("Period \\(cycles\\),310,.*SM 7"));
  EXPECT_THAT(figures.at("block-test").caption, HasSubstr("histogram"));
  observations.erase("gaps");
  EXPECT_TRUE(figures_of(report_on({run})).contains("block-test-fit"));
}

TEST(Report, ADisturbedProcessEntersNoFigure) {
  auto run = full_run();
  auto& process = row_in(run, turnaround_row).processes[0];
  process.disturb({WarningKind::methods_disagree, "by 5%"});
  std::get<Sweep>(process.observations.at("empty")).time_ns[0] = 1e9;
  const auto report = report_on({run});
  const auto fit = figures_of(report).at("turnaround-fit");
  EXPECT_EQ(fit.panels[0].curves[0].points.size(), 80);
  EXPECT_THAT(fit.caption, HasSubstr("from 4 of 5 processes"));
  EXPECT_THAT(summary_text(report),
              testing::AllOf(HasSubstr("disagreed on"), Not(HasSubstr("Nothing is suspect"))));

  for (auto& one : row_in(run, turnaround_row).processes) one.status = Status::disturbed;
  EXPECT_THAT(figures_of(report_on({run})).at("turnaround-fit").caption, Not(HasSubstr(turnaround_row)));
}

TEST(Report, OwnsUpToHowARunWasMeasured) {
  EXPECT_THAT(summary_text(report_on({small_run()})), HasSubstr("Nothing is suspect"));
  auto run = part_of(recorded_run(), 0, 1);
  run.environment.gpu.attached_tools = {"CUPTI"};
  const auto report = report_on({run});
  EXPECT_THAT(summary_text(report), testing::AllOf(HasSubstr("one process"), HasSubstr("under CUPTI")));
  for (const auto& [name, figure] : figures_of(report)) {
    EXPECT_THAT(figure.caption, HasSubstr("under CUPTI")) << name;
  }
}

TEST(Report, QuotesNoOneClockForRowsThatHadSeveral) {
  auto run = recorded_run();
  for (auto& process : row_in(run, "launch/call").processes) process.sm_clock_mhz = 1400;
  EXPECT_THAT(summary_text(report_on({run})),
              HasSubstr("The SM clock differed between benchmarks, from 1400 to 19"));
}

TEST(Report, DrawsNoGapsThatTheTableWithholds) {
  auto run = full_run();
  for (auto& result : run.results) {
    for (const auto* const metric : {"gap_mean", "slowest_sm"}) result.processes[0].metrics.erase(metric);
  }
  const auto figures = figures_of(report_on({run}));
  for (const auto* const name : {"gap-histogram", "turnaround-by-sm", "timeline"}) {
    EXPECT_FALSE(figures.contains(name)) << name;
  }
}

TEST(Report, SaysWhereDispatchIsNotTheLimit) {
  auto run = full_run();
  for (auto& process : row_in(run, "block/dispatch/block_size:32").processes) {
    process.metrics.erase("dispatch_rate");
    process.findings = {{"limit", "turnaround", "why"}};
  }
  EXPECT_THAT(summary_text(report_on({run})), HasSubstr("no dispatch rate, since its limit is turnaround"));
}

TEST(Report, MarksWhatCannotBeComparedAndKeepsARunsStyle) {
  auto first = recorded_run(1);
  std::erase_if(first.results, [](const Result& result) { return result.name.starts_with("launch/"); });
  auto revised = recorded_run(3);
  row_in(revised, "launch/start").revision += 1;
  row_in(revised, "launch/call").processes[0].metrics["time"] *= 1000;
  const auto figure = figures_of(report_on({first, recorded_run(2), revised})).at("launches");
  EXPECT_THAT(figure.caption,
              testing::AllOf(HasSubstr("of the method, which differs"), HasSubstr("reaches zero")));
  EXPECT_EQ(figure.panels[0].curves.back().style, 2);
}

TEST(Report, ShowsAtWhichDriverAMetricStepped) {
  const auto slower = [](int number, const char* driver) {
    return with_driver(scaled(recorded_run(number), "launch/chain/graph", 1.05), driver);
  };
  const auto report = report_on({slower(4, "590.1"), with_driver(recorded_run(1), "570.9"),
                                 slower(3, "580.105"), with_driver(recorded_run(2), "580.82")});
  EXPECT_THAT(summary_text(report), HasSubstr("regression, at 580.105."));
  EXPECT_THAT(summary_text(report), HasSubstr("From driver 580.105 to driver 590.1. Verdict: pass"));
  const auto panel = figures_of(report).at("history-h100-80gb-hbm3").panels.back();
  EXPECT_THAT(panel.at.categories, ElementsAre("570.9", "580.82", "580.105", "590.1"));
  EXPECT_EQ(panel.guides.at(0).name, "regressed");
  EXPECT_EQ(panel.guides.at(0).at, 2);
}

TEST(Report, GivesNoVerdictBetweenArchitectures) {
  auto other = scaled(recorded_run(2), turnaround_row, 2);
  other.environment.gpu.name = "Another GPU";
  const auto report = report_on({recorded_run(1), other});
  EXPECT_THAT(summary_text(report), Not(HasSubstr("Verdict")));
  EXPECT_THAT(report_json(report), Not(HasSubstr("regressed")));
}

TEST(Report, AnyPartOfARunHasOne) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 12; ++trial) {
    std::vector<blocksched::Run> runs(1 + random() % 3, full_run());
    for (auto& run : runs) {
      std::erase_if(run.results, [&](const Result&) { return random() % 4 != 0; });
      for (auto& result : run.results) {
        for (auto& process : result.processes) {
          if (random() % 8 == 0) process.status = static_cast<Status>(random() % 5);
          std::erase_if(process.observations, [&](const auto&) { return random() % 8 == 0; });
        }
      }
    }
    for (const auto& [name, figure] : figures_of(report_on(runs))) {
      EXPECT_THAT(figure_csv(figure), Not(testing::ContainsRegex(",-?(nan|inf),"))) << name;
    }
  }
}

class ReportCli : public Shell {
 protected:
  void SetUp() override {
    write("run.json", run_file_text(small_run()));
    if (sh("${BLOCKSCHED_PYTHON:-python3} -B " BLOCKSCHED_BUILD "/share/blocksched/draw.py").status != 0) {
      GTEST_SKIP() << "needs matplotlib and Jinja2";
    }
  }
};

TEST_F(ReportCli, ReplacesAnEarlierReportAndNothingElse) {
  auto other = small_run();
  other.results[0].experiment = "other";
  write("other.json", run_file_text(other));
  write("report/two-column/mine.pdf", "mine");
  EXPECT_EQ(sh("blocksched report other.json").out, "report/index.html\n");
  EXPECT_EQ(sh("blocksched report run.json").status, 0);
  EXPECT_EQ(sh("ls -A report").out, ".blocksched-report\nindex.html\none-column\ntwo-column\n");
  EXPECT_THAT(sh("ls report/two-column").out,
              testing::AllOf(HasSubstr("block-test.pdf"), HasSubstr("mine.pdf"), Not(HasSubstr("other"))));

  const auto page = read("report/index.html");
  expect_refusal("BLOCKSCHED_PYTHON=false blocksched report other.json", 2, "is as it was");
  EXPECT_EQ(read("report/index.html"), page);

  write("site/index.html", "mine");
  expect_refusal("blocksched report run.json --out=site", 2, "would be lost");
  EXPECT_EQ(sh("ls -A site; cat site/index.html").out, "index.html\nmine");
  expect_refusal("blocksched report run.json --out=site/index.html", 2, "cannot write the report");
  expect_refusal("blocksched report run.json --out=run.json", 2, "would overwrite the input");
}

TEST_F(ReportCli, WorksWhenInstalledAndNamesWhatIsMissing) {
  ASSERT_EQ(
      sh("cmake --install " BLOCKSCHED_BUILD " --prefix=$PWD/prefix && ln -s prefix/bin/blocksched link")
          .status,
      0);
  // Without its site packages, Python has neither library.
  write("bare", "#!/bin/sh\nexec \"${REAL:-python3}\" -S \"$@\"\n");
  expect_refusal(
      "chmod +x bare; REAL=$BLOCKSCHED_PYTHON BLOCKSCHED_PYTHON=./bare PYTHONPATH= ./link report run.json", 2,
      "pip install matplotlib jinja2");
  expect_refusal("BLOCKSCHED_PYTHON=nowhere ./link report run.json", 2, "apt-get install python3-matplotlib");
  // The build folder may hold the only copy of the libraries.
  write("matplotlib.py", "raise SystemExit('the working folder was searched')");
  const auto done = sh("ln -s " BLOCKSCHED_BUILD
                       "/share/blocksched/packages prefix/share/blocksched; ./link report run.json");
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(read("report/index.html"), HasSubstr("Test GPU"));
}

TEST_F(ReportCli, RefusesWhatItCannotDraw) {
  expect_refusal("blocksched report $(yes run.json | head -101)", 2, "limit of 100");
  expect_refusal("blocksched report run.json --style=none", 2, "cannot read none");
  auto damaged = small_run();
  std::get<Sweep>(damaged.results[0].processes[0].observations.at("sweep")).time_ns.pop_back();
  write("damaged.json", run_file_text(damaged));
  expect_refusal("blocksched report damaged.json", 2, "differ in length");
  EXPECT_FALSE(std::filesystem::exists(path("report")));
}

}  // namespace
}  // namespace blocksched::test
