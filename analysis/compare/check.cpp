#include "analysis/compare/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace blocksched {
namespace {

constexpr std::size_t fewest_for_shift = 3;
constexpr double median_inefficiency = 1.2533;  // Its standard error over the mean's, for normal values.

struct Changes {
  std::string model;
  const Judgement* first;
  std::vector<Change> changes{};
  std::vector<Change> nets{};
  std::size_t in_step = 0;  ///< GPUs with no net change, whose host control could explain theirs.
  std::set<std::string> hosts{};
};

/// Its error comes from the spread between the GPUs, or from their own errors where those say more.
Change median_change(const Changes& of) {
  std::vector<double> logs;
  std::vector<double> errors;
  double degrees = 0;
  for (const auto& change : of.changes) {
    logs.push_back(change.log_ratio);
    errors.push_back(change.standard_error);
    degrees += change.degrees_of_freedom;
  }
  // The GPUs of a node share its drift.
  const auto independent =
      static_cast<double>(depends_on_machine(of.first->metric) ? of.hosts.size() : logs.size());
  const double scale = median_inefficiency / std::sqrt(independent);
  const auto spread = robust_spread(logs);
  const Change own{spread.median, scale * quantile(errors, 0.5), degrees};
  const Change between{spread.median, scale * spread.deviation, static_cast<double>(logs.size() - 1)};
  return between.margin(0.025) > own.margin(0.025) ? between : own;
}

/// Most GPUs show less than the threshold once their hosts' drift is taken out.
bool fades_net_of_hosts(const Changes& of, const Change& shift) {
  const auto fading = std::ranges::count_if(of.nets, [&](const Change& net) {
    return std::copysign(1.0, shift.log_ratio) * net.relative() < of.first->test.threshold;
  });
  return 2 * (static_cast<std::size_t>(fading) + of.in_step) > of.changes.size();
}

std::vector<Changes> changes_by_metric(std::span<const Comparison> comparisons) {
  std::vector<Changes> all;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> known;
  for (const auto& comparison : comparisons) {
    // GPUs that kept their driver are a control for those that did not.
    const auto model = fmt::format("{}, driver {}", model_of(comparison.base.environment.gpu),
                                   name_of(comparison.circumstances.driver));
    for (const auto& judgement : comparison.judgements) {
      const auto& change = judgement.change;
      if (!change || (judgement.cause && !judgement.cause->of_the_moment) ||
          (!judgement.judged && judgement.benchmark != host_control)) {
        continue;
      }
      const auto [entry, fresh] =
          known.try_emplace({model, judgement.benchmark, judgement.metric.name}, all.size());
      if (fresh) all.push_back({model, &judgement});
      all[entry->second].changes.push_back(*change);
      if (const auto& net = judgement.net) all[entry->second].nets.push_back(*net);
      if (!judgement.net && judgement.cause) ++all[entry->second].in_step;
      all[entry->second].hosts.insert(comparison.now.environment.host.name);
    }
  }
  std::erase_if(all, [](const Changes& one) { return one.changes.size() < fewest_for_shift; });
  return all;
}

std::vector<Shift> common_shifts(std::span<const Comparison> comparisons) {
  const auto all = changes_by_metric(comparisons);
  std::set<std::string> models_on_moved_hosts;
  for (const auto& one : all) {
    if (one.first->benchmark == host_control && host_moved(median_change(one))) {
      models_on_moved_hosts.insert(one.model);
    }
  }
  std::vector<Shift> shifts;
  for (const auto& one : all) {
    if (!one.first->judged) continue;
    Judgement shift{one.first->benchmark, one.first->metric, true, one.first->test};
    shift.test.share = 0.5 / static_cast<double>(all.size());
    shift.test.look = 1;
    const auto& change = shift.change.emplace(median_change(one));
    shift.verdict = shift.numbers = decide(change, shift.test);
    if (is_change(shift.numbers) && depends_on_machine(shift.metric) &&
        (models_on_moved_hosts.contains(one.model) || fades_net_of_hosts(one, change))) {
      shift.verdict = Verdict::undecided;
      shift.reason = "the host control moved across the fleet too";
    }
    shifts.push_back({one.model, one.changes.size(), std::move(shift)});
  }
  return shifts;
}

std::vector<Source> stale_among(std::span<const Digest> runs) {
  std::map<std::string, const Environment*> latest;
  for (const auto& run : runs) {
    auto& known = latest[run.environment.host.name];
    if (known == nullptr || known->date < run.environment.date) known = &run.environment;
  }
  std::vector<Source> stale;
  for (const auto& run : runs) {
    const auto& last = *latest.at(run.environment.host.name);
    if (run.environment.date < last.date && run.environment.gpu.driver_version != last.gpu.driver_version) {
      stale.emplace_back(run);
    }
  }
  return stale;
}

}  // namespace

ExitStatus Check::status() const {
  const bool any_run = !comparisons.empty() || !no_baseline.empty();
  auto status = absent.empty() && any_run ? ExitStatus::fine : ExitStatus::not_measured;
  if (!no_baseline.empty() || !stale.empty()) status = graver(status, ExitStatus::undecided);
  for (const auto& comparison : comparisons) status = graver(status, comparison.status());
  // An undecided shift takes nothing from the GPUs' own verdicts.
  for (const auto& shift : shifts) {
    if (shift.judgement.verdict == Verdict::regressed) status = ExitStatus::regression;
  }
  return status;
}

std::size_t shares_in(std::span<const Digest> baselines) {
  std::size_t shares = 0;
  for (const auto& baseline : baselines) shares += baseline.shares();
  // The common shifts get the other half.
  return baselines.size() < fewest_for_shift ? shares : 2 * shares;
}

std::map<std::string, const Digest*> by_card(std::span<const Digest> runs) {
  std::map<std::string, const Digest*> cards;
  for (const auto& run : runs) {
    const auto [known, fresh] = cards.try_emplace(card_of(run.environment.gpu.uuid), &run);
    if (!fresh) {
      throw BadInput(fmt::format("{} and {} are both runs of {}; a folder to compare holds one run a GPU",
                                 known->second->file, run.file, run.environment.gpu.uuid));
    }
  }
  return cards;
}

Check check_fleet(std::span<const Digest> baselines, std::span<const Digest> runs,
                  const std::function<bool(const Digest&)>& expected) {
  const auto old_cards = by_card(baselines);
  const auto new_cards = by_card(runs);
  const auto shares = shares_in(baselines);
  Check check;
  for (const auto& baseline : baselines) {
    if (const auto run = new_cards.find(card_of(baseline.environment.gpu.uuid)); run != new_cards.end()) {
      check.comparisons.push_back(compare_runs(baseline, *run->second, shares));
    } else if (expected(baseline)) {
      check.absent.emplace_back(baseline);
    } else {
      ++check.left_out;
    }
  }
  for (const auto& run : runs) {
    if (!old_cards.contains(card_of(run.environment.gpu.uuid))) check.no_baseline.emplace_back(run);
  }
  check.stale = stale_among(runs);
  check.shifts = common_shifts(check.comparisons);
  return check;
}

Check check_pair(const Digest& baseline, const Digest& run) {
  return {{compare_runs(baseline, run, baseline.shares())}};
}

}  // namespace blocksched
