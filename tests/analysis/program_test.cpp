// The tables of recorded programs, and the diagnosis.
#include <random>

#include "analysis/estimators/program_analysis.h"
#include "analysis/estimators/traced_in_program.h"
#include "analysis/formats/caveats.h"
#include "analysis/formats/perfetto.h"
#include "analysis/formats/program_text.h"
#include "analysis/formats/run_file.h"
#include "analysis/model/error.h"
#include "analysis/report/report_json.h"
#include "tests/support/analyzed.h"
#include "tests/support/made_program.h"
#include "tests/support/traced.h"

namespace blocksched::test {
namespace {

const std::string h100_file = BLOCKSCHED_SOURCE "/results/h100-80gb-hbm3/580.178.04/run.json";

/// The recorded H100, with round launch costs.
GpuCosts costs() {
  static const GpuCosts recorded(parse_run(read_file(h100_file), h100_file));
  auto round = recorded;
  round.call = 3000;
  round.start = 7000;
  round.round_trip = 9000;
  round.stream_chain = 1700;
  round.graph_chain = 800;
  return round;
}

Json analysis_of(const std::vector<Program>& programs) {
  const std::array all{costs()};
  return Json::parse(job_json(analyze_programs(programs, all)));
}

Json analysis_of(const MadeProgram& made) { return analysis_of(std::vector{made.read()}); }

constexpr std::uint64_t empty_kernel = 600;

/// As timed on a host that takes `slower` times as long as the program's did.
Json cost_of(std::uint64_t launch_ns, std::uint64_t call_ns = 3000, std::uint64_t slower = 1) {
  return {{"cost",
           {{"launch_ns", slower * launch_ns},
            {"recorded_launch_ns", slower * (call_ns + launch_ns)},
            {"node_ns", 1000},
            {"call_ns", 0},
            {"empty_kernel_ns", empty_kernel}}}};
}

struct Loop {
  std::uint64_t call = 3000;
  std::uint64_t own_code = 0;
  std::uint64_t body = 0;
  std::uint64_t launches = 100;
  std::uint64_t steps = 5;
};

/// Steps of launches and a wait, on the GPU of `costs`. Returns the time from each step's first kernel to its
/// last.
double simulate(const Loop& loop, std::uint64_t recording, MadeProgram& made) {
  double spans = 0;
  std::uint64_t now = 1000;
  for (std::uint64_t step = 0; step < loop.steps; ++step) {
    std::uint64_t end = 0;
    for (std::uint64_t i = 0; i < loop.launches; ++i) {
      const auto returned = now + loop.call + recording;
      const auto begin = std::max(returned + 4000, end + 1700 - empty_kernel);
      if (i == 0) spans -= static_cast<double>(begin);
      end = begin + empty_kernel + loop.body;
      made.launch("kernel", now, returned, begin, end);
      now = returned + loop.own_code;
    }
    spans += static_cast<double>(end - empty_kernel);
    const auto waited = std::max(now, end) + 2000;
    made.call("cudaStreamSynchronize", now, waited);
    now = waited;
  }
  return spans;
}

TEST(Diagnosis, TheSavingIsThatOfTheUnrecordedProgram) {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const Loop loop{1000 + random() % 5000, random() % 2 * (random() % 20'000),
                    random() % 2 * (random() % 12'000), 1 + random() % 60, 1 + random() % 4};
    const auto recording = random() % 3000;
    MadeProgram plain;
    MadeProgram recorded;
    const double unrecorded = simulate(loop, 0, plain);
    simulate(loop, recording, recorded);
    recorded.notes.push_back(cost_of(recording, loop.call, 1 + random() % 2));
    const auto graph =
        static_cast<double>(loop.steps * (loop.launches * loop.body + (loop.launches - 1) * 800));
    const auto own = static_cast<double>(loop.steps * (loop.launches - 1) * loop.own_code);

    const auto gpu = analysis_of(recorded).at("gpus").at(0);
    EXPECT_NEAR(gpu.at("graph_saving_ns"), unrecorded - graph, 1) << trial;
    EXPECT_NEAR(gpu.at("graph_saving_with_code_ns"), unrecorded - std::max(graph, own), 1) << trial;
    EXPECT_NEAR(gpu.at("queued_ns").get<double>() + gpu.at("waiting_ns").get<double>() +
                    gpu.at("recording_ns").get<double>(),
                gpu.at("idle_ns"), 1)
        << trial;
  }
}

/// A thousand launches of 3 µs, one every 10 µs, by so many threads in turn.
MadeProgram in_turn(std::uint32_t threads, std::uint64_t waits_every = 0, std::uint64_t in_a_row = 1) {
  MadeProgram made;
  made.notes.push_back(cost_of(0));
  for (std::uint64_t i = 0; i < 1000; ++i) {
    const auto now = 10'000 * (i + 1);
    made.thread = static_cast<std::uint32_t>(i / in_a_row % threads);
    made.launch("kernel", now, now + 3000, now + 7000, now + 7000 + empty_kernel);
    if (waits_every > 0 && i % waits_every == waits_every - 1) {
      made.call("cudaStreamSynchronize", now + 3000, now + 9000);
    }
  }
  return made;
}

TEST(Diagnosis, ThreadsThatLaunchInTurnSaveAsMuchAsOne) {
  for (const std::uint32_t threads : {1U, 2U, 4U}) {
    const auto gpu = analysis_of(in_turn(threads)).at("gpus").at(0);
    EXPECT_EQ(gpu.at("graph_saving_ns"), 999 * (10'000 - 800)) << threads;
    // Each thread's code runs beside the others'.
    EXPECT_NEAR(gpu.at("graph_saving_with_code_ns"), 1000.0 / threads * 3000, 40'000) << threads;
    EXPECT_EQ(analysis_of(in_turn(threads, 1)).at("gpus").at(0).at("graph_saving_ns"), 0) << threads;
  }
}

TEST(Diagnosis, AnyThreadsWaitEndsAStretch) {
  EXPECT_EQ(analysis_of(in_turn(2, 2)).at("gpus").at(0).at("graph_saving_ns"), 500 * (10'000 - 800));
}

TEST(Diagnosis, ThreadsThatHandOverCountAsOne) {
  const auto recorded = [](MadeProgram made) {
    made.notes.back() = cost_of(1000, 2000);
    return analysis_of(made).at("gpus").at(0);
  };
  const auto one = recorded(in_turn(1));
  const auto two = recorded(in_turn(2, 0, 250));
  for (const auto* const key : {"graph_saving_ns", "graph_saving_with_code_ns"}) {
    EXPECT_EQ(two.at(key), one.at(key)) << key;
  }
}

TEST(Diagnosis, KernelsOfOneNameAreOneRowAndAQueryIsNoError) {
  auto made = in_turn(1);
  made.names.emplace_back("kernel");
  for (auto& work : std::span(made.work).first(500)) {
    work.name = static_cast<std::uint32_t>(made.names.size() - 1);
  }
  made.call("cudaStreamQuery", 20'000'000, 20'000'100);
  made.calls.back().result = 600;
  auto other = made;
  other.header["pid"] = 8;
  const auto analysis = analysis_of(std::vector{made.read("a"), other.read("b")});
  ASSERT_EQ(analysis.at("processes").at(0).at("launch_bound").size(), 1);
  EXPECT_EQ(analysis.at("launch_bound").at(0).at("count"), 1000);
  for (const auto& call : analysis.at("calls")) EXPECT_EQ(call.at("errors"), 0);
}

TEST(Diagnosis, TheMeanOfSomeProcessesGpusSaysSo) {
  auto two_gpus = in_turn(1);
  two_gpus.header["pid"] = 8;
  two_gpus.work.front().device = 1;
  const auto gpus = analysis_of(std::vector{in_turn(1).read("a"), two_gpus.read("b")}).at("gpus");
  EXPECT_EQ(gpus.at(0).at("name"), "GPU (1 of 2 processes)");
}

TEST(Diagnosis, IdlenessIsPutDownToWhatTheHostDid) {
  MadeProgram made;
  made.notes.push_back(cost_of(1000));
  made.launch("first", 0, 4000, 8000, 9000);
  made.call("cudaMalloc", 50'000, 350'000);
  made.launch("late", 1'000'000, 1'004'000, 1'008'000, 2'000'000);
  made.launch("queued", 1'004'000, 1'008'000, 2'500'000, 2'600'000);
  const auto analysis = analysis_of(made);
  const auto& gpu = analysis.at("gpus").at(0);
  EXPECT_EQ(gpu.at("launching_ns"), 3000);
  EXPECT_EQ(gpu.at("recording_ns"), 1000);
  EXPECT_EQ(gpu.at("other_calls_ns"), 300'000);
  EXPECT_EQ(gpu.at("own_code_ns"), 999'000 - 304'000);
  EXPECT_EQ(gpu.at("queued_ns"), 500'000);
  EXPECT_EQ(gpu.at("graph_saving_ns"), 1700 - 800);
  EXPECT_EQ(analysis.at("launch_bound"), Json::array());
}

TEST(Diagnosis, AGraphCannotRemoveAWaitAfterEachLaunch) {
  MadeProgram made;
  made.notes.push_back(cost_of(1000));
  simulate({.launches = 1, .steps = 50}, 1000, made);
  const auto bound = row(analysis_of(made), "launch_bound", "kernel");
  EXPECT_EQ(bound.at("count"), 50);
  EXPECT_EQ(bound.at("graph_saving_ns"), 0);
}

TEST(Diagnosis, WaitsThatLaunchingDidNotCauseBindNoKernel) {
  MadeProgram blocked;
  MadeProgram paced;
  for (std::uint64_t now = 1000; now < 500'000'000; now += 10'000'000) {
    // The one waits for another GPU long after its launch, and the other's host takes its time.
    blocked.launch("kernel", now, now + 4000, now + 9'990'000, now + 9'992'000);
    paced.launch("kernel", now, now + 4000, now + 8000, now + 10'000);
  }
  for (auto* const made : {&blocked, &paced}) {
    made->notes.push_back(cost_of(1000));
    const auto analysis = analysis_of(*made);
    const auto& gpu = analysis.at("gpus").at(0);
    EXPECT_GT(gpu.at(made == &blocked ? "queued_ns" : "own_code_ns"), 0.99 * gpu.at("idle_ns").get<double>());
    EXPECT_LT(gpu.at("graph_saving_ns"), 0.01 * gpu.at("idle_ns").get<double>());
    EXPECT_EQ(analysis.at("launch_bound"), Json::array());
  }
}

TEST(Diagnosis, ARunOfTheCardItselfGoesFirst) {
  MadeProgram made;
  simulate({}, 1000, made);
  auto program = made.read();
  auto run = load_run(h100_file);
  run.environment.gpu.uuid = "GPU-01234567-89ab-cdef-0123-456789abcdef";
  std::array all{costs_of(run), costs_of(run)};
  EXPECT_TRUE(analyze_programs({&program, 1}, all).programs.front().by_other_card);
  EXPECT_EQ(program.gpus.at(0).card, std::string(32, '0'));
  EXPECT_EQ(all.front().gpu.card, "0123456789abcdef0123456789abcdef");
  all.back().gpu.card = program.gpus.at(0).card;
  EXPECT_FALSE(analyze_programs({&program, 1}, all).programs.front().by_other_card);
}

TEST(Diagnosis, PassesOnTheRunsCaveatsAndDoesWithoutItsBlockRows) {
  auto run = load_run(h100_file);
  run.environment.gpu.mps = true;
  run.environment.gpu.name = short_name(run.environment.gpu);
  std::erase_if(run.results, [](const Result& result) { return result.experiment == "block/turnaround"; });
  std::ranges::find(run.results, "launch/call", &Result::name)->processes.front().warnings = {
      {WarningKind::throttled, "too hot"}};
  MadeProgram made;
  simulate({}, 1000, made);
  const auto program = made.read();
  const std::array all{costs_of(run)};
  const auto analysis = Json::parse(job_json(analyze_programs({&program, 1}, all)));
  EXPECT_GT(analysis.at("gpus").at(0).at("waiting_ns"), 0);
  EXPECT_THAT(analysis.at("warnings").dump(), testing::AllOf(HasSubstr("under MPS"), HasSubstr("too hot"),
                                                             HasSubstr("No kernel is examined")));
}

TEST(Diagnosis, WithoutTheCostOfRecordingThereIsNoSaving) {
  MadeProgram made;
  simulate({}, 1000, made);
  const auto analysis = analysis_of(made);
  EXPECT_EQ(analysis.at("gpus").at(0).at("graph_saving_ns"), nullptr);
  EXPECT_THAT(analysis.at("warnings").dump(), HasSubstr("was not measured"));
}

TEST(Diagnosis, OnlyAKernelAtTheDispatchRateIsBoundByIt) {
  const double per_block = costs().grids.value().least_per_block(32).value();
  MadeProgram made;
  std::uint64_t now = 0;
  const auto add = [&](const char* name, std::uint64_t blocks, double ns) -> WorkRecord& {
    now += 10'000'000;
    auto& work = made.launch(name, now, now + 1, now + 2, now + 2 + static_cast<std::uint64_t>(ns));
    work.amount = blocks;
    return work;
  };
  add("bound", 1'000'000, 1.01e6 * per_block);
  for (int i = 0; i < 5000; ++i) add("bound", 1, 2000);
  add("working", 1'000'000, 1.3e6 * per_block);
  add("tiny", 1000, 1000 * per_block);
  add("clustered", 1'000'000, 1.01e6 * costs().per_block_in_cluster.at(1)).cluster_size = 1;
  add("large", 1'000'000, 1.01e6 * per_block).block_size = 512;
  const auto analysis = analysis_of(made);
  EXPECT_EQ(analysis.at("dispatch_bound").size(), 3U);
  EXPECT_NEAR(row(analysis, "dispatch_bound", "bound").at("saving_4x_ns"), 0.75e6 * per_block, 1e3);
  EXPECT_GT(row(analysis, "dispatch_bound", "clustered").at("dispatch_ns"), 2e6);
  EXPECT_EQ(row(analysis, "dispatch_bound", "large").at("saving_4x_ns"), nullptr);
}

/// Random nested ranges and launches on three threads. Returns the GPU time inside each path of ranges.
std::map<std::string, std::uint64_t> nest(MadeProgram& made, std::mt19937_64& random) {
  std::map<std::string, std::uint64_t> expected;
  for (made.thread = 7; made.thread < 10; ++made.thread) {
    std::vector<std::string> paths{made.thread == 7 ? "main thread"
                                                    : "thread " + std::to_string(made.thread - 7)};
    made.call("cudaFree", made.thread, made.thread);
    std::uint64_t now = 100;
    for (int event = 0; event < 60 || paths.size() > 1; ++event, now += 10) {
      const auto choice = event < 60 ? random() % 3 : 1;
      if (choice == 0) {
        const std::string name(1, static_cast<char>('a' + random() % 3));
        made.push(name, now);
        paths.push_back(paths.back() + " / " + name);
        expected[paths.back()] += 0;
      } else if (choice == 1 && paths.size() > 1) {
        made.pop(now);
        paths.pop_back();
      } else {
        const auto begin = 5000 + random() % 1000;
        const auto ns = random() % 1000;
        made.launch("kernel", now, now + 5, begin, begin + ns);
        for (const auto& path : std::span(paths).subspan(1)) expected[path] += ns;
      }
    }
  }
  std::ranges::shuffle(made.calls, random);
  std::ranges::shuffle(made.work, random);
  return expected;
}

TEST(Ranges, EachHasTheGpuTimeOfWhatItsThreadLaunchedInside) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 30; ++trial) {
    MadeProgram made;
    const auto expected = nest(made, random);
    std::map<std::string, std::uint64_t> found;
    std::vector<std::string> paths;
    const auto analysis = analysis_of(made);
    for (const auto& one : analysis.at("ranges")) {
      paths.resize(one.at("depth"));
      paths.push_back((paths.empty() ? "" : paths.back() + " / ") + one.at("name").get<std::string>());
      if (paths.size() > 1) found[paths.back()] = one.at("gpu_ns");
    }
    EXPECT_EQ(found, expected);
  }
}

TEST(Ranges, ThoseThatDoNotPairAreCounted) {
  MadeProgram made;
  made.pop(1);
  for (std::uint64_t i = 0; i < 100'000; ++i) made.push("leak", 10 + i);
  const auto warnings = analysis_of(made).at("warnings").dump();
  EXPECT_THAT(warnings, HasSubstr("128 NVTX ranges never closed"));
  EXPECT_THAT(warnings, HasSubstr("99872 NVTX ranges below 128 levels"));
  EXPECT_THAT(warnings, HasSubstr("1 NVTX call closed"));
}

TEST(Summary, ADriverCallWithinARuntimeCallCountsOnce) {
  MadeProgram made;
  made.push("range", 5);
  made.call("cudaLaunchKernel", 10, 100);
  made.call("cuLaunchKernel", 20, 90);
  made.kernel("kernel", 200, 260);
  made.pop(110);
  const auto analysis = analysis_of(made);
  EXPECT_EQ(analysis.at("calls").size(), 1U);
  EXPECT_EQ(row(analysis, "calls", "cudaLaunchKernel").at("total_ns"), 90);
  EXPECT_EQ(row(analysis, "ranges", "range").at("gpu_ns"), 60);
}

TEST(Summary, RanksGiveMeansAndTheirSpread) {
  std::vector<Program> ranks;
  for (const int rank : {0, 1, 3}) {
    MadeProgram made;
    made.header.update({{"rank", rank}, {"ranks", 4}, {"pid", 100 + rank}});
    made.launch("all", 0, 10, 20, 120 + 100 * static_cast<std::uint64_t>(rank));
    if (rank == 1) made.launch("one", 30, 40, 1000, 1090);
    for (auto& work : made.work) {
      work.device = static_cast<std::uint16_t>(rank);  // Each has a context on GPU 0 too.
    }
    made.status.dropped = rank == 3 ? 12 : 0;
    ranks.push_back(made.read(std::to_string(rank)));
  }
  const auto analysis = analysis_of(ranks);
  const auto all = row(analysis, "kernels", "all");
  EXPECT_NEAR(all.at("total_ns"), 700.0 / 3, 1e-9);
  EXPECT_EQ(all.at("min_ns"), 100);
  EXPECT_EQ(analysis.at("gpus").size(), 1U);
  EXPECT_NEAR(row(analysis, "gpus", "GPU").at("busy_ns"), 790.0 / 3, 1e-9);
  EXPECT_EQ(all.at("max_ns"), 400);
  EXPECT_EQ(all.at("spread").at("total_ns").at("max_in"), "3");
  EXPECT_NEAR(all.at("spread").at("total_ns").at("deviation"), 152.75, 0.01);
  EXPECT_EQ(row(analysis, "kernels", "one").at("total_ns"), 30);
  EXPECT_EQ(row(analysis, "kernels", "one").at("mean_ns"), 90);
  EXPECT_THAT(analysis.at("warnings").dump(), HasSubstr("Only 3 of the job's 4 ranks"));
  EXPECT_THAT(analysis.at("warnings").dump(), HasSubstr("3: 12 records dropped"));
  ranks.push_back(ranks.front());
  EXPECT_THAT(refusal([&] { analysis_of(ranks); }), HasSubstr("the same trace"));
}

TEST(Alignment, TracedLaunchesFindTheirKernelsOnADriftingClock) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 20; ++trial) {
    MadeProgram made;
    Traced traced(7);
    std::vector<std::uint64_t> expected;
    const auto offset = random() % 1'000'000'000;
    std::uint64_t now = 0;
    for (int i = 0; i < 200; ++i) {
      now += 10'000 + random() % 3'000'000;
      made.launch("k(blocksched::Probe)", now, now + 1, now + 100, now + 3100).block_size = 64;
      if (i < trial || random() % 4 == 0) continue;  // Its probe was off.
      traced.launch("k").block(0, offset + now + now / 20'000, 2000);
      expected.push_back(MadeProgram::origin + now + 600);
    }
    const Analyzed analyzed({traced.file()});
    const std::array programs{made.read()};
    const Alignment alignment(analyzed.sessions.front(), programs);
    ASSERT_FALSE(alignment.empty());
    std::vector<std::uint64_t> found;
    for (const auto& launch : analyzed.recordings.front().launches) {
      found.push_back(launch.period.begin + alignment.shift_of(launch));
    }
    EXPECT_EQ(found, expected);

    made.header["pid"] = 8;
    EXPECT_TRUE(Alignment(analyzed.sessions.front(), std::array{made.read()}).empty());
  }
}

MadeProgram with_everything() {
  MadeProgram made;
  made.notes.push_back(cost_of(1000));
  made.notes.push_back({{"series", {{"name", "sm__ctas_launched.sum"}, {"device", 0}, {"counter", true}}}});
  made.push("=range", 500);
  simulate({.launches = 3, .steps = 2}, 1000, made);
  made.pop(90'000);
  for (std::uint64_t i = 0; i < 5; ++i) {
    made.samples.push_back({MadeProgram::origin + 10'000 * i, MadeProgram::origin + 10'000 * (i + 1), 1.5});
  }
  return made;
}

TEST(ProgramFile, ADamagedOneIsRefusedOrRead) {
  const auto whole = with_everything().bytes();
  const auto use = [](const std::string& bytes) {
    const auto program = parse_program(bytes_of(bytes), "f");
    if (!program) return false;
    std::ostringstream out;
    const std::array all{costs()};
    out << job_csv(analyze_programs({&*program, 1}, all))
        << report_json(report_of({}, {}, {&*program, 1}, ""));
    write_program_records({&*program, 1}, {}, out);
    write_perfetto({}, {}, {&*program, 1}, {}, out);
    return program->cut_off;
  };
  for (std::size_t size = whole.find('}') + 8; size < whole.size(); size += 3) {
    EXPECT_TRUE(use(whole.substr(0, size))) << size;
  }
  std::mt19937_64 random(11);
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    auto bytes = whole;
    for (auto changes = 1 + random() % 3; changes > 0; --changes) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    try {
      use(bytes);
    } catch (const BadInput&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

using ProgramCli = Shell;

TEST_F(ProgramCli, ARecordedFileGivesItsKnownFigures) {
  const auto summary = parsed(sh("blocksched analyze $DATA/traced/known_program.trace --json")).at("summary");
  EXPECT_EQ(summary.at("kernels"), 224);
  EXPECT_EQ(summary.at("to_device_bytes"), 3'000'026);
  EXPECT_EQ(summary.at("to_host_bytes"), 7'345'032);
  const auto text = sh("blocksched analyze $DATA/traced/known_program.trace --run='" BLOCKSCHED_SOURCE
                       "/results/h200/580.178.04/run.json'")
                        .out;
  EXPECT_THAT(text, testing::ContainsRegex("bound by the launch path\n.*\n  nothing\\(\\) +220 "));
  EXPECT_THAT(text, testing::ContainsRegex("\n        inner +4 "));
  expect_refusal("blocksched analyze $DATA/traced/known_program.trace --run='" + h100_file + "'", 2,
                 "ran on the NVIDIA H200");
}

TEST_F(ProgramCli, ExportsHoldEveryRecordAndKeepNamesText) {
  write("a.trace", with_everything().bytes());
  EXPECT_EQ(sh("blocksched export a.trace | awk -F, '{print $2, NF}' | uniq -c | xargs").out,
            "1 kind 13 8 call 13 6 kernel 13 1 range 13 5 counter 13\n");
  EXPECT_THAT(sh("blocksched export a.trace --records=ranges").out,
              HasSubstr("process 7,range,'=range,500,89500,main thread,"));
  EXPECT_THAT(sh("blocksched export a.trace --records=samples").out,
              HasSubstr(",counter,sm__ctas_launched.sum,10000,10000,,0,,,1.5,"));
  EXPECT_THAT(sh("blocksched analyze a.trace --format=csv").out,
              HasSubstr("a.trace,series,sm__ctas_launched.sum,total,7.5,,,\n"));
  const auto report = sh("blocksched report a.trace --json --anonymous").out;
  EXPECT_THAT(report, HasSubstr("program-timeline"));
  EXPECT_THAT(report, Not(HasSubstr("made")));
  expect_refusal("blocksched export a.trace --records=warps", 2, "are for block records");
  expect_refusal("blocksched export a.trace $DATA/traced/mps_a.trace", 2, "export them apart");
  expect_refusal("blocksched export $DATA/traced/mps_a.trace --records=calls", 2,
                 "is for traces of programs");
  expect_refusal("blocksched analyze $DATA/traced/mps_a.trace --run=run.json", 2, "--run is for");
}

}  // namespace
}  // namespace blocksched::test
