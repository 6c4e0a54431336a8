// The two ends of a recorded launch: the host's calls, and the work in its GPU's order.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/estimators/call_sums.h"

namespace blocksched {

// A thread that does something else for longer between two launches is not just preparing the next.
inline constexpr double longest_pause_ns = 200'000;

/// The program's calls, with what recording added to them set apart.
struct HostCalls {
  HostCalls(const Program& program, const std::vector<double>& added_ns, const std::vector<bool>& launches,
            const std::vector<bool>& barrier_names)
      : added(program, [&](std::size_t call) { return added_ns[call]; }),
        launching(program,
                  [&](std::size_t call) {
                    return launches[call] ? std::max(0.0, ns_in(program.calls[call]) - added_ns[call]) : 0;
                  }),
        other(program,
              [&](std::size_t call) {
                return launches[call] ? 0 : std::max(0.0, ns_in(program.calls[call]) - added_ns[call]);
              }),
        barriers(program, [&](std::size_t call) { return barrier_names[program.calls[call].name] ? 1 : 0; }) {
  }

  CallSums added;
  CallSums launching;
  CallSums other;
  CallSums barriers;
};

HostCalls host_calls_of(const Program& program);

/// A work in its GPU's order.
struct WorkStep {
  const WorkRecord* work;
  std::uint32_t call;
  std::uint64_t free_since;  ///< The end of all earlier work.

  [[nodiscard]] double gap() const { return std::max(0.0, ns_between(free_since, work->begin)); }
  [[nodiscard]] double busy() const {
    return std::max(0.0, ns_between(std::max(free_since, work->begin), work->end));
  }
};

}  // namespace blocksched
