#include "analysis/estimators/range_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/estimators/call_sums.h"

namespace blocksched {
namespace {

/// The GPU time of what the calls launched.
class Launched {
 public:
  explicit Launched(const Program& program) : gpu_ns_(program.calls.size()), counts_(program.calls.size()) {
    for (std::size_t work = 0; work < program.work.size(); ++work) {
      if (const auto call = program.callers[work]; call != nothing) {
        gpu_ns_[call] += ns_in(program.work[work]);
        ++counts_[call];
      }
    }
    for (std::size_t call = 0; call < counts_.size(); ++call) {
      if (counts_[call] > 0) by_end_.emplace_back(program.calls[call].end, gpu_ns_[call]);
    }
    std::ranges::sort(by_end_);
    double sum = 0;
    for (auto& one : by_end_) one.second = sum += one.second;
  }

  [[nodiscard]] double gpu_ns(std::size_t call) const { return gpu_ns_[call]; }
  [[nodiscard]] double count(std::size_t call) const { return counts_[call]; }

  /// By the calls of all threads that had ended by then.
  [[nodiscard]] double gpu_ns_until(std::uint64_t time) const {
    const auto after = std::ranges::upper_bound(by_end_, std::pair(time, HUGE_VAL));
    return after == by_end_.begin() ? 0 : std::prev(after)->second;
  }

 private:
  std::vector<double> gpu_ns_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::pair<std::uint64_t, double>> by_end_;
};

}  // namespace

ProgramTable range_table(const Program& program) {
  ProgramTable table{.key = "ranges",
                     .title = "NVTX ranges",
                     .columns = {{"count", "count", Measure::count},
                                 {"host_ns", "host"},
                                 {"call_ns", "in CUDA calls"},
                                 {"launched", "launched", Measure::count},
                                 {"gpu_ns", "GPU"},
                                 {"other_threads_gpu_ns", "GPU, other threads"}},
                     .lead = 1};
  if (program.ranges.empty()) return table;
  const Launched launched(program);
  const CallSums call_ns(program, [&](std::size_t call) { return ns_in(program.calls[call]); });
  const CallSums counts(program, [&](std::size_t call) { return launched.count(call); });
  const CallSums gpu_ns(program, [&](std::size_t call) { return launched.gpu_ns(call); });

  std::vector<std::size_t> parents;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> places;
  const auto row_of = [&](std::size_t parent, const std::string& name) {
    const auto [place, fresh] = places.try_emplace({parent, name}, parents.size());
    if (fresh) {
      table.rows.push_back({name, std::vector<std::optional<double>>(table.columns.size())});
      parents.push_back(parent == SIZE_MAX ? place->second : parent);
    }
    return place->second;
  };
  std::vector<std::size_t> rows;
  rows.reserve(program.ranges.size());
  for (const auto& range : program.ranges) {
    const auto parent =
        range.parent == nothing ? row_of(SIZE_MAX, program.threads.at(range.thread)) : rows[range.parent];
    rows.push_back(row_of(parent, program.names[range.name]));
    // Work belongs to the moment at which its call ends.
    const auto from = call_ns.place_of(range.thread, range.period.begin);
    const auto to = call_ns.place_of(range.thread, range.period.end);
    const double own = gpu_ns.between({from.calls}, {to.calls});
    const std::array values{
        1.0,
        ns_in(range.period),
        call_ns.between(from, to),
        counts.between({from.calls}, {to.calls}),
        own,
        launched.gpu_ns_until(range.period.end) - launched.gpu_ns_until(range.period.begin) - own};
    auto& sums = table.rows[rows.back()].values;
    for (std::size_t i = 0; i < (range.mark ? 1 : values.size()); ++i) {
      sums[i] = sums[i].value_or(0) + values.at(i);
    }
  }
  order_rows(table, parents);
  return table;
}

}  // namespace blocksched
