#include "analysis/report/default_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "analysis/estimators/summarize.h"
#include "analysis/formats/experiment_table.h"
#include "analysis/report/observed.h"

namespace blocksched {
namespace {

using Rows = std::vector<const Result*>;

constexpr std::size_t least_in_a_sweep = 3;
constexpr const char* intervals = "Means over the processes, with 95% intervals.";

/// Each benchmark once, from the first run that has it.
Rows rows_of(const Detail& detail, const std::string& experiment) {
  Rows rows;
  std::set<std::string> known;
  for (const auto* const one : detail.runs()) {
    for (const auto& result : one->run.results) {
      if (result.experiment == experiment && known.insert(result.name).second) rows.push_back(&result);
    }
  }
  return rows;
}

std::vector<Metric> main_metrics(const Result& result) {
  std::vector<Metric> metrics;
  std::ranges::copy_if(result.metrics, std::back_inserter(metrics), is_main);
  if (metrics.empty() && !result.metrics.empty()) metrics.push_back(result.metrics.front());
  return metrics;
}

std::string meanings_of(const std::vector<Metric>& metrics) {
  std::string text;
  for (const auto& metric : metrics) text += fmt::format(" {}: {}.", metric.name, metric.meaning);
  return text;
}

/// "Empty period" for empty_period.
std::string in_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  if (!name.empty()) name.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(name.front())));
  if (name == "Per block") return "Time a block";
  if (name.ends_with(" sm")) name.replace(name.size() - 2, 2, "SM");
  return name;
}

/// What suits the metric's typical value in the experiment, so that all its panels agree.
Unit unit_of(const Detail& detail, const Result& row, const Metric& metric) {
  std::vector<double> sizes;
  for (const auto* const one : detail.runs()) {
    for (const auto& result : one->run.results) {
      if (result.experiment != row.experiment) continue;
      if (const auto estimate = summarize(result).metric(metric.name)) {
        sizes.push_back(std::abs(estimate->value));
      }
    }
  }
  return unit_for(metric.unit, sizes.empty() ? 0 : quantile(sizes, 0.5));
}

/// An axis that is not here names its own unit, as `nodes` does.
std::string axis_label(const std::string& axis) {
  static const std::map<std::string, std::string> units{{"block_size", "threads"},
                                                        {"shared_memory", "bytes"},
                                                        {"cluster_size", "blocks"},
                                                        {"grid_x", "blocks"}};
  return with_unit(in_words(axis), units.contains(axis) ? units.at(axis) : "");
}

/// Rows that differ in one axis alone.
struct Family {
  std::string axis;
  std::string rest;  ///< What their names have in common besides the experiment.
  Rows rows{};
};

std::string without_axis(const Result& result, const std::string& axis) {
  auto rest = '/' + result.name.substr(std::min(result.name.size(), result.experiment.size() + 1)) + '/';
  const auto part = fmt::format("/{}:{}/", axis, result.axes.at(axis));
  if (const auto at = rest.find(part); at != std::string::npos) rest.replace(at, part.size(), "/");
  return rest.size() > 1 ? rest.substr(1, rest.size() - 2) : "";
}

/// Takes the sweeps out of `rows`. A row of several axes goes to the longest that it is in.
std::vector<Family> take_sweeps(Rows& rows) {
  std::map<std::pair<std::string, std::string>, Rows> families;
  for (const auto* const row : rows) {
    for (const auto& [axis, value] : row->axes) families[{axis, without_axis(*row, axis)}].push_back(row);
  }
  std::vector<Family> sweeps;
  std::set<const Result*> taken;
  while (!families.empty()) {
    const auto longest =
        std::ranges::max_element(families, {}, [](const auto& family) { return family.second.size(); });
    Family family{longest->first.first, longest->first.second, longest->second};
    families.erase(longest);
    std::erase_if(family.rows, [&taken](const Result* row) { return taken.contains(row); });
    // Beside a sweep along the same axis, two values are worth a panel too.
    const bool beside = std::ranges::count(sweeps, family.axis, &Family::axis) > 0;
    if (family.rows.size() < least_in_a_sweep - (beside ? 1 : 0)) continue;
    taken.insert(family.rows.begin(), family.rows.end());
    std::ranges::sort(family.rows, {}, [&family](const Result* row) { return row->axes.at(family.axis); });
    sweeps.push_back(std::move(family));
  }
  std::ranges::sort(sweeps, {},
                    [&rows](const Family& one) { return std::ranges::find(rows, one.rows.front()); });
  std::erase_if(rows, [&taken](const Result* row) { return taken.contains(row); });
  return sweeps;
}

