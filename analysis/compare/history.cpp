#include "analysis/compare/history.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <tuple>

namespace blocksched {
namespace {

using Runs = std::vector<const Digest*>;

/// As numbers, part by part: 580.82.07 comes before 580.105.08.
std::vector<long> version_parts(const std::string& version) {
  std::vector<long> parts;
  for (std::size_t at = 0; at < version.size(); at = std::min(version.find('.', at), version.size()) + 1) {
    parts.push_back(std::strtol(version.c_str() + at, nullptr, 10));
  }
  return parts;
}

std::string driver_of(const Digest* run) { return run->environment.gpu.driver_version.value_or(""); }

std::set<std::string> drivers_of(const Runs& runs) {
  std::set<std::string> drivers;
  for (const auto* const run : runs) drivers.insert(driver_of(run));
  return drivers;
}

void put_in_order(Runs& runs, bool one_card) {
  std::ranges::sort(runs, {}, [](const Digest* run) {
    return std::tuple(run->environment.date, version_parts(driver_of(run)), run);
  });
  std::size_t stretches = 1;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    stretches += driver_of(runs[i]) != driver_of(runs[i - 1]) ? 1 : 0;
  }
  const auto drivers = drivers_of(runs);
  if (drivers.contains("") || (one_card && stretches > drivers.size())) return;
  std::ranges::sort(runs, {}, [](const Digest* run) {
    return std::tuple(version_parts(driver_of(run)), run->environment.date, run);
  });
}

struct Level {
  std::size_t first = 0;
  std::size_t last = 0;
};

bool begins_level(const Judgement& judgement) {
  const auto& cause = judgement.cause;
  if (judgement.verdict == Verdict::missing || (cause && cause->of_the_moment)) return false;
  return is_change(judgement.numbers) || (cause && cause->voids) ||
         (judgement.base && judgement.base->count < 2);
}

int weight_of(const Judgement& judgement) {
  if (is_change(judgement.verdict)) return judgement.verdict == Verdict::regressed ? 3 : 2;
  return judgement.verdict == Verdict::unchanged ? 0 : 1;
}

/// A comparison, with its judgements by name.
struct Against {
  Against(const Digest& base, const Digest& now, std::size_t shares)
      : whole(compare_runs(base, now, shares)) {
    for (auto& one : std::exchange(whole.judgements, {})) {
      MetricName name{one.benchmark, one.metric.name};
      judgements.emplace(std::move(name), std::move(one));
    }
  }

  [[nodiscard]] const Judgement* on(const MetricName& name) const {
    const auto found = judgements.find(name);
    return found == judgements.end() ? nullptr : &found->second;
  }

  Comparison whole;
  std::map<MetricName, Judgement> judgements;
};

/// Judging against a level's first run shows a creep of small steps. Judging against its last shows a step
/// from one side of the level to the other, and one that an old difference would excuse.
void follow(const Runs& runs, std::size_t at, std::size_t shares, std::map<MetricName, Level>& levels,
            Series& series) {
  std::map<std::size_t, Against> made;
  const auto against = [&](std::size_t base) -> const Against& {
    return made.try_emplace(base, *runs[base], *runs[at], shares).first->second;
  };
  for (const auto& name : series.metrics) {
    auto& level = levels.at(name);
    const auto* const by_first = against(level.first).on(name);
    if (by_first == nullptr) continue;
    // Undecided runs neither continue a level nor end it, but a regression from one is still a step.
    if (const auto* const by_previous = against(at - 1).on(name);
        by_previous != nullptr && by_previous->verdict == Verdict::regressed &&
        by_first->verdict != Verdict::regressed) {
      level.last = at - 1;
    }
    const auto* const by_last = against(level.last).on(name);
    const bool from_last = by_last != nullptr && weight_of(*by_last) > weight_of(*by_first);
    const auto& judgement = from_last ? *by_last : *by_first;
    if (judgement.verdict == Verdict::unchanged) {
      level.last = at;
      continue;
    }
    const auto base = from_last ? level.last : level.first;
    const bool crept = is_change(judgement.verdict) && (by_last == nullptr || !is_change(by_last->numbers));
    // Any difference since the base may be the cause, but of a single step only that step's driver.
    const auto& whole = against(base).whole;
    const auto& step = crept ? whole : against(level.last).whole;
    Comparison around{step.base, whole.now, whole.circumstances, whole.control, {judgement}};
    around.circumstances.driver = step.circumstances.driver;
    series.steps.push_back({base, level.last, at, judgement, std::move(around), crept});
    if (begins_level(judgement)) level = {at, at};
  }
}

Series series_of(Runs runs, bool one_card, std::size_t shares) {
  put_in_order(runs, one_card);
  Series series{.one_card = one_card};
  std::map<MetricName, Level> levels;
  for (std::size_t at = 0; at < runs.size(); ++at) {
    series.runs.emplace_back(*runs[at]);
    follow(runs, at, shares, levels, series);
    for (const auto& row : runs[at]->rows) {
      for (const auto& reading : row.readings) {
        if (!reading.judged || levels.contains({row.name, reading.metric.name})) continue;
        if (const auto flaw = runs[at]->flaw(row)) {
          series.steps.push_back({at,
                                  at,
                                  at,
                                  {.benchmark = row.name,
                                   .metric = reading.metric,
                                   .judged = true,
                                   .verdict = Verdict::missing,
                                   .reason = "it " + *flaw}});
        } else if (reading.mean) {
          levels[series.metrics.emplace_back(row.name, reading.metric.name)] = {at, at};
        }
      }
    }
  }

  return series;
}

}  // namespace

ExitStatus History::status() const {
  auto status = ExitStatus::fine;
  for (const auto& one : series) {
    if (one.runs.size() < 2 || one.metrics.empty()) status = graver(status, ExitStatus::undecided);
    if (std::ranges::any_of(one.runs, &Source::partial)) status = graver(status, ExitStatus::not_measured);
    for (const auto& step : one.steps) status = graver(status, step.judgement.status());
  }
  return status;
}

History history_of(std::span<const Digest> runs) {
  std::map<std::string, std::map<std::string, Runs>> models;
  std::size_t shares = 0;
  for (const auto& run : runs) {
    models[model_of(run.environment.gpu)][card_of(run.environment.gpu.uuid)].push_back(&run);
    // Two comparisons a run, but none for the first and one for the second.
    shares += run.shares() * (&run - runs.data() < 3 ? 1 : 2);
  }
  History history;
  for (const auto& [model, cards] : models) {
    Runs pool;
    int pooled_cards = 0;
    for (const auto& [card, own] : cards) {
      if (drivers_of(own).size() > 1) {
        history.series.push_back(series_of(own, true, shares));
      } else {
        ++pooled_cards;
        pool.insert(pool.end(), own.begin(), own.end());
      }
    }
    if (!pool.empty()) history.series.push_back(series_of(pool, pooled_cards == 1, shares));
  }
  return history;
}

}  // namespace blocksched
