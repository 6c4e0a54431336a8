// Recorded programs: their tables, and a timeline of one of them.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/estimators/program_summary.h"
#include "analysis/estimators/traced_in_program.h"
#include "analysis/formats/caveats.h"
#include "analysis/formats/kernel_text.h"
#include "analysis/formats/program_flaws.h"
#include "analysis/formats/program_text.h"
#include "analysis/model/error.h"
#include "analysis/report/sections.h"
#include "analysis/report/timeline.h"

namespace blocksched {
namespace {

constexpr std::size_t most_of_a_kind = 4;
constexpr std::size_t most_series = 7;
constexpr std::size_t work_in_close_up = 30;

struct Row {
  std::string name;
  std::vector<Period> periods{};
  double ns = 0;
};

/// The rows of one kind, of which the busiest are drawn.
template <class Key>
class Kind {
 public:
  Kind(const Period& window, std::function<std::string(Key)> name)
      : window_(window), name_(std::move(name)) {}

  void add(Key key, const Period& period) {
    if (period.end <= window_.begin || period.begin >= window_.end) return;
    auto& row = rows_[key];
    row.periods.push_back(period);
    row.ns += ns_in(period);
  }

  void draw(Panel& panel) {
    std::vector<Row> rows;
    rows.reserve(rows_.size());
    for (auto& [key, row] : rows_) rows.push_back({name_(key), std::move(row.periods), row.ns});
    std::ranges::sort(rows, std::greater<>(), &Row::ns);
    for (const auto& row : std::span(rows).first(std::min(rows.size(), most_of_a_kind))) {
      add_spans(panel.curves.front(), panel.at.categories.size(), row.periods, window_);
      panel.at.categories.push_back(row.name);
    }
  }

