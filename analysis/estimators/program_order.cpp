#include "analysis/estimators/program_order.h"

#include <algorithm>
#include <future>
#include <set>
#include <unordered_map>
#include <utility>

namespace blocksched {
namespace {

using trace::RangeEvent;

template <class Record, class Key>
void sort_by(std::vector<Record>& records, Key key) {
  if (!std::ranges::is_sorted(records, {}, key)) std::ranges::sort(records, {}, key);
}

using Correlations = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// A driver call that the runtime made becomes part of the runtime's call.
Correlations order_calls(std::vector<CallRecord>& calls) {
  sort_by(calls, [](const CallRecord& call) { return std::tuple(call.thread, call.begin, ~call.end); });
  Correlations correlations;
  correlations.reserve(calls.size());
  std::uint32_t kept = 0;
  for (const auto call : calls) {
    if (kept > 0 && calls[kept - 1].thread == call.thread && call.begin < calls[kept - 1].end) {
      calls[kept - 1].end = std::max(calls[kept - 1].end, call.end);
    } else {
      calls[kept++] = call;
    }
    correlations.emplace_back(call.correlation, kept - 1);
  }
  calls.resize(kept);
  sort_by(correlations, std::identity{});
  return correlations;
}

class Pairing {
 public:
  explicit Pairing(Program& program) : program_(&program) {}

  void add(const trace::RangeRecord& event) {
    switch (event.event) {
      case RangeEvent::push:
        push(event);
        break;
      case RangeEvent::pop:
        pop(event);
        break;
      case RangeEvent::start:
        started_[event.key] = open(event, nothing);
        break;
      case RangeEvent::end:
        close(started_.contains(event.key) ? started_.extract(event.key).mapped() : nothing, event.time);
        break;
      case RangeEvent::mark:
        program_->ranges.push_back({{event.time, event.time}, event.name, event.thread, nothing, true});
        break;
      case RangeEvent::name_thread:
        program_->threads[event.thread] = program_->names[event.name];
    }
  }

 private:
  struct Stack {
    std::vector<std::uint32_t> ranges;
    std::size_t left_out = 0;
  };

  std::uint32_t open(const trace::RangeRecord& event, std::uint32_t parent) {
    ++program_->range_flaws.open;
    program_->ranges.push_back({{event.time, program_->life.end}, event.name, event.thread, parent});
    return static_cast<std::uint32_t>(program_->ranges.size() - 1);
  }

  void close(std::uint32_t range, std::uint64_t time) {
    if (range == nothing) {
      ++program_->range_flaws.unopened;
      return;
    }
    --program_->range_flaws.open;
    auto& period = program_->ranges[range].period;
    period.end = std::max(period.begin, time);
  }

  void push(const trace::RangeRecord& event) {
    auto& stack = stacks_[{event.thread, event.key}];
    if (stack.ranges.size() < deepest_range) {
      stack.ranges.push_back(open(event, stack.ranges.empty() ? nothing : stack.ranges.back()));
    } else {
      ++stack.left_out;
      ++program_->range_flaws.too_deep;
    }
  }

  void pop(const trace::RangeRecord& event) {
    auto& stack = stacks_[{event.thread, event.key}];
    if (stack.left_out > 0) {
      --stack.left_out;
      return;
    }
    close(stack.ranges.empty() ? nothing : stack.ranges.back(), event.time);
    if (!stack.ranges.empty()) stack.ranges.pop_back();
  }

  Program* program_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Stack> stacks_;
  std::unordered_map<std::uint64_t, std::uint32_t> started_;
};

/// The same in every run and rank, as the system's ids are not.
void name_threads(Program& program) {
  std::map<std::uint32_t, std::uint64_t> first_use;
  for (const auto& call : program.calls) first_use.try_emplace(first_use.end(), call.thread, call.begin);
  for (const auto& range : program.ranges) {
    auto& first = first_use.try_emplace(range.thread, range.period.begin).first->second;
    first = std::min(first, range.period.begin);
  }
  std::set<std::pair<std::uint64_t, std::uint32_t>> in_order;
  for (const auto& [thread, time] : first_use) in_order.emplace(time, thread);
  int others = 0;
  for (const auto& [time, thread] : in_order) {
    program.threads.try_emplace(
        thread, std::cmp_equal(thread, program.pid) ? "main thread" : "thread " + std::to_string(++others));
  }
}

}  // namespace

void put_in_order(Program& program, std::span<const trace::RangeRecord> events) {
  auto calls = std::async(std::launch::async, [&program] { return order_calls(program.calls); });
  sort_by(program.work,
          [](const WorkRecord& work) { return std::tuple(work.device, work.begin, work.correlation); });
  for (auto& series : program.series) sort_by(series.samples, &SampleRecord::begin);
  Pairing pairing(program);
  for (const auto& event : events) pairing.add(event);

  const auto correlations = calls.get();
  program.callers.reserve(program.work.size());
  for (const auto& work : program.work) {
    const auto found = std::ranges::lower_bound(correlations, std::pair(work.correlation, 0U));
    const bool known =
        work.correlation != 0 && found != correlations.end() && found->first == work.correlation;
    program.callers.push_back(known ? found->second : nothing);
  }
  name_threads(program);
}

}  // namespace blocksched
