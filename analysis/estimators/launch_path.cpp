#include "analysis/estimators/launch_path.h"

#include <utility>

namespace blocksched {
namespace {

// A launch call that takes longer than this, against the one that was timed, waits for something else.
constexpr double slowest_host = 2;

/// A graph cannot hold such a call, since it waits for the GPU or tells the host how far that is.
bool is_barrier(std::string_view call) {
  const auto has = [call](std::string_view part) { return call.find(part) != std::string_view::npos; };
  return has("Synchronize") || has("Query") || has("ElapsedTime") ||
         (!has("Async") && (has("Memcpy") || has("Malloc") || has("Alloc") || has("Free")));
}

}  // namespace

HostCalls host_calls_of(const Program& program) {
  const auto cost = program.cost.value_or(RecordingCost{});
  std::vector added(program.calls.size(), cost.call_ns);
  const auto held = std::ranges::find(program.names, trace::held_call) - program.names.begin();
  for (std::size_t call = 0; call < added.size(); ++call) {
    if (std::cmp_equal(program.calls[call].name, held)) added[call] = ns_in(program.calls[call]);
  }
  std::vector<bool> launches(program.calls.size());
  for (std::size_t work = 0; work < program.work.size(); ++work) {
    const auto call = program.callers[work];
    if (call == nothing) continue;
    // The host's speed moves by a quarter from one second to the next, and recording's cost moves with it.
    const double slowness =
        std::min(slowest_host, ns_in(program.calls[call]) / std::max(1.0, cost.recorded_launch_ns));
    added[call] = program.work[work].graph == 0 ? slowness * cost.launch_ns : added[call] + cost.node_ns;
    launches[call] = true;
  }
  return {program, added, launches, program.names_where(is_barrier)};
}

}  // namespace blocksched
