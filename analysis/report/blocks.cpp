// The evidence for turnaround and dispatch: fits, gaps, SMs and a timeline.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/formats/caveats.h"
#include "analysis/formats/headline.h"
#include "analysis/model/error.h"
#include "analysis/report/detail.h"
#include "analysis/report/observed.h"
#include "analysis/report/sections.h"

namespace blocksched {
namespace {

/// As `row_like`, if that row has the observation too.
template <class Shape>
const Result* row_with(const Run& run, const std::string& benchmark, const std::string& metric,
                       const std::string& observation) {
  const auto* const result = row_like(run, benchmark, metric);
  return result == nullptr || observations_of<Shape>(*result, observation).empty() ? nullptr : result;
}

std::string row_caveats(const Run& run, const Result& result) {
  std::string text;
  for (const auto& caveat : caveats_of(run, result, summarize(result))) text += " Note: " + caveat;
  return text;
}

struct Regression {
  const char* headline;
  const char* name;
  const char* title;
  const char* metric;
  const char* meaning;  ///< Of the slope, before the metric's value.
};

void add_fits(Runs runs, const Regression& regression, Section& section) {
  const auto row = [&regression](const Run& run) {
    return row_with<Sweep>(run, regression.headline, regression.metric, "empty");
  };
  const Detail detail(runs, row);
  for (const auto* const one : detail.runs()) {
    const auto& result = *row(one->run);
    auto figure = fit_figure(result, "empty");
    figure.name = regression.name;
    figure.title = regression.title;
    const auto* const metric = result.metric(regression.metric);
    if (const auto value = summarize(result).metric(regression.metric); value && metric != nullptr) {
      figure.caption += fmt::format(" {} {} {}.", regression.meaning, rounded(*value), metric->unit);
    }
    figure.caption += row_caveats(one->run, result);
    section.parts.emplace_back(detail.finished(std::move(figure), one));
  }
}

void add_histogram(Runs runs, Section& section) {
  const auto row = [](const Run& run) {
    const auto* const result = row_with<Histogram>(run, turnaround_name, "gap_mean", "gaps");
    return result == nullptr || pooled_histogram(*result, "gaps").cycles.empty() ? nullptr : result;
  };
  const Detail detail(runs, row);
  if (detail.runs().empty()) return;
  std::vector<Histogram> histograms;
  std::string caption =
      "From a block's last exit stamp to the next block's first entry stamp, with one block an SM. The "
      "longest thousandth is left out.";
  for (const auto* const one : detail.runs()) {
    const auto& result = *row(one->run);
    const auto& gaps = histograms.emplace_back(pooled_histogram(result, "gaps"));
    caption +=
        ' ' + prefixed(detail.label(*one),
                       fmt::format("{} gaps of {}, with a mean of {:.1f} cycles and a maximum of {}.{}",
                                   count(gaps), result.name, mean(gaps), gaps.cycles.back(),
                                   row_caveats(one->run, result)));
  }
  auto panel = histogram_panel(histograms, detail.curves(), "Gap between blocks");
  if (histograms.size() == 1) {
    panel.guides.push_back({"mean gap", mean(histograms.front())});
    if (const auto period = summarize(*row(detail.runs().front()->run)).metric("empty_period")) {
      panel.guides.push_back({"empty kernel's period", period->value, {}, 1});
    }
  }
  section.parts.emplace_back(detail.finished({"gap-histogram", "The gaps between blocks", caption, {panel}}));
}

Figure sm_figure(const std::vector<SmValue>& sms) {
  const auto placed = std::ranges::count_if(sms, [](const SmValue& sm) { return sm.gpc.has_value(); });
  const bool any_gpc = placed > 0;
  const auto [fastest, slowest] = std::ranges::minmax(sms, {}, &SmValue::value);
  return {
      "turnaround-by-sm",
      "Turnaround of each SM",
      fmt::format(
          "Each SM's mean gap between blocks, as the median over the processes: from {:.0f} cycles on SM {} "
          "to {:.0f} on SM {}. {}{}",
          fastest.value, fastest.sm, slowest.value, slowest.sm,
          any_gpc ? "GPCs are numbered by their lowest SM, not as the hardware numbers them."
                  : "The run does not show which GPC an SM is in; scheduler/map does on a GPU with clusters.",
          any_gpc && placed < std::ssize(sms) ? " Rows without a GPC hold the SMs whose GPC is unknown."
                                              : ""),
      {sm_panel(sms, "Mean gap (cycles)")}};
}

void add_sm_grids(Runs runs, Section& section) {
  const auto row = [](const Run& run) {
    const auto* const map = row_with<SmTable>(run, "scheduler/map", "slowest_sm", "map");
    return map != nullptr ? map : row_with<SmTable>(run, turnaround_name, "gap_mean", "gaps_by_sm");
  };
  const Detail detail(runs,
                      [&row](const Run& run) { return row(run) != nullptr && !sm_gaps(*row(run)).empty(); });
  for (const auto* const one : detail.runs()) {
    const auto& result = *row(one->run);
    auto figure = sm_figure(sm_gaps(result));
    figure.caption += fmt::format(" From {}.{}", result.name, row_caveats(one->run, result));
    section.parts.emplace_back(detail.finished(std::move(figure), one));
  }
}

void add_timelines(Runs runs, Section& section) {
  const auto row = [](const Run& run) {
    return row_with<Table>(run, turnaround_name, "gap_mean", "timeline");
  };
  const Detail detail(runs, row);
  for (const auto* const one : detail.runs()) {
    const auto& result = *row(one->run);
    const auto& table = *observations_of<Table>(result, "timeline").front();
    if (!std::ranges::all_of(std::array{"sm", "entry", "exit"}, [&table](const char* name) {
          return table.columns.contains(name) && !table.columns.at(name).empty();
        })) {
      throw BadInput(
          fmt::format("{}: a damaged run: the timeline of {} lacks a column", one->name, result.name));
    }
    section.parts.emplace_back(detail.finished(
        {"timeline",
         "Blocks on a timeline",
         fmt::format("Blocks in a row from the middle of one launch of {}. Each SM has its own cycle "
                     "counter, so the rows are not aligned in time. "
                     "A block lasts as long as it does because the probe waits for its first store.{}",
                     result.name, row_caveats(one->run, result)),
         {timeline_panel(table)}},
        one));
  }
}

/// Of all the row's sweeps, each in percent of its sweep's longest time.
std::vector<double> residuals_of(const Result& result) {
  std::set<std::string> names;
  for (const auto& process : result.processes) {
    for (const auto& [name, observation] : process.observations) {
      if (process.status == Status::ok && std::holds_alternative<Sweep>(observation)) names.insert(name);
    }
  }
  std::vector<double> shares;
  if (summarize(result).status != Status::ok) return shares;
  for (const auto& name : names) {
    const auto [points, fit] = pooled_sweep(result, name);
    const double longest = std::ranges::max(points.time_ns);
    for (const double residual : fit.residuals) shares.push_back(100 * residual / longest);
  }
  return shares;
}

/// A row for each benchmark that has sweeps, or with several runs for each experiment.
void add_residuals(Runs runs, Section& section) {
  const Detail detail(runs, [](const Run& run) {
    return std::ranges::any_of(run.results,
                               [](const Result& result) { return !residuals_of(result).empty(); });
  });
  if (detail.runs().empty()) return;
  Panel panel{.chart = Chart::dots,
              .at = {"benchmark"},
              .value = {"Residual (% of the sweep's longest time)"},
              .curves = detail.curves(),
              .guides = {{.name = "", .value = 0}}};
  auto& rows = panel.at.categories;
  for (std::size_t i = 0; i < panel.curves.size(); ++i) {
    std::map<std::ptrdiff_t, std::vector<double>> shares;
    for (const auto& result : detail.runs()[i]->run.results) {
      const auto own = residuals_of(result);
      if (own.empty()) continue;
      const auto& label = panel.curves.size() == 1 ? result.name : result.experiment;
      const auto row = std::ranges::find(rows, label) - rows.begin();
      if (row == std::ssize(rows)) rows.push_back(label);
      std::ranges::copy(own, std::back_inserter(shares[row]));
    }
    for (const auto& [row, own] : shares) {
      panel.curves[i].points.push_back(
          {static_cast<double>(row), quantile(own, 0.5), quantile(own, 0), quantile(own, 1)});
    }
  }
  section.parts.emplace_back(
      detail.finished({"residuals",
                       "How straight every regression is",
                       "The launches of all of a row's sweeps, controls included, against their lines: "
                       "the median residual, and a bar from the lowest to the highest.",
                       {panel}}));
}

}  // namespace

Section blocks_section(Runs runs) {
  Section section{"Blocks"};
  add_fits(runs,
           {turnaround_name, "turnaround-fit", "Turnaround: run time against block count", "empty_period",
            "An SM holds one empty block, so slope × SMs × clock is the time in which it replaces a block:"},
           section);
  add_fits(runs,
           {dispatch_name, "dispatch-fit", "Dispatch: run time against block count", "per_block",
            "The slope is the whole GPU's time for an empty block:"},
           section);
  add_histogram(runs, section);
  add_sm_grids(runs, section);
  add_timelines(runs, section);
  add_residuals(runs, section);
  return section;
}

}  // namespace blocksched
