#include "analysis/estimators/program_summary.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <unordered_map>

#include "analysis/estimators/overlap.h"

namespace blocksched {
namespace {

using Value = std::optional<double>;

struct Times {
  double count = 0;
  double timed = 0;
  double total = 0;
  double least = HUGE_VAL;
  double greatest = 0;
  double amount = 0;

  void add(std::optional<double> ns, double own_amount) {
    ++count;
    amount += own_amount;
    if (!ns) return;
    ++timed;
    total += *ns;
    least = std::min(least, *ns);
    greatest = std::max(greatest, *ns);
  }
};

/// By name. Two numbers may stand for one text, as kernels in the unnamed namespaces of two files do.
class TimesByName {
 public:
  explicit TimesByName(const Program& program) : names_(&program.names) {}

  Times& operator[](std::uint32_t name) {
    auto*& known = by_number_[name];
    if (known == nullptr) known = &by_text_[(*names_)[name]];
    return *known;
  }

  [[nodiscard]] ProgramTable table(std::string key, std::string title, ProgramColumn amount,
                                   double whole) const {
    ProgramTable table{.key = std::move(key),
                       .title = std::move(title),
                       .columns = {{"share", "share", Measure::share},
                                   {"count", "count", Measure::count},
                                   {"total_ns", "total"},
                                   {"mean_ns", "mean", Measure::ns, OverRanks::mean},
                                   {"min_ns", "minimum", Measure::ns, OverRanks::least},
                                   {"max_ns", "maximum", Measure::ns, OverRanks::greatest},
                                   std::move(amount)},
                       .lead = 2};
    for (const auto& [name, times] : by_text_) {
      const auto timed = [any = times.timed > 0](double value) { return any ? Value(value) : std::nullopt; };
      table.rows.push_back(
          {std::string(name),
           {timed(whole > 0 ? times.total / whole : 0), times.count, timed(times.total),
            timed(times.total / times.timed), timed(times.least), timed(times.greatest), times.amount}});
    }
    order_rows(table);
    return table;
  }

 private:
  const std::vector<std::string>* names_;
  std::unordered_map<std::uint32_t, Times*> by_number_;
  std::map<std::string_view, Times> by_text_;
};

ProgramTable upright(std::string key, std::string title,
                     const std::vector<std::pair<ProgramColumn, Value>>& lines) {
  ProgramTable table{.key = std::move(key),
                     .title = std::move(title),
                     .columns = {},
                     .rows = {{"process", {}}},
                     .upright = true};
  for (const auto& [column, value] : lines) {
    table.columns.push_back(column);
    table.rows.front().values.push_back(value);
  }
  return table;
}

ProgramTable resource_table(const trace::StatusRecord& status) {
  const auto known = [&status](std::uint64_t value) {
    return status.time == 0 ? Value() : static_cast<double>(value);
  };
  return upright(
      "resources", "Resources",
      {{{"user_ns", "user time"}, known(status.user_ns)},
       {{"system_ns", "system time"}, known(status.system_ns)},
       {{"peak_bytes", "peak resident memory", Measure::bytes}, known(status.peak_bytes)},
       {{"minor_faults", "minor page faults", Measure::count}, known(status.minor_faults)},
       {{"major_faults", "major page faults", Measure::count}, known(status.major_faults)},
       {{"waits", "voluntary context switches", Measure::count}, known(status.waits)},
       {{"preemptions", "involuntary context switches", Measure::count}, known(status.preemptions)},
       {{"read_bytes", "read from storage", Measure::bytes}, known(status.read_bytes)},
       {{"written_bytes", "written to storage", Measure::bytes}, known(status.written_bytes)}});
}

struct Tallies {
  explicit Tallies(const Program& program) : by_name(program) {}

  void add(std::uint32_t name, const Period& period, double amount) {
    const auto ns = period.begin == 0 ? Value() : ns_in(period);
    by_name[name].add(ns, amount);
    all.add(ns, amount);
    if (ns) periods.push_back(period);
  }

