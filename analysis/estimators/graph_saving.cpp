#include "analysis/estimators/graph_saving.h"

namespace blocksched {

bool GraphSaving::fits_a_graph(const WorkStep& step) const {
  if (step.call == nothing || step.work->graph != 0) return false;
  const auto& call = program_->calls[step.call];
  const bool blocked = is_copy(*step.work) && call.end >= step.work->end;
  return !blocked && host_->barriers.between({step.call}, {step.call + 1}) == 0;
}

/// Whether the thread waited for the GPU between the stretch's last launch and this one.
bool GraphSaving::waited(std::uint32_t thread, const CallRecord& call) const {
  const auto since = program_->calls[stretch_.threads.at(stretch_.last_thread).last_call].end;
  const auto& barriers = host_->barriers;
  return barriers.between(barriers.place_of(thread, since), barriers.place_of(thread, call.begin)) > 0;
}

/// Threads that run side by side mix their calls. One that takes over has rested for several launches of
/// the last, which now rests for several of its own.
bool GraphSaving::takes_over(const WorkStep& step) const {
  const auto next_of = [this](std::uint32_t call) {
    const auto& calls = program_->calls;
    return call + 1 < calls.size() && calls[call + 1].thread == calls[call].thread ? calls[call + 1].begin
                                                                                   : UINT64_MAX;
  };
  return stretch_.in_a_row > 1 &&
         next_of(stretch_.threads.at(stretch_.last_thread).last_call) >= next_of(step.call);
}

bool GraphSaving::continues(const WorkStep& step, double late) const {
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
GraphSaving::Stretch::Thread& GraphSaving::thread_of(const WorkStep& step) {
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

double GraphSaving::follow(const WorkStep& step, double late) {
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

void GraphSaving::end_stretch() {
  saving += stretch_.plain - stretch_.graph;
  saving_with_code += std::max(0.0, stretch_.plain - std::max(stretch_.graph, stretch_.own_code));
  stretch_ = {};
}

}  // namespace blocksched
