// What `compare` and `history` say of the runs, with figures.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/formats/check_text.h"
#include "analysis/formats/conclusion.h"
#include "analysis/formats/headline.h"
#include "analysis/formats/history_export.h"
#include "analysis/formats/judgement_export.h"
#include "analysis/report/detail.h"
#include "analysis/report/sections.h"

namespace blocksched {
namespace {

constexpr std::size_t panels_a_figure = 4;

/// Runs of extras would only show as missing the rows that the others are judged by.
History history_among(Runs runs, std::span<const Digest> digests) {
  std::vector<Digest> judged;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (std::ranges::any_of(runs[i].run.results, &Result::judged)) judged.push_back(digests[i]);
  }
  auto history = history_of(judged.empty() ? digests : judged);
  std::erase_if(history.series, [](const Series& series) { return series.runs.size() < 2; });
  return history;
}

std::size_t index_of(Runs runs, const Source& source) {
  return static_cast<std::size_t>(std::ranges::find(runs, source.file, &NamedRun::name) - runs.begin());
}

/// The last run before the series' latest change of driver.
const Source* before_last_driver(const Series& series) {
  const auto& last = series.runs.back().environment.gpu;
  const Source* before = nullptr;
  for (const auto& run : series.runs) {
    if (driver_between(run.environment.gpu, last) == Driver::changed) before = &run;
  }
  return before;
}

/// Indices of a baseline and a new run.
std::vector<std::pair<std::size_t, std::size_t>> pairs_of(Runs runs, std::span<const Digest> digests) {
  if (runs.size() == 2) {
    const bool related = std::ranges::any_of(
        digests[0].rows, [&](const RowDigest& row) { return digests[1].row(row.name) != nullptr; });
    if (!related) return {};
    return {{0, 1}};
  }
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const auto& series : history_among(runs, digests).series) {
    if (const auto* const base = before_last_driver(series)) {
      pairs.emplace_back(index_of(runs, *base), index_of(runs, series.runs.back()));
    }
  }
  return pairs;
}

Point change_point(double at, const Judgement& judgement) {
  if (const auto& change = judgement.judged_change()) {
    return {at, 100 * change->relative(), 100 * change->low(), 100 * change->high()};
  }
  if (const auto relative = judgement.relative()) return {at, 100 * *relative};
  return {.at = at, .note = "no value"};
}

Figure change_figure(const Comparison& comparison, const std::string& base, const std::string& now) {
  const bool architectures = comparison.circumstances.other_model;
  Figure figure{"change-" + now,
                fmt::format("Change from {} to {}", base, now),
                "The judged metrics, with 95% intervals. Where the host control "
                "allows it, a host-side change is net of the host.",
                {},
                true};
  for (const bool noisy : {false, true}) {
    Panel panel{.chart = Chart::dots,
                .title = noisy ? "Depending on the host too" : "On the device",
                .at = {"metric"},
                .value = {"Change (%)"},
                .guides = {{.name = "", .value = 0}}};
    for (const auto& judgement : comparison.judgements) {
      if (!judgement.judged || depends_on_machine(judgement.metric) != noisy) continue;
      const std::string word(architectures ? "" : name_of(judgement.verdict));
      auto curve = std::ranges::find(panel.curves, word, &Curve::name);
      if (curve == panel.curves.end()) {
        // Unchanged takes the first style, and a regression the second.
        constexpr std::array<std::size_t, 5> verdict_styles{1, 2, 0, 3, 4};
        curve = panel.curves.insert(
            curve, {word,
                    {},
                    Mark::points,
                    architectures ? 0 : verdict_styles.at(static_cast<std::size_t>(judgement.verdict))});
      }
      curve->points.push_back(change_point(static_cast<double>(panel.at.categories.size()), judgement));
      panel.at.categories.push_back(metric_label(judgement));
    }
    if (!panel.curves.empty()) figure.panels.push_back(std::move(panel));
  }
  return figure;
}

/// One metric of each kind of cost, and every metric that stepped.
std::vector<Quantity> followed(Runs runs, const Series& series) {
  const std::set<std::string> always{turnaround_name, dispatch_name, "launch/call", "launch/chain/graph"};
  auto quantities = headline_quantities(runs);
  std::erase_if(quantities, [&always](const Quantity& one) {
    return !always.contains(one.benchmark) || one.metric == "gap_mean";
  });
  for (const auto& step : series.steps) {
    const auto& judgement = step.judgement;
    if (is_change(judgement.verdict) && std::ranges::none_of(quantities, [&judgement](const Quantity& one) {
          return one.benchmark == judgement.benchmark && one.metric == judgement.metric.name;
        })) {
      quantities.push_back(
          {judgement.benchmark, judgement.metric.name, metric_label(judgement), metric_label(judgement), ""});
    }
  }
  return quantities;
}

