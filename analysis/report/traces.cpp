// Traced kernels: their figures, and when they ran.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/estimators/block_statistics.h"
#include "analysis/formats/kernel_text.h"
#include "analysis/report/detail.h"
#include "analysis/report/observed.h"
#include "analysis/report/sections.h"
#include "analysis/report/timeline.h"

namespace blocksched {
namespace {

constexpr std::size_t most_kernels = 10;
constexpr std::size_t most_sms = 12;
constexpr std::size_t launches_drawn = 24;
std::span<const KernelStatistics> longest(const SessionAnalysis& analysis, std::size_t most) {
  return std::span(analysis.kernels).first(std::min(most, analysis.kernels.size()));
}

/// Calls `each` with the kernel's stays on each SM, launch by launch.
void each_stay(const Session& session, KernelId id, const Period& window,
               const std::function<void(Place, const std::vector<Period>&)>& each) {
  for (const auto& launch : session.processes[id.process]->launches) {
    if (launch.kernel != id.kernel || launch.period.end <= window.begin ||
        launch.period.begin >= window.end) {
      continue;
    }
    for (const auto& [sm, periods] : stays_of(launch, window.length() / timeline_steps)) {
      each(session.place_of(id.process, launch, sm), periods);
    }
  }
}

Figure overview(const SessionAnalysis& analysis) {
  const auto& session = *analysis.session;
  Panel panel{.chart = Chart::timeline,
              .at = {"kernel"},
              .value = {with_unit("Time", time_unit(session.period.length()).name), Spacing::from_zero},
              .curves = {{"", {}, Mark::spans}}};
  for (const auto& kernel : longest(analysis, most_kernels)) {
    std::vector<Period> all;
    each_stay(session, kernel.id, session.period, [&all](Place, const std::vector<Period>& periods) {
      std::ranges::copy(periods, std::back_inserter(all));
    });
    add_spans(panel.curves.front(), panel.at.categories.size(), all, session.period);
    panel.at.categories.push_back(session.name_of(kernel.id));
  }
  return {"kernels-timeline",
          "When each kernel ran",
          "Whenever it had a block on the GPU that was not preempted. Gaps too short to draw are closed.",
          {panel}};
}

/// Some launches in a row, from the middle of those of the kernels.
Period window_of(const Session& session, std::span<const KernelStatistics> kernels) {
  std::vector<Period> launches;
  for (const auto& kernel : kernels) {
    for (const auto& launch : session.processes[kernel.id.process]->launches) {
      if (launch.kernel == kernel.id.kernel && !launch.period.empty()) launches.push_back(launch.period);
    }
  }
  std::ranges::sort(launches);
  const auto count = std::min(launches.size(), launches_drawn);
  Period window;
  for (const auto& period : std::span(launches).subspan((launches.size() - count) / 2, count)) {
    window.cover(period);
  }
  return window;
}

Figure sm_timeline(const SessionAnalysis& analysis) {
  const auto& session = *analysis.session;
  const auto kernels = longest(analysis, few_runs);
  const auto window = window_of(session, kernels);
  std::vector<std::map<Place, std::vector<Period>>> stays(kernels.size());
  std::set<Place> used;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    each_stay(session, kernels[i].id, window, [&](Place place, const std::vector<Period>& periods) {
      used.insert(place);
      std::ranges::copy(periods, std::back_inserter(stays[i][place]));
    });
  }
  Panel panel{.chart = Chart::timeline,
              .at = {"SM"},
              .value = {with_unit("Time", time_unit(window.length()).name), Spacing::from_zero}};
  for (const auto& kernel : kernels) {
    panel.curves.push_back({session.name_of(kernel.id), {}, Mark::spans, panel.curves.size()});
  }
  const std::vector places(used.begin(), used.end());
  const auto rows = std::min(places.size(), most_sms);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto place = places[row * places.size() / rows];
    panel.at.categories.push_back(session.name_of(place));
    for (std::size_t i = 0; i < kernels.size(); ++i) add_spans(panel.curves[i], row, stays[i][place], window);
  }
  return {
      "sm-timeline",
      "Kernels on the SMs",
      fmt::format("When {} of the {} SMs held blocks of the longest kernels, from {} into the trace. "
                  "Preempted blocks are left out, and gaps too short to draw are closed. blocksched export "
                  "--format=perfetto has every block.",
                  rows, places.size(), time_text(static_cast<double>(window.begin - session.period.begin))),
      {panel}};
}

