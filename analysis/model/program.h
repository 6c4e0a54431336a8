// All that blocksched_record kept of one process.
#pragma once

#include <blocksched/program_records.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/model/recording.h"

namespace blocksched {

using trace::CallRecord;
using trace::SampleRecord;
using trace::WorkKind;
using trace::WorkRecord;

/// In place of an index.
inline constexpr std::uint32_t nothing = UINT32_MAX;

/// An NVTX range, or a mark, which takes no time.
struct Range {
  Period period;
  std::uint32_t name = 0;
  std::uint32_t thread = 0;        ///< That opened it.
  std::uint32_t parent = nothing;  ///< Among the ranges, before it.
  bool mark = false;
};

struct TimeSeries {
  std::string name;
  std::string unit;
  std::string meaning;
  std::uint32_t device = 0;
  bool counter = false;
  std::vector<SampleRecord> samples{};  ///< In order.

  /// Its samples count events, so that they add up.
  [[nodiscard]] bool additive() const { return counter && name.ends_with(".sum"); }
};

struct ProgramGpu {
  std::string name;
  int sm_count = 0;
  std::string card{};  ///< The hexadecimal digits of its UUID.
};

/// What recording added, in ns, as it was timed after the program.
struct RecordingCost {
  double launch_ns = 0;
  double node_ns = 0;             ///< To a graph's launch, for each node.
  double call_ns = 0;             ///< To any other call.
  double empty_kernel_ns = 0;     ///< What a kernel that does nothing is recorded to take.
  double recorded_launch_ns = 0;  ///< The whole call, of which `launch_ns` is part.
};

/// Ranges that could not be kept as they were meant.
struct RangeFlaws {
  std::uint64_t open = 0;  ///< They last until the trace ends.
  std::uint64_t unopened = 0;
  std::uint64_t too_deep = 0;
};

struct Program {
  std::string file;
  std::string name{};
  std::string host{};
  std::int64_t pid = 0;
  int rank = 0;
  int ranks = 1;
  std::uint32_t recording = 0;  ///< The same for all processes under one blocksched_record.
  Period life{};                ///< From the process's start to the last that is known of it.

  std::vector<std::string> names{};
  std::vector<CallRecord> calls{};       ///< By thread, then in order. None lies within another.
  std::vector<WorkRecord> work{};        ///< By GPU, then in order, with the untimed first.
  std::vector<std::uint32_t> callers{};  ///< For each work, its place among the calls, or `nothing`.
  std::vector<Range> ranges{};
  std::map<std::uint32_t, std::string> threads{};  ///< Each one's NVTX name, or its number by first use.
  std::vector<TimeSeries> series{};
  std::map<std::uint32_t, ProgramGpu> gpus{};

  trace::StatusRecord status{};
  std::optional<RecordingCost> cost{};
  std::optional<int> exit_status{};
  std::optional<int> signal{};
  bool exited = false;  ///< It ran its exit handlers, so its last records are there.
  bool cut_off = false;
  std::uint64_t overflows = 0;  ///< Of the counters' buffer.
  RangeFlaws range_flaws{};
  std::vector<std::string> problems{};

  [[nodiscard]] std::span<const WorkRecord> work_on(std::uint32_t device) const {
    const auto own = std::ranges::equal_range(
        work, device, {}, [](const WorkRecord& one) { return std::uint32_t{one.device}; });
    return {own.begin(), own.end()};
  }

  /// For each name, so that records need no look at their text.
  template <class Test>
  [[nodiscard]] std::vector<bool> names_where(Test test) const {
    std::vector<bool> passed;
    passed.reserve(names.size());
    for (const auto& text : names) passed.push_back(test(text));
    return passed;
  }

  /// With its number, unless it did all the work. Ranks that use one GPU each then compare.
  [[nodiscard]] std::string gpu_label(std::uint32_t device) const {
    const bool alone =
        work.empty() ? gpus.size() == 1 : work.front().device == device && work.back().device == device;
    return alone ? "GPU" : "GPU " + std::to_string(device);
  }
};

inline bool is_timed(const WorkRecord& work) { return work.begin != 0; }

inline bool is_copy(const WorkRecord& work) {
  return work.kind != WorkKind::kernel && work.kind != WorkKind::set;
}

template <class Record>
double ns_in(const Record& record) {
  return static_cast<double>(record.end - record.begin);
}

}  // namespace blocksched
