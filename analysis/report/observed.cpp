#include "analysis/report/observed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/model/error.h"
#include "analysis/report/detail.h"

namespace blocksched {
namespace {

constexpr double most_bins = 72;
constexpr double drawn_share = 0.999;

}  // namespace

PooledSweep pooled_sweep(const Result& result, const std::string& name) {
  Sweep all;
  for (const auto* const sweep : observations_of<Sweep>(result, name)) {
    std::ranges::copy(sweep->blocks, std::back_inserter(all.blocks));
    std::ranges::copy(sweep->time_ns, std::back_inserter(all.time_ns));
  }
  try {
    return {all, fit_line(all.blocks, all.time_ns)};
  } catch (const std::invalid_argument& error) {
    throw BadInput(fmt::format("a damaged run: the sweep '{}' of {}: {}", name, result.name, error.what()));
  }
}

Figure fit_figure(const Result& result, const std::string& sweep) {
  const auto [points, fit] = pooled_sweep(result, sweep);
  const double most = std::ranges::max(points.blocks);
  const auto blocks = most < 1e6 ? Unit{"thousands", 1e3} : Unit{"millions", 1e6};
  Curve launches{"launches"};
  Curve residuals{""};
  for (std::size_t i = 0; i < points.blocks.size(); ++i) {
    launches.points.push_back({points.blocks[i] / blocks.size, points.time_ns[i]});
    residuals.points.push_back({points.blocks[i] / blocks.size, fit.residuals[i]});
  }
  const Curve line{fmt::format("fit: {:.1f} µs + {:.4g} ns a block", fit.intercept / 1e3, fit.slope),
                   {{0, fit.intercept}, {most / blocks.size, fit.intercept + fit.slope * most}},
                   Mark::line,
                   1};
  const Scale at{with_unit("Blocks in the grid", blocks.name), Spacing::from_zero};
  Panel above{.at = at, .value = {.spacing = Spacing::from_zero}, .curves = {launches, line}};
  Panel below{.at = at, .curves = {residuals}, .guides = {{.name = "", .value = 0}}, .minor = true};
  scale_values(above, "Run time", unit_for("ns", std::ranges::max(points.time_ns) / 2));
  scale_values(below, "Residual", unit_for("ns", std::ranges::max(fit.residuals)));
  return {"",
          "",
          fmt::format("The {} launches of the sweep '{}' in {}, from every undisturbed process, and their "
                      "least-squares line.",
                      points.blocks.size(), sweep, result.name),
          {above, below},
          true,
          true};
}

Histogram pooled_histogram(const Result& result, const std::string& name) {
  std::map<std::uint64_t, std::uint64_t> counts;
  for (const auto* const one : observations_of<Histogram>(result, name)) {
    for (std::size_t i = 0; i < one->cycles.size(); ++i) counts[one->cycles[i]] += one->counts[i];
  }
  Histogram all;
  for (const auto& [cycles, count] : counts) {
    if (count == 0) continue;
    all.cycles.push_back(cycles);
    all.counts.push_back(count);
  }
  return all;
}

Panel histogram_panel(const std::vector<Histogram>& histograms, std::vector<Curve> curves,
                      const std::string& what) {
  double first = HUGE_VAL;
  double last = 0;
  for (const auto& histogram : histograms) {
    first = std::min(first, quantile(histogram, 0));
    last = std::max(last, std::ceil(quantile(histogram, drawn_share)));
  }
  const double width = std::max(1.0, std::ceil((last - first + 1) / most_bins));
  const auto bins = static_cast<std::size_t>((last - first) / width) + 1;
  for (std::size_t i = 0; i < histograms.size(); ++i) {
    std::vector<double> shares(bins);
    const auto total = static_cast<double>(count(histograms[i]));
    for (std::size_t j = 0; j < histograms[i].cycles.size(); ++j) {
      const double bin = std::floor((static_cast<double>(histograms[i].cycles[j]) - first) / width);
      if (bin < static_cast<double>(bins)) {
        shares[static_cast<std::size_t>(bin)] += 100 * static_cast<double>(histograms[i].counts[j]) / total;
      }
    }
    curves[i].mark = Mark::steps;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      curves[i].points.push_back({first + (static_cast<double>(bin) + 0.5) * width - 0.5, shares[bin]});
    }
  }
  return {.at = {with_unit(what, "cycles")},
          .value = {fmt::format("Share in a {:.0f}-cycle bin (%)", width), Spacing::from_zero},
          .curves = std::move(curves)};
}

Panel sm_panel(const std::vector<SmValue>& sms, const std::string& quantity) {
  constexpr std::uint32_t ids_a_row = 16;
  std::map<std::pair<bool, std::int64_t>, std::vector<SmValue>> rows;
  for (const auto& sm : sms) {
    rows[{!sm.gpc, sm.gpc ? std::int64_t{*sm.gpc} : std::int64_t{sm.sm / ids_a_row}}].push_back(sm);
  }
  const bool any_gpc = !rows.begin()->first.first;
  Panel panel{.chart = Chart::grid,
              .at = {any_gpc ? "SMs of the GPC, by id" : "SMs, by id"},
              .value = {quantity},
              .curves = {{""}}};
  for (const auto& [key, row] : rows) {
    const auto at = static_cast<double>(panel.at.categories.size());
    panel.at.categories.push_back(key.first ? fmt::format("SM {}–{}", row.front().sm, row.back().sm)
                                            : fmt::format("GPC {}", key.second));
    for (const auto& sm : row) {
      panel.curves.front().points.push_back(
          {.at = at, .value = sm.value, .note = fmt::format("SM {}", sm.sm)});
    }
  }
  return panel;
}

Panel timeline_panel(const Table& table) {
  const auto& sms = table.columns.at("sm");
  const auto& entries = table.columns.at("entry");
  const auto& exits = table.columns.at("exit");
  Panel panel{.chart = Chart::timeline,
              .at = {"SM"},
              .value = {"Time since the SM's first block here (cycles)", Spacing::from_zero}};
  Curve blocks{"block, from entry to exit", {}, Mark::spans};
  Curve gaps{"gap, in cycles", {}, Mark::gaps, 1};
  for (std::size_t i = 0; i < sms.size(); ++i) {
    const bool first = i == 0 || sms[i] != sms[i - 1];
    if (first) panel.at.categories.push_back(fmt::format("SM {:g}", sms[i]));
    const auto lane = static_cast<double>(panel.at.categories.size() - 1);
    if (!first && entries[i] >= exits[i - 1]) {
      gaps.points.push_back({lane, entries[i] - exits[i - 1], exits[i - 1], entries[i]});
    }
    blocks.points.push_back({lane, exits[i] - entries[i], entries[i], exits[i]});
  }
  panel.curves = {blocks, gaps};
  return panel;
}

std::vector<Point> percentile_points(const Result& result, const std::string& name) {
  std::map<double, std::vector<double>> by_level;
  for (const auto* const one : observations_of<Quantiles>(result, name)) {
    for (std::size_t i = 0; i < one->levels.size(); ++i) {
      if (one->levels[i] > 0 && one->levels[i] < 1) by_level[one->levels[i]].push_back(one->values[i]);
    }
  }
  std::vector<Point> points;
  points.reserve(by_level.size());
  for (const auto& [level, values] : by_level) points.push_back({100 * level, quantile(values, 0.5)});
  return points;
}

}  // namespace blocksched
