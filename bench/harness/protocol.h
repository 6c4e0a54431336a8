// What the parent and a measuring process say to each other: one job down, and a line for each report up.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bench/harness/experiment.h"

namespace blocksched {

/// The only argument of a measuring process, which finds its job on standard input.
inline constexpr std::string_view child_flag = "--measuring_process";
inline constexpr int report_descriptor = 3;
inline constexpr const char* all_devices = "all";

struct Job {
  int parent_pid = 0;
  int leaving_pid = 0;  ///< The process before this one, if it may still hold its context.
  std::string device;
  int repetitions = 1;
  bool interleave = false;
  std::string trace_folder{};
  bool companion = false;     ///< Be the second process of the one case.
  std::vector<Case> cases{};  ///< With none, the job is to find the GPUs that `device` names.
};

struct Found {
  std::vector<std::string> uuids;
};
struct Ready {
  GpuEnvironment gpu;
};
struct Started {
  std::size_t index = 0;  ///< In the job's cases.
};
/// One repetition of the case that last started.
struct Finished {
  ProcessResult result;
};
/// Measuring cannot go on, in this process or another.
struct Fatal {
  std::string message;
  bool bad_input = false;

  [[noreturn]] void raise() const;
};
using Report = std::variant<Found, Ready, Started, Finished, Fatal>;

std::string encode(const Job& job);
Job decode_job(std::string_view text);
std::string encode(const Report& report);
Report decode_report(std::string_view line);

}  // namespace blocksched
