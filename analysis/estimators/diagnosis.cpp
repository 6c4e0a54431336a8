#include "analysis/estimators/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/estimators/graph_saving.h"

namespace blocksched {
namespace {

using Value = std::optional<double>;

// Of a kernel's time: what dispatch alone must explain for the kernel to be bound by it.
constexpr double dispatch_share = 0.9;
// Queued kernels follow each other within this factor of the measured chain.
constexpr double chain_tolerance = 1.25;
constexpr std::array larger_by{2, 4, 8};

struct Idle {
  double launching = 0;
  double other_calls = 0;
  double own_code = 0;
  double recording = 0;
  double queued = 0;
};

struct Shape {
  std::string_view name;
  int block_size;
  int cluster_size;

  auto operator<=>(const Shape&) const = default;
};

/// The kernels of all GPUs.
struct Kernels {
  struct ByLaunch {
    double count = 0;
    double total = 0;
    double waited = 0;
    double graph_saving = 0;
  };

  /// Only those launches that dispatch binds.
  struct ByDispatch {
    double count = 0;
    double total = 0;
    double dispatch = 0;
    std::array<Value, larger_by.size()> savings{};
  };

  std::map<std::string_view, ByLaunch> by_launch;
  std::map<Shape, ByDispatch> by_dispatch;
};

class Diagnosis {
 public:
  Diagnosis(const Program& program, const HostCalls& host, const GpuCosts& costs, Kernels& kernels)
      : graphs(program, host, costs),
        program_(&program),
        host_(&host),
        costs_(&costs),
        kernels_(&kernels),
        empty_ns_(program.cost.value_or(RecordingCost{}).empty_kernel_ns) {}

  void add(const WorkStep& step) {
    const double late = late_part(step);
    idle.queued += step.gap() - late;
    const double waited = late > 0 ? explain(step, late) : 0;
    const double saved = graphs.follow(step, late);
    const auto& work = *step.work;
    if (work.kind != WorkKind::kernel) return;
    auto& kernel = kernels_->by_launch[program_->names[work.name]];
    ++kernel.count;
    kernel.total += ns_in(work);
    // After a pause, it is the host that sets the pace.
    kernel.waited +=
        work.graph == 0 && step.gap() <= longest_pause_ns ? std::min(waited, costs_->round_trip) : 0;
    kernel.graph_saving += saved;
    add_if_dispatch_binds(work);
  }

  Idle idle;
  GraphSaving graphs;

 private:
  void add_if_dispatch_binds(const WorkRecord& work) {
    const auto blocks = static_cast<double>(work.amount);
    const double own = ns_in(work) - empty_ns_;
    const double dispatch = blocks * costs_->per_block(work.block_size, work.cluster_size).value_or(0);
    // A grid that is over sooner than the next could start is bound by its launch.
    if (dispatch < dispatch_share * own || dispatch < costs_->stream_chain) return;
    auto& kernel = kernels_->by_dispatch[{program_->names[work.name], work.block_size, work.cluster_size}];
    ++kernel.count;
    kernel.total += ns_in(work);
    kernel.dispatch += dispatch;
    for (std::size_t i = 0; i < larger_by.size(); ++i) {
      if (const auto larger = costs_->per_block(work.block_size * larger_by.at(i), work.cluster_size)) {
        auto& saving = kernel.savings.at(i);
        saving =
            saving.value_or(0) + std::max(0.0, std::min(dispatch, own) - blocks / larger_by.at(i) * *larger);
      }
    }
  }

  /// Of the gap before the work: the part until its launch could have reached the GPU.
  [[nodiscard]] double late_part(const WorkStep& step) const {
    if (step.call == nothing || step.gap() + empty_ns_ <= costs_->stream_chain * chain_tolerance) return 0;
    return std::clamp(ns_between(step.free_since, program_->calls[step.call].end) + costs_->start, 0.0,
                      step.gap());
  }

  /// Puts a wait down to what the launching thread did for that long, up to the end of its call. Returns it
  /// net of recording.
  double explain(const WorkStep& step, double gap) {
    const auto* const call = &program_->calls[step.call];
    const auto end = std::min(call->end, step.work->begin);
    const auto from =
        host_->added.place_of(call->thread, end - std::min(end, static_cast<std::uint64_t>(gap)));
    const auto to =
        end == call->end ? CallSums::Place{step.call + 1} : host_->added.place_of(call->thread, end);
    const double launching = host_->launching.between(from, to);
    const double other = host_->other.between(from, to);
    const double rest = std::max(0.0, gap - launching - other);
    const double recording = std::min(rest, host_->added.between(from, to));
    idle.launching += launching;
    idle.other_calls += other;
    idle.recording += recording;
    idle.own_code += rest - recording;
    return gap - recording;
  }