 private:
  Period window_;
  std::function<std::string(Key)> name_;
  std::map<Key, Row> rows_;
};

Panel activity_panel(const Program& program, std::span<const SessionAnalysis> traces, const Period& window) {
  const auto named = [&program](const char* prefix) {
    return [&program, prefix](std::uint32_t name) { return prefix + brief_name(program.names[name]); };
  };
  Kind<std::uint32_t> ranges(window, named("range "));
  Kind<std::uint32_t> calls(
      window, [&program](std::uint32_t thread) { return "calls of " + program.threads.at(thread); });
  Kind<std::uint32_t> kernels(window, named(""));
  Kind<std::uint32_t> copies(window, named(""));
  Kind<std::string_view> blocks(
      window, [](std::string_view name) { return fmt::format("traced blocks of {}", name); });
  for (const auto& range : program.ranges) {
    if (!range.mark) ranges.add(range.name, range.period);
  }
  for (const auto& call : program.calls) calls.add(call.thread, {call.begin, call.end});
  for (const auto& work : program.work) {
    (work.kind == WorkKind::kernel ? kernels : copies).add(work.name, {work.begin, work.end});
  }
  for (const auto& trace : traces) {
    const Alignment alignment(*trace.session, {&program, 1});
    if (alignment.empty()) continue;
    for (const auto* const process : trace.session->processes) {
      for (const auto& launch : process->launches) {
        const auto shift = alignment.shift_of(launch);
        if (!launch.period.empty()) {
          blocks.add(process->kernels[launch.kernel],
                     {launch.period.begin + shift, launch.period.end + shift});
        }
      }
    }
  }
  Panel panel{.chart = Chart::timeline,
              .at = {"activity"},
              .value = {with_unit("Time", time_unit(window.length()).name), Spacing::from_zero},
              .curves = {{"", {}, Mark::spans}}};
  ranges.draw(panel);
  calls.draw(panel);
  kernels.draw(panel);
  blocks.draw(panel);
  copies.draw(panel);
  return panel;
}

/// The mean of the samples in each step, or nothing where there are too few to draw.
std::optional<Panel> series_panel(const Program& program, const TimeSeries& series, const Period& window) {
  struct Step {
    double ns = 0;
    double weighted = 0;
  };
  const double step_ns = ns_in(window) / timeline_steps;
  std::vector<Step> steps(timeline_steps);
  int inside = 0;
  for (const auto& sample : series.samples) {
    const double from = std::max(0.0, ns_between(window.begin, sample.begin));
    const double to = std::min(ns_in(window), ns_between(window.begin, sample.end));
    if (from >= to) continue;
    ++inside;
    const double value = series.additive() ? sample.value / ns_in(sample) * 1e3 : sample.value;
    for (auto step = static_cast<std::size_t>(from / step_ns);
         step < steps.size() && static_cast<double>(step) * step_ns < to; ++step) {
      const double ns = std::min(to, static_cast<double>(step + 1) * step_ns) -
                        std::max(from, static_cast<double>(step) * step_ns);
      steps[step].ns += ns;
      steps[step].weighted += ns * value;
    }
  }
  if (inside < 3) return std::nullopt;
  const auto unit = time_unit(window.length());
  Curve curve{"", {}, Mark::line};
  for (const auto& [ns, weighted] : steps) {
    const double at = (static_cast<double>(curve.points.size()) + 0.5) * step_ns / unit.size;
    curve.points.push_back({at, ns > 0 ? std::optional(weighted / ns) : std::nullopt});
  }
  TimeSeries shown{series.name, series.unit, {}, series.device};
  if (!series.meaning.empty() && series.meaning.size() < series.name.size()) shown.name = series.meaning;
  return Panel{.title = label_of(program, shown) + (series.additive() ? " a µs" : ""),
               .at = {with_unit("Time", unit.name), Spacing::from_zero},
               .value = {.spacing = Spacing::from_zero},
               .curves = {curve},
               .minor = true};
}

void add_timeline(Section& section, Figure figure, const Program& program,
                  std::span<const SessionAnalysis> traces, const Period& window) {
  figure.panels = {activity_panel(program, traces, window)};
  if (window.empty() || figure.panels.front().curves.front().points.empty()) return;
  for (const auto& series : program.series) {
    if (figure.panels.size() > most_series ||
        !(series.counter || series.name == "sm_clock" || series.name == "power")) {
      continue;
    }
    if (auto panel = series_panel(program, series, window)) figure.panels.push_back(std::move(*panel));
  }
  figure.caption += fmt::format(
      " It begins {} into {}. It has the {} busiest rows of each kind, and gaps too short to draw are "
      "closed; blocksched export --format=perfetto has everything.",
      time_text(ns_between(program.life.begin, window.begin)), process_name(program), most_of_a_kind);
  figure.stacked = figure.shared = true;
  section.parts.emplace_back(std::move(figure));
}

/// Around so many works in a row.
Period window_of(const Program& program, std::size_t first, std::size_t count) {
  Period window;
  for (auto i = first; i < std::min(first + count, program.work.size()); ++i) {
    if (const auto& work = program.work[i]; is_timed(work)) window.cover({work.begin, work.end});
  }
  const auto margin = window.length() / 20;
  return window.empty() ? window
                        : Period{std::max(window.begin - std::min(margin, window.begin), program.life.begin),
                                 window.end + margin};
}

/// Where the counters ran, if they did, and otherwise in the middle.
std::size_t close_up_at(const Program& program) {
  const auto counted = std::ranges::find_if(
      program.series, [](const TimeSeries& one) { return one.counter && !one.samples.empty(); });
  if (counted == program.series.end()) return (program.work.size() - work_in_close_up) / 2;
  const auto period = sampled_periods(*counted).front();
  const auto place = [&](std::uint64_t time) {
    return std::ranges::lower_bound(
               program.work, std::pair(counted->device, time), {},
               [](const WorkRecord& work) { return std::pair(std::uint32_t{work.device}, work.begin); }) -
           program.work.begin();
  };
  return std::min(static_cast<std::size_t>(place(period.begin) + place(period.end)) / 2,
                  program.work.size() - work_in_close_up);
}

}  // namespace

Section program_section(std::span<const Program> programs, Runs runs,
                        std::span<const SessionAnalysis> traces) {
  std::vector<GpuCosts> costs;
  std::vector<std::string> flaws;
  for (const auto& one : runs) {
    try {
      costs.push_back(costs_of(one.run));
    } catch (const BadInput& error) {
      flaws.push_back(fmt::format("{}: {}.", one.name, error.what()));
    }
  }
  const auto job = analyze_programs(programs, costs);
  if (job.any_diagnosed()) flaws.clear();
  std::ranges::copy(flaws_in(job), std::back_inserter(flaws));

  const auto& first = programs.front();
  Section section{programs.size() == 1 ? "Program " + first.file
                                       : fmt::format("A program in {} processes", programs.size())};
  if (!flaws.empty()) section.parts.emplace_back(Alert{flaws});
  add_timeline(
      section,
      {"program-timeline", "The program on a timeline", "From the GPU's first work to its last.", {}}, first,
      traces, window_of(first, 0, first.work.size()));
  if (first.work.size() > 2 * work_in_close_up) {
    add_timeline(section,
                 {"program-close-up",
                  "The timeline close up",
                  fmt::format("{} kernels or copies in a row.", work_in_close_up),
                  {}},
                 first, traces, window_of(first, close_up_at(first), work_in_close_up));
  }
  section.parts.emplace_back(job_document(job, {}, false));
  return section;
}

}  // namespace blocksched