  TimesByName by_name;
  Times all;
  std::vector<Period> periods;
};

double graph_launches(const Program& program) {
  const auto launches = program.names_where(
      [](const std::string& name) { return name == "cudaGraphLaunch" || name == "cuGraphLaunch"; });
  return static_cast<double>(std::ranges::count_if(program.calls, [&launches](const CallRecord& call) {
    return launches[call.name] && call.result == 0;
  }));
}

}  // namespace

std::vector<ProgramTable> summary_tables(const Program& program) {
  constexpr std::uint32_t not_ready = 600;  // A query's answer in both APIs, and no error.
  Tallies calls(program);
  auto in_calls = std::async(std::launch::async, [&] {
    for (const auto& call : program.calls) {
      calls.add(call.name, {call.begin, call.end}, call.result == 0 || call.result == not_ready ? 0 : 1);
    }
    return length_of(std::move(calls.periods));
  });
  Tallies kernels(program);
  Tallies copies(program);
  std::map<WorkKind, double> amounts;
  for (const auto& work : program.work) {
    const auto amount = static_cast<double>(work.amount);
    (work.kind == WorkKind::kernel ? kernels : copies).add(work.name, {work.begin, work.end}, amount);
    amounts[work.kind] += amount;
  }
  const auto wall = static_cast<double>(program.life.length());
  const auto share = [wall](std::uint64_t ns) {
    return wall > 0 ? Value(static_cast<double>(ns) / wall) : std::nullopt;
  };
  const auto call_ns = in_calls.get();
  const double gpu_ns = kernels.all.total + copies.all.total;
  return {upright("summary", "Summary",
                  {{{"wall_ns", "wall time"}, wall},
                   {{"call_share", "  with a CUDA call under way", Measure::share}, share(call_ns)},
                   {{"kernel_share", "  with a kernel running", Measure::share},
                    share(length_of(std::move(kernels.periods)))},
                   {{"copy_share", "  with a copy or fill running", Measure::share},
                    share(length_of(std::move(copies.periods)))},
                   {{"calls", "calls", Measure::count}, calls.all.count},
                   {{"graph_launches", "  launches of graphs", Measure::count}, graph_launches(program)},
                   {{"kernels", "kernels", Measure::count}, kernels.all.count},
                   {{"kernel_ns", "  their time"}, kernels.all.total},
                   {{"blocks", "  their blocks", Measure::count}, kernels.all.amount},
                   {{"copies", "copies and fills", Measure::count}, copies.all.count},
                   {{"copy_ns", "  their time"}, copies.all.total},
                   {{"to_device_bytes", "  host to device", Measure::bytes}, amounts[WorkKind::to_device]},
                   {{"to_host_bytes", "  device to host", Measure::bytes}, amounts[WorkKind::to_host]},
                   {{"on_device_bytes", "  device to device", Measure::bytes}, amounts[WorkKind::on_device]},
                   {{"to_peer_bytes", "  device to peer", Measure::bytes}, amounts[WorkKind::to_peer]},
                   {{"on_host_bytes", "  host to host", Measure::bytes}, amounts[WorkKind::on_host]},
                   {{"set_bytes", "  filled", Measure::bytes}, amounts[WorkKind::set]}}),
          calls.by_name.table("calls", "CUDA calls", {"errors", "errors", Measure::count}, calls.all.total),
          kernels.by_name.table("kernels", "Kernels", {"blocks", "blocks", Measure::count}, gpu_ns),
          copies.by_name.table("copies", "Copies and fills", {"bytes", "bytes", Measure::bytes}, gpu_ns),
          resource_table(program.status)};
}

std::vector<Period> sampled_periods(const TimeSeries& series) {
  std::vector<Period> periods;
  for (const auto& sample : series.samples) {
    // Where two batches meet, their times may differ by a little.
    if (periods.empty() || ns_between(periods.back().end, sample.begin) > ns_in(sample) / 2) {
      periods.emplace_back();
    }
    periods.back().cover({sample.begin, sample.end});
  }
  return periods;
}

std::string label_of(const Program& program, const TimeSeries& series) {
  const auto name = series.unit.empty() ? series.name : series.name + " (" + series.unit + ")";
  const auto gpu = program.gpu_label(series.device);
  return gpu == "GPU" ? name : gpu + " " + name;
}

ProgramTable series_table(const Program& program) {
  ProgramTable table{"series",
                     "Time series",
                     {{"samples", "samples", Measure::count},
                      {"covered_ns", "covering"},
                      {"mean", "mean", Measure::plain, OverRanks::mean},
                      {"min", "minimum", Measure::plain, OverRanks::least},
                      {"max", "maximum", Measure::plain, OverRanks::greatest},
                      {"total", "total", Measure::count, OverRanks::mean}},
                     {},
                     1};
  for (const auto& series : program.series) {
    if (series.samples.empty()) continue;
    double covered = 0;
    double total = 0;
    double weighted = 0;
    for (const auto& sample : series.samples) {
      covered += ns_in(sample);
      total += sample.value;
      weighted += sample.value * ns_in(sample);
    }
    const auto samples = static_cast<double>(series.samples.size());
    const auto [least, greatest] = std::ranges::minmax(series.samples, {}, &SampleRecord::value);
    table.rows.push_back(
        {label_of(program, series),
         {samples, covered, series.additive() || covered == 0 ? total / samples : weighted / covered,
          least.value, greatest.value, series.additive() ? Value(total) : std::nullopt}});
  }
  return table;
}

}  // namespace blocksched
