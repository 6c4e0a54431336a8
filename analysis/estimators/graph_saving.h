// What graphs would save a recorded program on one GPU.
#pragma once

#include <map>

#include "analysis/estimators/gpu_costs.h"
#include "analysis/estimators/launch_path.h"

namespace blocksched {

class GraphSaving {
 public:
  GraphSaving(const Program& program, const HostCalls& host, const GpuCosts& costs)
      : program_(&program),
        host_(&host),
        costs_(&costs),
        empty_ns_(program.cost.value_or(RecordingCost{}).empty_kernel_ns) {}

  /// Returns what a graph would save on this step. For `late` of the gap before it, the GPU waited for its
  /// launch.
  double follow(const WorkStep& step, double late);
  /// Adds the stretch so far to the sums.
  void end_stretch();

  double saving = 0;
  double saving_with_code = 0;

 private:
  /// Follows a stretch of launches that one graph could hold on two clocks: as it would run unrecorded, and
  /// as that graph. Both count from the start of its first work.
  struct Stretch {
    struct Thread {
      std::uint32_t last_call;
      double added = 0;
      double own_code = 0;
    };

    std::map<std::uint32_t, Thread> threads{};
    std::uint64_t origin = 0;
    double latency = 0;
    double plain = 0;
    double graph = 0;
    double own_code = 0;  ///< The most of any thread, since they run side by side.
    std::uint32_t last_thread = 0;
    int in_a_row = 1;  ///< Launches by that thread, up to two.
  };

  [[nodiscard]] bool fits_a_graph(const WorkStep& step) const;
  [[nodiscard]] bool waited(std::uint32_t thread, const CallRecord& call) const;
  [[nodiscard]] bool takes_over(const WorkStep& step) const;
  [[nodiscard]] bool continues(const WorkStep& step, double late) const;
  Stretch::Thread& thread_of(const WorkStep& step);

  const Program* program_;
  const HostCalls* host_;
  const GpuCosts* costs_;
  double empty_ns_;
  Stretch stretch_;
};

}  // namespace blocksched