  const Program* program_;
  const HostCalls* host_;
  const GpuCosts* costs_;
  Kernels* kernels_;
  double empty_ns_;
};

struct Tables {
  ProgramTable gpus{.key = "gpus",
                    .title = "The GPU's time",
                    .columns = {{"span_ns", "from its first work to its last"},
                                {"busy_ns", "  busy"},
                                {"idle_ns", "  idle"},
                                {"queued_ns", "    with the next work already queued"},
                                {"waiting_ns", "    waiting for a launch"},
                                {"launching_ns", "      during launch calls"},
                                {"other_calls_ns", "      during other CUDA calls"},
                                {"own_code_ns", "      during the program's own code"},
                                {"recording_ns", "    because of the recording"},
                                {"graph_saving_ns", "graphs would save"},
                                {"graph_saving_with_code_ns", "  if the code between launches has to stay"}},
                    .upright = true};
  ProgramTable launch_bound{.key = "launch_bound",
                            .title = "Kernels bound by the launch path",
                            .columns = {{"count", "count", Measure::count},
                                        {"total_ns", "total"},
                                        {"launch_ns", "launch path"},
                                        {"graph_saving_ns", "graphs would save"}},
                            .lead = 2};
  ProgramTable dispatch_bound{.key = "dispatch_bound",
                              .title = "Kernels bound by block dispatch",
                              .columns = {{"block_size", "threads", Measure::count, OverRanks::mean},
                                          {"count", "count", Measure::count},
                                          {"total_ns", "total"},
                                          {"dispatch_ns", "dispatch"},
                                          {"saving_2x_ns", "2× saves"},
                                          {"saving_4x_ns", "4× saves"},
                                          {"saving_8x_ns", "8× saves"}},
                              .lead = 2};
};

void add_kernels(Tables& tables, const Program& program, const Kernels& kernels) {
  for (const auto& [shape, kernel] : kernels.by_dispatch) {
    const auto clusters = shape.cluster_size == 0 ? "" : fmt::format(", clusters of {}", shape.cluster_size);
    auto& row = tables.dispatch_bound.rows.emplace_back(
        ProgramRow{fmt::format("{} ({} threads{})", shape.name, shape.block_size, clusters),
                   {shape.block_size, kernel.count, kernel.total, kernel.dispatch}});
    std::ranges::copy(kernel.savings, std::back_inserter(row.values));
  }
  for (const auto& [name, kernel] : kernels.by_launch) {
    if (kernel.waited <= kernel.total) continue;
    tables.launch_bound.rows.push_back(
        {std::string(name),
         {kernel.count, kernel.total, kernel.waited, program.cost ? Value(kernel.graph_saving) : Value()}});
  }
  order_rows(tables.launch_bound);
  order_rows(tables.dispatch_bound);
}

}  // namespace

std::vector<ProgramTable> diagnosis_tables(const Program& program, std::span<const GpuCosts> costs) {
  Tables tables;
  // Ranks may use GPUs of different numbers.
  for (auto& column : tables.gpus.columns) column.over_ranks = OverRanks::mean;
  Kernels kernels;
  const auto host = costs.empty() ? std::nullopt : std::optional(host_calls_of(program));
  for (const auto& [device, gpu] : program.gpus) {
    const auto own = program.work_on(device);
    const auto first = std::ranges::find_if(own, is_timed);
    if (first == own.end()) continue;
    const auto* const known = costs_for(gpu, costs);
    std::optional<Diagnosis> diagnosis;
    if (host && known != nullptr) diagnosis.emplace(program, *host, *known, kernels);

    double busy = 0;
    auto free_since = first->begin;
    for (auto work = first; work != own.end(); ++work) {
      const WorkStep step{&*work, program.callers[static_cast<std::size_t>(&*work - program.work.data())],
                          free_since};
      busy += step.busy();
      if (diagnosis) diagnosis->add(step);
      free_since = std::max(free_since, work->end);
    }
    const double span = ns_between(first->begin, free_since);
    auto& values =
        tables.gpus.rows.emplace_back(ProgramRow{program.gpu_label(device), {span, busy, span - busy}})
            .values;
    if (diagnosis) {
      diagnosis->graphs.end_stretch();
      const auto& idle = diagnosis->idle;
      values.insert(values.end(), {idle.queued, idle.launching + idle.other_calls + idle.own_code,
                                   idle.launching, idle.other_calls, idle.own_code});
      if (program.cost) {
        values.insert(values.end(),
                      {idle.recording, diagnosis->graphs.saving, diagnosis->graphs.saving_with_code});
      }
    }
    values.resize(tables.gpus.columns.size());
  }
  add_kernels(tables, program, kernels);
  return {std::move(tables.gpus), std::move(tables.launch_bound), std::move(tables.dispatch_bound)};
}

}  // namespace blocksched