/// For records that share no timer.
Figure block_timeline(const Recording& recording) {
  return {"timeline",
          "Blocks on a timeline",
          "Blocks in a row from the middle of the launch. Each SM has its own cycle counter, so the rows are "
          "not aligned in time.",
          {timeline_panel(timeline_excerpt(recording.launches.front().blocks))}};
}

Figure kernel_figure(const std::string& name, const KernelStatistics& kernel) {
  Figure figure{
      "kernel-" + name, name, "The histograms leave out preempted records and the longest thousandth.", {}};
  for (const auto& [what, durations] :
       {std::pair{"Duration of a block", &kernel.blocks}, {"Duration of a warp", &kernel.warps}}) {
    if (!durations->cycles.cycles.empty()) {
      figure.panels.push_back(histogram_panel({durations->cycles}, {{""}}, what));
    }
  }
  if (!kernel.occupancy || !kernel.use) return figure;

  const auto& [launch, step_ns, shares] = *kernel.occupancy;
  const auto unit = unit_for("ns", step_ns * static_cast<double>(shares.size()) / 2);
  Curve occupancy{"", {}, Mark::steps};
  for (std::size_t step = 0; step < shares.size(); ++step) {
    occupancy.points.push_back({(static_cast<double>(step) + 0.5) * step_ns / unit.size, 100 * shares[step]});
  }
  figure.panels.push_back({.at = {with_unit("Time", unit.name), Spacing::from_zero},
                           .value = {"Occupancy (%)", Spacing::from_zero},
                           .curves = {occupancy}});

  Panel load{.at = {"SM", Spacing::from_zero}, .value = {.spacing = Spacing::from_zero}, .curves = {{""}}};
  const auto& by_sm = kernel.use->by_sm;
  for (const auto& one : by_sm) {
    load.curves.front().points.push_back({static_cast<double>(one.sm), one.busy_ns});
  }
  scale_values(load, "Busy time", unit_for("ns", std::ranges::max(by_sm, {}, &SmLoad::busy_ns).busy_ns / 2));
  figure.panels.push_back(std::move(load));
  figure.caption += fmt::format(
      " Occupancy is that of all SMs during launch {}, whose length is the median. Busy time is summed over "
      "the launches.",
      launch);
  return figure;
}

void add_if_drawn(Section& section, Figure figure) {
  const auto drawn = [](const Curve& curve) { return !curve.points.empty(); };
  if (!figure.panels.empty() && std::ranges::any_of(figure.panels.front().curves, drawn)) {
    section.parts.emplace_back(std::move(figure));
  }
}

}  // namespace

Section trace_section(const SessionAnalysis& analysis) {
  const auto& session = *analysis.session;
  const auto& first = *session.processes.front();
  Section section{session.processes.size() == 1
                      ? "Trace " + first.file
                      : fmt::format("Traces of {} processes", session.processes.size())};
  if (const auto flaws = flaws_in(analysis); !flaws.empty()) section.parts.emplace_back(Alert{flaws});
  if (session.timed()) {
    Document lead;
    add_session(lead, analysis, {});
    section.parts.emplace_back(std::move(lead));
    add_if_drawn(section, overview(analysis));
    add_if_drawn(section, sm_timeline(analysis));
  } else if (!first.launches.empty() && !first.launches.front().blocks.empty()) {
    add_if_drawn(section, block_timeline(first));
  }
  for (const auto& kernel : longest(analysis, most_kernels)) {
    Document text;
    add_kernel(text, session, kernel, false);
    section.parts.emplace_back(std::move(text));
    add_if_drawn(section, kernel_figure(session.name_of(kernel.id), kernel));
  }
  if (analysis.kernels.size() > most_kernels) {
    Document rest;
    rest.paragraph(fmt::format("{} with less time in total are not shown; --kernel chooses others.",
                               counted(analysis.kernels.size() - most_kernels, "kernel")));
    section.parts.emplace_back(std::move(rest));
  }
  return section;
}

}  // namespace blocksched
