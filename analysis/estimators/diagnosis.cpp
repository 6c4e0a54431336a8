#include "analysis/estimators/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/estimators/call_sums.h"

namespace blocksched {
namespace {

using Value = std::optional<double>;

// A thread that does something else for longer between two launches is not just preparing the next.
constexpr double longest_pause_ns = 200'000;
// Of a kernel's time: what dispatch alone must explain for the kernel to be bound by it.
constexpr double dispatch_share = 0.9;
// Queued kernels follow each other within this factor of the measured chain.
constexpr double chain_tolerance = 1.25;
// A launch call that takes longer than this, against the one that was timed, waits for something else.
constexpr double slowest_host = 2;
constexpr std::array larger_by{2, 4, 8};

/// A graph cannot hold such a call, since it waits for the GPU or tells the host how far that is.
bool is_barrier(std::string_view call) {
  const auto has = [call](std::string_view part) { return call.find(part) != std::string_view::npos; };
  return has("Synchronize") || has("Query") || has("ElapsedTime") ||
         (!has("Async") && (has("Memcpy") || has("Malloc") || has("Alloc") || has("Free")));
}

/// The program's calls, with what recording added to them set apart.
struct Host {
  Host(const Program& program, const std::vector<double>& added_ns, const std::vector<bool>& launches,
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

Host host_of(const Program& program) {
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

/// A work in its GPU's order.
struct Step {
  const WorkRecord* work;
  std::uint32_t call;
  std::uint64_t free_since;  ///< The end of all earlier work.

  [[nodiscard]] double gap() const { return std::max(0.0, ns_between(free_since, work->begin)); }
  [[nodiscard]] double busy() const {
    return std::max(0.0, ns_between(std::max(free_since, work->begin), work->end));
  }
};

struct Idle {
  double launching = 0;
  double other_calls = 0;
  double own_code = 0;
  double recording = 0;
  double queued = 0;
};

/// Follows a stretch of launches that one graph could hold on two clocks: as it would run unrecorded, and as
/// that graph. Both count from the start of its first work.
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
  Diagnosis(const Program& program, const Host& host, const GpuCosts& costs, Kernels& kernels)
      : program_(&program),
        host_(&host),
        costs_(&costs),
        kernels_(&kernels),
        empty_ns_(program.cost.value_or(RecordingCost{}).empty_kernel_ns) {}

  void add(const Step& step) {
    const double late = late_part(step);
    idle.queued += step.gap() - late;
    const double waited = late > 0 ? explain(step, late) : 0;
    const double saved = follow(step, late);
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

  void end_stretch() {
    graph_saving += stretch_.plain - stretch_.graph;
    graph_saving_with_code += std::max(0.0, stretch_.plain - std::max(stretch_.graph, stretch_.own_code));
    stretch_ = {};
  }

  Idle idle;
  double graph_saving = 0;
  double graph_saving_with_code = 0;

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
  [[nodiscard]] double late_part(const Step& step) const {
    if (step.call == nothing || step.gap() + empty_ns_ <= costs_->stream_chain * chain_tolerance) return 0;
    return std::clamp(ns_between(step.free_since, program_->calls[step.call].end) + costs_->start, 0.0,
                      step.gap());
  }

  /// Puts a wait down to what the launching thread did for that long, up to the end of its call. Returns it
  /// net of recording.
  double explain(const Step& step, double gap) {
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

  [[nodiscard]] bool fits_a_graph(const Step& step) const {
    if (step.call == nothing || step.work->graph != 0) return false;
    const auto& call = program_->calls[step.call];
    const bool blocked = is_copy(*step.work) && call.end >= step.work->end;
    return !blocked && host_->barriers.between({step.call}, {step.call + 1}) == 0;
  }

  /// Whether the thread waited for the GPU between the stretch's last launch and this one.
  [[nodiscard]] bool waited(std::uint32_t thread, const CallRecord& call) const {
    const auto since = program_->calls[stretch_.threads.at(stretch_.last_thread).last_call].end;
    const auto& barriers = host_->barriers;
    return barriers.between(barriers.place_of(thread, since), barriers.place_of(thread, call.begin)) > 0;
  }

  /// Threads that run side by side mix their calls. One that takes over has rested for several launches of
  /// the last, which now rests for several of its own.
  [[nodiscard]] bool takes_over(const Step& step) const {
    const auto next_of = [this](std::uint32_t call) {
      const auto& calls = program_->calls;
      return call + 1 < calls.size() && calls[call + 1].thread == calls[call].thread ? calls[call + 1].begin
                                                                                     : UINT64_MAX;
    };
    return stretch_.in_a_row > 1 &&
           next_of(stretch_.threads.at(stretch_.last_thread).last_call) >= next_of(step.call);
  }

  [[nodiscard]] bool continues(const Step& step, double late) const {
    if (stretch_.threads.empty()) return false;
    const auto& call = program_->calls[step.call];
    const auto thread = stretch_.threads.find(call.thread);
    if (call.thread != stretch_.last_thread && call.end > step.free_since &&
        (late > longest_pause_ns || waited(stretch_.last_thread, call) || waited(call.thread, call))) {
      return false;
    }
    if (thread == stretch_.threads.end()) return true;
    const auto [first, last] = std::minmax(thread->second.last_call, step.call);
    // A slow call that keeps the GPU waiting is loading the kernel, which a graph does too.
    const double pause = std::min(late, ns_between(program_->calls[first].end, program_->calls[last].end));
    return host_->barriers.between({first}, {last}) == 0 && pause <= longest_pause_ns;
  }

  /// A thread that is new, or takes over, goes on from where the last one is.
  Stretch::Thread& thread_of(const Step& step) {
    const auto thread = program_->calls[step.call].thread;
    const bool same = thread == stretch_.last_thread;
    if (!same && (!stretch_.threads.contains(thread) || takes_over(step))) {
      auto heir = stretch_.threads.at(stretch_.last_thread);
      heir.added += host_->added.between({step.call}, {step.call + 1});
      heir.own_code +=
          std::max(0.0, ns_between(program_->calls[heir.last_call].end, program_->calls[step.call].begin));
      heir.last_call = step.call;
      stretch_.threads[thread] = heir;
    }
    stretch_.in_a_row = same ? std::min(2, stretch_.in_a_row + 1) : 1;
    stretch_.last_thread = thread;
    return stretch_.threads.at(thread);
  }

  /// Returns what a graph would save on this step.
  double follow(const Step& step, double late) {
    const bool fits = fits_a_graph(step);
    if (!fits || !continues(step, late)) end_stretch();
    if (!fits) return 0;
    const auto& call = program_->calls[step.call];
    const bool overlaps = step.work->begin < step.free_since;
    const double own = overlaps ? step.busy() : std::max(0.0, step.busy() - empty_ns_);
    if (stretch_.threads.empty()) {
      const double latency = std::min(ns_between(call.end, step.work->begin), costs_->start - costs_->call);
      stretch_ = {{{call.thread, {step.call}}}, step.work->begin, latency, own, own, 0, call.thread};
      return 0;
    }
    auto& thread = thread_of(step);
    if (step.call > thread.last_call) {
      const CallSums::Place after_last{thread.last_call + 1};
      thread.added += host_->added.between(after_last, {step.call + 1});
      thread.own_code += std::max(0.0, ns_between(program_->calls[thread.last_call].end, call.begin) -
                                           host_->added.between(after_last, {step.call}));
      thread.last_call = step.call;
    }
    stretch_.own_code = std::max(stretch_.own_code, thread.own_code);
    const double link = overlaps ? 0 : std::min(costs_->stream_chain, step.gap() + empty_ns_);
    const double issued = ns_between(stretch_.origin, call.end) - thread.added + stretch_.latency;
    // Unrecorded, it waits no longer than it did.
    const double wait = std::max(link, std::min(issued - stretch_.plain, late > 0 ? late + empty_ns_ : 0));
    const double graph_link = std::min(link, costs_->graph_chain);
    // A wait for other queued work passes on both clocks.
    const double blocked = late > 0 || overlaps ? step.gap() - late : step.gap() + empty_ns_ - link;
    stretch_.plain += wait + blocked + own;
    stretch_.graph += graph_link + blocked + own;
    return wait - graph_link;
  }

  const Program* program_;
  const Host* host_;
  const GpuCosts* costs_;
  Kernels* kernels_;
  double empty_ns_;
  Stretch stretch_;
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
  const auto host = costs.empty() ? std::nullopt : std::optional(host_of(program));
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
      const Step step{&*work, program.callers[static_cast<std::size_t>(&*work - program.work.data())],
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
      diagnosis->end_stretch();
      const auto& idle = diagnosis->idle;
      values.insert(values.end(), {idle.queued, idle.launching + idle.other_calls + idle.own_code,
                                   idle.launching, idle.other_calls, idle.own_code});
      if (program.cost) {
        values.insert(values.end(),
                      {idle.recording, diagnosis->graph_saving, diagnosis->graph_saving_with_code});
      }
    }
    values.resize(tables.gpus.columns.size());
  }
  add_kernels(tables, program, kernels);
  return {std::move(tables.gpus), std::move(tables.launch_bound), std::move(tables.dispatch_bound)};
}

}  // namespace blocksched
