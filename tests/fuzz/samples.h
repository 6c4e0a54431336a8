// Small sound inputs of every kind, from which mutation starts.
#pragma once

#include <fmt/format.h>

#include <set>

#include "analysis/formats/run_file.h"
#include "analysis/formats/trace_file.h"
#include "tests/support/made_program.h"

namespace blocksched::fuzz {

enum class Kind : std::uint8_t { run, blocks, program, table, rules };

constexpr auto names_of(Kind) { return std::array{"run", "blocks", "program", "table", "rules"}; }

/// The files of one command.
struct Input {
  Kind kind;
  std::vector<std::string> files;
};

struct Shorten {
  static constexpr std::size_t length = 5;

  template <class... Lists>
  static void cut(Lists&... lists) {
    (lists.resize(std::min(lists.size(), length)), ...);
  }
  void operator()(Sweep& one) const { cut(one.blocks, one.time_ns, one.residual_ns); }
  void operator()(Quantiles& /*one*/) const {}
  void operator()(Histogram& one) const { cut(one.cycles, one.counts); }
  void operator()(SmTable& one) const {
    cut(one.sm);
    for (auto& [name, column] : one.columns) cut(column);
  }
  void operator()(Table& one) const {
    for (auto& [name, column] : one.columns) cut(column);
  }
};

/// With short observations.
inline const Run& recorded_run() {
  static const Run short_run = [] {
    auto run = parse_run(read_file(BLOCKSCHED_SOURCE "/results/h100-80gb-hbm3/580.178.04/run.json"), "run");
    for (auto& result : run.results) {
      for (auto& metric : result.metrics) metric.meaning = "m";
      for (auto& process : result.processes) {
        for (auto& [name, observation] : process.observations) std::visit(Shorten{}, observation);
      }
    }
    return run;
  }();
  return short_run;
}

inline Run with_rows(const std::set<std::string>& names, int processes = 2) {
  Run run{.environment = recorded_run().environment, .processes = processes, .results = {}};
  std::ranges::copy_if(recorded_run().results, std::back_inserter(run.results),
                       [&names](const Result& result) { return names.contains(result.name); });
  for (auto& result : run.results) result.processes.resize(static_cast<std::size_t>(processes));
  return run;
}

/// All that a prediction and a diagnosis need.
inline const Run& costs_run() {
  static const Run run = with_rows({"block/turnaround/block_size:32", "block/dispatch/block_size:32",
                                    "launch/call", "launch/start", "launch/round_trip", "launch/chain/stream",
                                    "launch/chain/graph", "launch/host_control", "scheduler/model_check"});
  return run;
}

/// The run, and the same under another driver. Neither has the part that is never read.
inline Input two_runs(Run run) {
  Input input{Kind::run, {}};
  for (const auto* const driver : {"580.1", "590.2"}) {
    run.environment.gpu.driver_version = driver;
    input.files.push_back(R"({"blocksched":{"format_version":1,)" + Json(run).dump().substr(1) + '}');
  }
  return input;
}

/// The first two rows of each experiment, a few experiments at a time.
inline std::vector<Input> run_samples() {
  std::vector inputs{two_runs(costs_run()), two_runs(with_rows({"launch/call", "launch/host_control"}, 5))};
  std::map<std::string, int> seen;
  std::set<std::string> names;
  for (const auto& result : recorded_run().results) {
    if (const int count = ++seen[result.experiment]; count == 1 && names.size() >= 3) {
      inputs.push_back(two_runs(with_rows(std::exchange(names, {result.name}))));
    } else if (count <= 2) {
      names.insert(result.name);
    }
  }
  inputs.push_back(two_runs(with_rows(names)));
  return inputs;
}

/// Three launches of two kernels on two SMs. The last has warps, and a pause.
inline std::string traced_file(int pid, const char* mps) {
  std::ostringstream out;
  trace::Writer writer(out, fmt::format(R"({{"gpu":"G","uuid":"u","pid":{},"sm_count":2,"warps_per_sm":4,)"
                                        R"("mps":{},"timer_tick_ns":32,"sm_clock_mhz":1000}})",
                                        pid, mps));
  for (std::uint32_t launch = 0; launch < 3; ++launch) {
    std::vector<BlockRecord> blocks;
    for (std::uint32_t i = 0; i < 8; ++i) {
      const bool paused = launch == 2;
      const std::uint64_t start = 3000 * launch + 1300 * (i / 2) + (paused && i >= 4 ? 500'000 : 0);
      const std::uint64_t entry = start + std::uint64_t{50'000'000} * (i % 2);
      blocks.push_back({entry, entry + 1000 + (paused && i / 2 == 1 ? 500'000 : i), i,
                        static_cast<std::uint16_t>(i % 2), 0, 0, 1'000'000'000 + start});
    }
    const LaunchRecord record{blocks.size(), 32, 0, 1, 0, 0, 0, 1, 100'000, 100'000, 2, launch};
    writer.name(launch == 1 ? "other" : "kernel");
    writer.append(trace::Chunk::launch, &record, 1);
    writer.append(trace::Chunk::blocks, blocks.data(), blocks.size());
    if (launch == 2) writer.append(trace::Chunk::warps, blocks.data(), blocks.size());
  }
  writer.end();
  return out.str();
}

inline std::vector<BlockRecord> regular_blocks(std::uint64_t first_entry) {
  std::vector<BlockRecord> blocks;
  for (std::uint32_t i = 0; i < 16; ++i) {
    const auto entry = first_entry + std::uint64_t{451} * (i / 2) + i % 3;
    blocks.push_back({entry, entry + 150, i, static_cast<std::uint16_t>(i % 2)});
  }
  return blocks;
}

inline std::string bench_file() {
  std::ostringstream out;
  write_trace({LaunchRecord{16, 32, 0, 1}, regular_blocks(1000), "block/turnaround", "G", 1980}, out);
  return out.str();
}

/// `row` takes the SM, the entry, the exit and the block. Stamps keep the bits of `mask`.
inline Input table(std::string text, fmt::string_view row, std::uint64_t mask) {
  for (const auto& one : regular_blocks(4'294'966'000)) {
    text += fmt::format(fmt::runtime(row), one.sm, one.entry & mask, one.exit & mask, one.block);
  }
  return {Kind::table, {text}};
}

inline test::MadeProgram made_program(int rank = 0, std::uint64_t launches = 6) {
  test::MadeProgram made;
  made.header["rank"] = rank;
  made.header["ranks"] = 2;
  made.header["pid"] = 7 + rank;
  made.notes.push_back(Json::parse(
      R"({"series":{"name":"blocks.sum","unit":"","device":0,"counter":true},"exit_status":0,"cost":{"call_ns":112,)"
      R"("empty_kernel_ns":672,"launch_ns":1685,"node_ns":1196,"recorded_launch_ns":5281}})"));
  made.push("step", 0);
  for (std::uint64_t i = 0; i < launches; ++i) {
    const auto at = 20'000 * i + 10;
    made.push("part", at);
    auto& work = made.launch("kernel", at, at + 5000, at + 8000, at + 10'000);
    work.amount = i == 3 ? 5000 : 8;
    work.graph = i == 4 ? 1 : 0;
    work.kind = i == 5 ? WorkKind::to_host : WorkKind::kernel;
    made.samples.push_back({work.begin, work.begin + 20'000, 8, 0});
    made.pop(at + 6000);
  }
  made.call("cudaDeviceSynchronize", 20'000 * launches, 20'000 * launches + 5000);
  made.pop(20'000 * (launches + 1));
  return made;
}

inline std::vector<Input> samples(Kind kind) {
  switch (kind) {
    case Kind::run:
      return run_samples();
    case Kind::blocks:
      return {{kind, {bench_file()}},
              {kind, {traced_file(1, "null")}},
              {kind, {traced_file(1, "true"), traced_file(2, "true")}},
              {kind, {traced_file(1, "false"), traced_file(2, "false")}}};
    case Kind::program:
      return {{kind, {made_program().bytes()}},
              {kind, {made_program(0, 64).bytes()}},
              {kind, {made_program().bytes(), made_program(1).bytes()}},
              {kind, {made_program().bytes(), traced_file(7, "false")}}};
    case Kind::table:
      return {
          table("sm,entry,exit\n", "{},{},{}\n", UINT64_MAX),
          table("A title\r\n\"SM id\";Entry (cycles);Exit;block\r\n", "{};\"{}\";{},0;{}\r\n", UINT32_MAX),
          table("# exit sm entry\n", "{2:#x}\t{0} {1}e0\n", UINT64_MAX)};
    default:
      return {{kind, {"# Ours\n5%\n^launch/.*(graph|stream)=2.5%\nblock/dispatch=off\n"}},
              {kind, {"Title\r\npattern;threshold\r\n\"turn[a-z]+/block_size:3{1,2}\";1,5 %\r\n"}}};
  }
}

}  // namespace blocksched::fuzz