Panel history_panel(Runs runs, const Series& series, const Line& line) {
  Panel panel{.title = line.quantity.title,
              .at = {"Driver"},
              .value = {with_unit("Value", line.unit), Spacing::close_up},
              .curves = {{"", {}, Mark::joined}}};
  for (const auto& run : series.runs) {
    panel.curves[0].points.push_back(
        point_of(static_cast<double>(panel.at.categories.size()), line.cells[index_of(runs, run)]));
    panel.at.categories.push_back(run.environment.gpu.driver_text());
  }
  for (const auto& step : series.steps) {
    const auto& judgement = step.judgement;
    if (!is_change(judgement.verdict) || judgement.benchmark != line.quantity.benchmark ||
        judgement.metric.name != line.quantity.metric) {
      continue;
    }
    panel.guides.push_back({.name = std::string(name_of(judgement.verdict)),
                            .at = static_cast<double>(step.at),
                            .style = judgement.verdict == Verdict::regressed ? 0U : 1U});
  }
  return panel;
}

void add_history_figures(Runs runs, const Series& series, Section& section) {
  const auto& gpu = series.runs.front().environment.gpu;
  auto lines = lines_of(runs, followed(runs, series));
  std::erase_if(lines, [&](const Line& line) {
    return std::ranges::none_of(
        series.runs, [&](const Source& run) { return line.cells[index_of(runs, run)].estimate.has_value(); });
  });
  for (std::size_t first = 0; first < lines.size(); first += panels_a_figure) {
    Figure figure{"history-" + short_name(gpu),
                  fmt::format("{} across drivers, on {}", short_name(gpu),
                              series.one_card ? gpu.uuid : "several cards"),
                  "A point a run, with its 95% interval, on scales that do not start at zero. A step is "
                  "marked where it happened.",
                  {},
                  true,
                  true};
    for (const auto& line :
         std::span(lines).subspan(first, std::min(panels_a_figure, lines.size() - first))) {
      figure.panels.push_back(history_panel(runs, series, line));
    }
    figure.caption += point_notes(figure);
    section.parts.emplace_back(std::move(figure));
  }
}

}  // namespace

Section verdicts_section(Runs runs, std::span<const Digest> digests) {
  Section section{"Comparison"};
  auto pairs = pairs_of(runs, digests);
  if (pairs.size() > few_runs) {
    Document note;
    note.paragraph(
        fmt::format("The driver changed on {} GPUs, and the first {} are compared here. blocksched compare "
                    "takes two folders, and judges them all.",
                    pairs.size(), few_runs));
    section.parts.emplace_back(std::move(note));
    pairs.resize(few_runs);
  }
  for (const auto& [base, now] : pairs) {
    const auto check = check_pair(digests[base], digests[now]);
    auto figure = change_figure(check.comparisons.front(), runs[base].label, runs[now].label);
    if (!figure.panels.empty()) section.parts.emplace_back(std::move(figure));
    section.parts.emplace_back(check_document(check, {}));
    if (!check.comparisons.front().circumstances.other_model) {
      section.outcomes.push_back(
          fmt::format("From {} to {}. {}", runs[base].label, runs[now].label, verdict_line(check)));
    }
  }
  return section;
}

Section history_section(Runs runs, std::span<const Digest> digests) {
  Section section{"History across drivers"};
  auto history = history_among(runs, digests);
  std::erase_if(history.series, [](const Series& series) { return before_last_driver(series) == nullptr; });
  if (history.series.empty() || runs.size() == 2) return section;
  for (const auto& series : std::span(history.series).first(std::min(few_runs, history.series.size()))) {
    add_history_figures(runs, series, section);
  }
  section.parts.emplace_back(history_document(history, {}));
  std::vector<std::string> drivers;
  for (const auto& series : history.series) {
    for (const auto& step : series.steps) {
      const auto driver = series.runs[step.at].environment.gpu.driver_text();
      if (step.judgement.verdict == Verdict::regressed && std::ranges::count(drivers, driver) == 0) {
        drivers.push_back(driver);
      }
    }
  }
  section.outcomes.push_back(fmt::format("Across all drivers, the verdict is: {}{}.",
                                         outcome_of(history.status()),
                                         drivers.empty() ? "" : ", at " + some_of(drivers, {})));
  return section;
}

}  // namespace blocksched