/// A point for each run that has the benchmark.
void add_points(Panel& panel, const Detail& detail, double at, const std::string& benchmark,
                const std::string& metric) {
  const auto cells = detail.cells(benchmark, metric);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (detail.runs()[i]->run.result(benchmark) != nullptr) {
      panel.curves[i].points.push_back(point_of(at, cells[i]));
    }
  }
}

Panel with_values(Panel panel, const std::string& name, const Unit& unit) {
  panel.value.spacing = spacing_for(panel.curves);
  panel.quoted = panel.chart == Chart::dots;
  scale_values(panel, in_words(name), unit);
  return panel;
}

Panel sweep_panel(const Detail& detail, const Family& family, const Metric& metric) {
  const auto at = [&family](const Result* row) { return static_cast<double>(row->axes.at(family.axis)); };
  const bool doubling = std::ranges::all_of(family.rows, [&at](const Result* row) {
    return at(row) > 0 && std::has_single_bit(static_cast<std::uint64_t>(at(row)));
  });
  const bool wide =
      at(family.rows.front()) > 0 && at(family.rows.back()) >= (doubling ? 8 : 32) * at(family.rows.front());
  Panel panel{.title = family.rest,
              .at = {axis_label(family.axis), wide ? Spacing::log2 : Spacing::linear},
              .curves = detail.curves(Mark::joined)};
  for (const auto* const row : family.rows) add_points(panel, detail, at(row), row->name, metric.name);
  return with_values(std::move(panel), metric.name, unit_of(detail, *family.rows.front(), metric));
}

Panel rows_panel(const Detail& detail, const Rows& rows, const Metric& metric) {
  Panel panel{.chart = Chart::dots, .at = {"benchmark"}, .curves = detail.curves()};
  for (const auto* const row : rows) {
    add_points(panel, detail, static_cast<double>(panel.at.categories.size()), row->name, metric.name);
    panel.at.categories.push_back(case_label(*row));
  }
  return with_values(std::move(panel), metric.name, unit_of(detail, *rows.front(), metric));
}

/// The row's observation of this shape in every run: that of the headline's name, or else the first.
template <class Shape>
std::optional<std::string> common_observation(const Detail& detail, const Result& row,
                                              const std::string& headline) {
  std::vector<std::string> names{headline};
  for (const auto& process : row.processes) {
    for (const auto& [name, observation] : process.observations) {
      if (!name.starts_with("control")) names.push_back(name);
    }
  }
  for (const auto& name : names) {
    if (std::ranges::all_of(detail.runs(), [&](const NamedRun* one) {
          const auto* const result = measured(one->run, row.name);
          return result != nullptr && !observations_of<Shape>(*result, name).empty();
        })) {
      return name;
    }
  }
  return std::nullopt;
}

/// The metrics that can stand on the headline's scale.
std::vector<Metric> siblings_of(const Detail& detail, const Result& row, const Metric& headline) {
  std::vector<Metric> metrics;
  std::ranges::copy_if(row.metrics, std::back_inserter(metrics), [&](const Metric& metric) {
    return metric.name == headline.name ||
           (metric.unit == headline.unit && metric.role != Role::diagnostic &&
            std::ranges::any_of(detail.runs(), [&](const NamedRun* one) {
              return cell_of(one->run, row.name, metric.name).estimate.has_value();
            }));
  });
  return metrics;
}

Figure metrics_figure(const Detail& detail, const Result& row, const Metric& headline) {
  Panel panel{.chart = Chart::dots, .at = {"metric"}, .curves = detail.curves()};
  for (const auto& metric : siblings_of(detail, row, headline)) {
    add_points(panel, detail, static_cast<double>(panel.at.categories.size()), row.name, metric.name);
    panel.at.categories.push_back(metric.name);
  }
  return {
      "",
      "",
      intervals + meanings_of({headline}),
      {with_values(std::move(panel), headline.unit == "ns" || headline.unit == "cycles" ? "Time" : "Value",
                   unit_of(detail, row, headline))}};
}

