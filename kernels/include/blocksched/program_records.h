// What blocksched_record adds to the trace format. Times are ns on the host's real-time clock.
#pragma once

#include <array>
#include <cstdint>

#include "trace_format.h"

namespace blocksched::trace {

/// One call of the runtime or driver API.
struct CallRecord {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint32_t name = 0;
  std::uint32_t thread = 0;
  std::uint32_t correlation = 0;  ///< Shared with the work that it launched.
  std::uint32_t result = 0;
};

/// The name of what is no call: the time for which a launch was held while the counters started.
inline constexpr std::string_view held_call = "(held by the recorder)";

enum class WorkKind : std::uint8_t { kernel, to_device, to_host, on_device, to_peer, on_host, set };

/// A kernel, copy or fill.
struct WorkRecord {
  std::uint64_t begin = 0;  ///< 0, as `end` is, where it had not ended when the program did.
  std::uint64_t end = 0;
  std::uint64_t amount = 0;  ///< A kernel's blocks, and otherwise bytes.
  std::uint32_t name = 0;
  std::uint32_t correlation = 0;
  std::uint32_t stream = 0;
  std::uint32_t graph = 0;  ///< 0 outside a graph.
  std::uint16_t device = 0;
  std::uint16_t block_size = 0;
  std::uint16_t cluster_size = 0;  ///< 0 outside a cluster.
  WorkKind kind = WorkKind::kernel;
  std::uint8_t unused = 0;
};

enum class RangeEvent : std::uint32_t { push, pop, start, end, mark, name_thread };

/// One NVTX call.
struct RangeRecord {
  std::uint64_t time = 0;
  std::uint64_t key = 0;  ///< The domain of a push or pop, and the range of a start or end.
  std::uint32_t name = 0;
  std::uint32_t thread = 0;
  RangeEvent event = RangeEvent::push;
  std::uint32_t unused = 0;
};

/// A counter's value over a period, or a sensor's reading, which stands until the next.
struct SampleRecord {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  double value = 0;
  std::uint64_t series = 0;  ///< Numbered in the order of the notes that describe them.
};

/// A GPU on which the process has made a context.
struct DeviceRecord {
  std::uint32_t device = 0;
  std::uint32_t sm_count = 0;
  std::array<char, 16> uuid{};
  std::array<char, 104> name{};
};

/// The process so far. Each record replaces the one before.
struct StatusRecord {
  /// Another profiler in the process has taken CUPTI's records for itself.
  static constexpr std::uint32_t taken_over = 1;
  /// CUPTI did not start, for the reason in `error`.
  static constexpr std::uint32_t not_started = 2;
  /// Calls that only read a variable, such as cudaGetDevice, are recorded too.
  static constexpr std::uint32_t all_calls = 4;

  std::uint64_t time = 0;
  std::uint64_t user_ns = 0;
  std::uint64_t system_ns = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t minor_faults = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t waits = 0;  ///< Voluntary context switches.
  std::uint64_t preemptions = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  std::uint32_t dropped = 0;  ///< Calls and work for which there was no room.
  std::uint32_t dropped_ranges = 0;
  std::uint32_t flags = 0;
  std::uint32_t error = 0;  ///< A name.
};

static_assert(sizeof(CallRecord) == 32 && sizeof(WorkRecord) == 48 && sizeof(RangeRecord) == 32);
static_assert(sizeof(SampleRecord) == 32 && sizeof(DeviceRecord) == 128 && sizeof(StatusRecord) == 96);

}  // namespace blocksched::trace