std::optional<Panel> percentile_panel(const Detail& detail, const Result& row, const Metric& headline) {
  if (common_observation<Quantiles>(detail, row, headline.name) != headline.name) return std::nullopt;
  Panel panel{.at = {"Percentile of the samples", Spacing::from_zero}, .curves = detail.curves(Mark::joined)};
  bool varies = false;
  for (std::size_t i = 0; i < panel.curves.size(); ++i) {
    auto& curve = panel.curves[i];
    curve.points = percentile_points(*detail.runs()[i]->run.result(row.name), headline.name);
    varies |= !curve.points.empty() && curve.points.front().value != curve.points.back().value;
  }
  return varies ? std::optional(with_values(std::move(panel), headline.name, unit_of(detail, row, headline)))
                : std::nullopt;
}

std::vector<Figure> single_row_figures(const Detail& detail, const Result& row, const Metric& headline) {
  std::vector figures{metrics_figure(detail, row, headline)};
  if (auto panel = percentile_panel(detail, row, headline)) {
    figures.front().panels.push_back(std::move(*panel));
    figures.front().caption += " Each percentile is its median over the processes.";
  }
  // The section on blocks draws what the headline's experiments observe.
  if (row.experiment == "block/turnaround" || row.experiment == "block/dispatch") return figures;
  if (const auto table = common_observation<SmTable>(detail, row, headline.name);
      table && detail.runs().size() == 1) {
    if (const auto by_sm = medians_by_sm(row, *table, headline.name); !by_sm.empty()) {
      figures.push_back({"by-sm",
                         "",
                         "Each SM's value, as the median over the processes.",
                         {sm_panel(by_sm, with_unit(in_words(headline.name), headline.unit))}});
    }
  }
  if (const auto name = common_observation<Histogram>(detail, row, headline.name)) {
    std::vector<Histogram> histograms;
    for (const auto* const one : detail.runs()) {
      histograms.push_back(pooled_histogram(*one->run.result(row.name), *name));
    }
    if (std::ranges::none_of(histograms, [](const Histogram& one) { return one.cycles.empty(); })) {
      figures.front().panels.push_back(histogram_panel(histograms, detail.curves(), in_words(*name)));
      figures.front().caption += " The histogram leaves out the highest thousandth.";
    }
  } else if (const auto sweep = common_observation<Sweep>(detail, row, headline.name);
             sweep && detail.runs().size() == 1) {
    figures.push_back(fit_figure(row, *sweep));
    figures.back().name = "fit";
  }
  return figures;
}

std::vector<Figure> several_row_figures(const Detail& detail, Rows rows, const std::vector<Metric>& metrics) {
  const auto caption = intervals + meanings_of(metrics);
  Figure swept{"sweep", "", caption, {}};
  Figure others{"", "", caption, {}, false, true};
  const auto sweeps = take_sweeps(rows);
  for (const auto& metric : metrics) {
    for (const auto& family : sweeps) swept.panels.push_back(sweep_panel(detail, family, metric));
    if (!rows.empty()) others.panels.push_back(rows_panel(detail, rows, metric));
  }
  constexpr std::size_t most_panels = 6;
  std::vector<Figure> figures;
  for (const auto& figure : {swept, others}) {
    for (std::span<const Panel> rest = figure.panels; !rest.empty();) {
      const auto some = rest.first(std::min(rest.size(), most_panels));
      figures.push_back({figure.name, "", caption, {some.begin(), some.end()}, false, figure.shared});
      rest = rest.subspan(some.size());
    }
  }
  return figures;
}

bool has_a_value(const Figure& figure) {
  return std::ranges::any_of(figure.panels, [](const Panel& panel) {
    return std::ranges::any_of(panel.curves, [](const Curve& curve) {
      return std::ranges::any_of(curve.points, [](const Point& point) { return point.value.has_value(); });
    });
  });
}

}  // namespace

std::vector<Figure> default_figures(const Detail& detail, const std::string& experiment) {
  const auto rows = rows_of(detail, experiment);
  const auto& first = *rows.front();
  auto metrics = main_metrics(first);
  if (metrics.empty()) return {};
  // A headline that is no cost is a check, and means little without what it is held against.
  if (rows.size() > 1 && metrics.front().better == Better::neither) {
    metrics = siblings_of(detail, first, Metric(metrics.front()));
  }
  auto figures = rows.size() == 1 ? single_row_figures(detail, first, metrics.front())
                                  : several_row_figures(detail, rows, metrics);
  std::erase_if(figures, [](const Figure& figure) { return !has_a_value(figure); });
  for (auto& figure : figures) {
    figure.name = experiment + '-' + figure.name;
    figure.title = rows.size() == 1 ? first.name : experiment;
    figure = detail.finished(std::move(figure));
  }
  return figures;
}

}  // namespace blocksched
