#include "analysis/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace blocksched {
namespace {

constexpr double tolerated_disturbance = 0.25;
constexpr int most_processes_advised = 320;

std::optional<Mean> mean_in(const RowDigest* row, const std::string& metric) {
  const auto* const reading = row == nullptr ? nullptr : row->reading(metric);
  return reading == nullptr ? std::nullopt : reading->mean;
}

/// What would settle a change that is as large as it seems now.
std::string what_settles(const Mean& base, const Mean& now, Test test) {
  test.look = 1;
  const auto settles = [&](int old_count, int new_count) {
    auto more_base = base;
    auto more_now = now;
    more_base.count = std::max(base.count, old_count);
    more_now.count = std::max(now.count, new_count);
    const auto change = change_between(more_base, more_now);
    return change && decide(*change, test) != Verdict::undecided;
  };
  for (int count = 5; count <= most_processes_advised; count *= 2) {
    if (count >= now.count && settles(base.count, count)) {
      return fmt::format("measure the new side again with --processes={}", count);
    }
    if (settles(count, count)) return fmt::format("measure both sides again with --processes={}", count);
  }
  return "measure both sides when the machine is quieter, or raise the threshold: more processes cannot "
         "outweigh its drift";
}

/// With no doubt left on the new side, either the change as it seems now or none at all would be decided.
bool new_side_can_settle(const Mean& base, const Mean& now, Test test) {
  ++test.look;
  return std::ranges::any_of(std::array{now.value, base.value}, [&](double value) {
    const auto change = change_between(base, {value, most_processes_advised});
    return change && decide(*change, test) != Verdict::undecided;
  });
}

class Judge {
 public:
  Judge(const Digest& base, const Digest& now, std::size_t shares)
      : base_(&base),
        now_(&now),
        shares_(shares),
        comparison_{Source(base), Source(now), Circumstances(base, now)} {
    const auto before = mean_in(base.row(host_control), "time");
    if (const auto after = mean_in(now.row(host_control), "time"); before && after) {
      comparison_.control = change_between(*before, *after);
    }
  }

  Comparison finish() && {
    for (const auto& row : base_->rows) {
      if (row.status == Status::unsupported) continue;
      for (const auto& reading : row.readings) {
        if (auto judgement = judge(row, reading)) comparison_.judgements.push_back(std::move(*judgement));
      }
    }
    for (const auto& row : now_->rows) {
      if (base_->row(row.name) == nullptr && std::ranges::any_of(row.readings, &Reading::judged)) {
        ++comparison_.rows_with_no_baseline;
      }
    }
    return std::move(comparison_);
  }

 private:
  /// Why this metric can be no pass, whatever its numbers.
  [[nodiscard]] std::optional<std::string> hole(const RowDigest& before, const RowDigest* after,
                                                const Judgement& judgement) const {
    if (after == nullptr) return "the new run lacks it";
    if (after->status == Status::unsupported) {
      return fmt::format("it is unsupported in the new run ({})", after->reason.value_or("no reason given"));
    }
    if (const auto flaw = now_->flaw(*after)) return fmt::format("in the new run it {}", *flaw);
    if (!judgement.judged) return std::nullopt;
    if (const auto flaw = base_->flaw(before)) return fmt::format("in the baseline it {}", *flaw);
    if (!judgement.now) return "the new run gives no value for it";
    if (!judgement.base) return "the baseline gives no value for it";
    if (judgement.now->value <= 0 && judgement.base->value > 0) {
      return "the new run gives no positive value for it";
    }
    return std::nullopt;
  }

  /// Whether the host could be why a metric's numbers are as they are.
  [[nodiscard]] std::optional<Cause> host_cause(const Judgement& judgement) const {
    if (!depends_on_machine(judgement.metric) || judgement.benchmark == host_control ||
        base_->row(host_control) == nullptr) {
      return std::nullopt;
    }
    const auto& control = comparison_.control;
    if (!control) {
      return Cause{"the host control has no value, so the host may have moved", "measure again", false, true};
    }
    const double moved = control->relative();
    const double own = judgement.relative().value_or(0);
    const double threshold = judgement.test.threshold;
    const bool on_host = judgement.metric.side == Side::host;
    const bool matters = std::abs(own) >= threshold;
    const bool in_step =
        on_host && moved * own > 0 && std::abs(moved) >= std::min(control_threshold, std::abs(own) / 2);
    // A change shows only once the host's is taken out, or a faster host could hide one.
    const bool masked = on_host && (judgement.net ? is_change(judgement.numbers) &&
                                                        (!matters || own * judgement.net->log_ratio < 0)
                                                  : !matters && moved <= -threshold);
    if (!masked && (!matters || (!in_step && !host_moved(*control)))) return std::nullopt;
    return Cause{fmt::format("the host control moved by {:+.1f}%, with no CUDA in it", 100 * moved),
                 "measure again once the host's load and CPU frequency are as they were", masked, true,
                 !host_moved(*control)};
  }

  /// A pass net of the host says why the metric moved, and stands only if that is known.
  static void explain_net_pass(const Change& net, Judgement& judgement) {
    const double own = judgement.relative().value_or(0);
    if (std::abs(own) < judgement.test.threshold) return;
    if (judgement.cause && (own - net.relative()) / own > 0.25) {
      judgement.reason = judgement.cause->reason + ", which accounts for the change";
    } else if (own < 2 * judgement.test.threshold) {
      judgement.reason =
          "the change is below the threshold once the host's, and a few slow processes, are taken out";
    } else {
      judgement.verdict = Verdict::undecided;
      judgement.reason = "some processes were far slower than the rest";
      judgement.remedy = "measure again on an idle host";
      judgement.wants_processes = judgement.judged;
    }
  }

  /// The values leave disturbed processes out, so a driver that stalls now and then must not pass by them.
  static void doubt_if_disturbed(const RowDigest& before, const RowDigest& after, Judgement& judgement) {
    const auto share = [](const RowDigest& row) {
      return static_cast<double>(row.disturbed) / row.processes;
    };
    if (share(after) - share(before) <= tolerated_disturbance || judgement.verdict == Verdict::regressed) {
      return;
    }
    judgement.verdict = Verdict::undecided;
    judgement.reason = fmt::format("{} of {} new processes were disturbed", after.disturbed, after.processes);
    judgement.remedy = "remove the cause that `blocksched show` names, and measure again";
    judgement.wants_processes = judgement.judged;
  }

  /// A launch cost takes one of a few levels in each process, so two or three may agree by chance.
  static void doubt_if_few(const Mean& base, const Mean& now, Judgement& judgement) {
    constexpr int fewest = 4;
    if (!is_change(judgement.verdict) || !depends_on_machine(judgement.metric) ||
        std::min(base.count, now.count) >= fewest ||
        std::abs(judgement.relative().value_or(0)) >=
            2 * std::max(judgement.test.threshold, machine_threshold)) {
      return;
    }
    judgement.verdict = Verdict::undecided;
    judgement.reason = "so few processes may agree by chance";
    judgement.remedy = "measure both sides again with --processes=20";
    judgement.wants_processes = judgement.judged && base.count >= fewest;
  }

  /// The judgement comes with its cause, if the circumstances have one.
  void weigh(const RowDigest& before, const RowDigest& after, Mean base, Mean now,
             Judgement& judgement) const {
    judgement.change = change_between(base, now);

    const auto& old_sums = before.reading(judgement.metric.name)->beside_control;
    const auto& new_sums = after.reading(judgement.metric.name)->beside_control;
    if (!judgement.cause && comparison_.control && old_sums && new_sums) {
      std::tie(base, now) = net_of_host(*old_sums, *new_sums);
      judgement.net = change_between(base, now);
    }
    if (const auto& change = judgement.judged_change()) judgement.numbers = decide(*change, judgement.test);
    if (!judgement.cause) judgement.cause = host_cause(judgement);

    if (const auto& net = judgement.net; net && judgement.numbers == Verdict::unchanged) {
      judgement.verdict = Verdict::unchanged;
      explain_net_pass(*net, judgement);
      return;
    }
    if (const auto& other = judgement.cause;
        other && (other->voids || std::abs(judgement.relative().value_or(0)) >= judgement.test.threshold)) {
      judgement.reason = other->reason;
      judgement.remedy = other->remedy;
      judgement.wants_processes = judgement.judged && other->in_doubt;
      return;
    }
    judgement.verdict = judgement.numbers;
    doubt_if_few(base, now, judgement);
    if (judgement.numbers != Verdict::undecided) return;
    if (judgement.change) {
      judgement.reason = "the spread is too wide to tell";
      if (judgement.judged) judgement.remedy = what_settles(base, now, judgement.test);
      judgement.wants_processes = judgement.judged && new_side_can_settle(base, now, judgement.test);
    } else if (std::min(base.count, now.count) < 2) {
      judgement.reason = "one process shows no spread to judge by";
      judgement.remedy =
          fmt::format("measure {} again with --processes=20", base.count > 1 ? "the new side" : "both sides");
      judgement.wants_processes = judgement.judged && base.count > 1;
    } else {
      judgement.reason = "a value is not positive, so there is no relative change";
      judgement.remedy = "leave it out with --threshold=PATTERN=off";
    }
  }

  /// A difference between the runs may excuse a change, but is never the reason for a pass.
  static void doubt_unless_plain_passes(const Judgement& plain, Judgement& judgement) {
    if (judgement.verdict != Verdict::unchanged || plain.verdict == Verdict::unchanged) return;
    judgement.verdict = Verdict::undecided;
    judgement.reason = plain.reason;
    judgement.remedy = plain.remedy;
    judgement.wants_processes = plain.wants_processes;
  }

  static void doubt_if_maybe_one_card(Judgement& judgement) {
    auto test = judgement.test;
    test.threshold = default_threshold(judgement.metric, false);
    if (judgement.verdict != Verdict::unchanged || !judgement.change ||
        decide(*judgement.change, test) == Verdict::unchanged || test.threshold == judgement.test.threshold) {
      return;
    }
    judgement.verdict = Verdict::undecided;
    judgement.reason = "it would be no pass on one card, and an anonymous run hides whether it is one";
    judgement.remedy = "compare the original files";
  }

  [[nodiscard]] std::optional<Judgement> judge(const RowDigest& before, const Reading& reading) const {
    const auto* const after = now_->row(before.name);
    const auto& circumstances = comparison_.circumstances;
    // What a GPU lacks, or withholds on both sides, is no failure.
    if (after != nullptr && after->status == Status::unsupported && circumstances.other_model) {
      return std::nullopt;
    }
    Judgement judgement{before.name, reading.metric, reading.judged};
    judgement.base = reading.mean;
    judgement.now = mean_in(after, reading.metric.name);
    if (!judgement.base && !judgement.now && before.status == Status::ok && after != nullptr &&
        after->status == Status::ok && !now_->flaw(*after)) {
      return std::nullopt;
    }
    judgement.test = {reading.threshold.value_or(default_threshold(reading.metric, circumstances.other_card)),
                      reading.metric.better,
                      static_cast<double>(shares_of(reading.metric)) /
                          static_cast<double>(std::max<std::size_t>(1, shares_)),
                      after == nullptr ? 1 : look_at(after->processes, now_->processes)};
    if (after != nullptr && judgement.base && judgement.now) {
      auto plain = judgement;
      judgement.cause = circumstances.cause(before, *after, reading.metric);
      const bool excused = judgement.cause.has_value();
      const auto base = *judgement.base;
      const auto now = *judgement.now;
      weigh(before, *after, base, now, judgement);
      if (excused) {
        weigh(before, *after, base, now, plain);
        doubt_unless_plain_passes(plain, judgement);
      }
      if (circumstances.maybe_one_card && !reading.threshold) doubt_if_maybe_one_card(judgement);
      doubt_if_disturbed(before, *after, judgement);
    }
    const auto missing = hole(before, after, judgement);
    if (missing && (judgement.verdict != Verdict::regressed || !judgement.judged)) {
      judgement.verdict = Verdict::missing;
      judgement.reason = *missing;
      judgement.remedy.clear();
      judgement.wants_processes = false;
    } else if (!judgement.base || !judgement.now) {
      return std::nullopt;
    }
    return judgement;
  }

  const Digest* base_;
  const Digest* now_;
  std::size_t shares_;
  Comparison comparison_;
};

}  // namespace

std::optional<double> Judgement::relative() const {
  if (!base || !now || base->value <= 0) return std::nullopt;
  return now->value / base->value - 1;
}

ExitStatus Judgement::status() const {
  if (verdict == Verdict::missing) return ExitStatus::not_measured;
  if (judged && verdict == Verdict::regressed) return ExitStatus::regression;
  return judged && verdict == Verdict::undecided ? ExitStatus::undecided : ExitStatus::fine;
}

ExitStatus Comparison::status() const {
  auto status = base.partial || now.partial ? ExitStatus::not_measured : ExitStatus::fine;
  for (const auto& judgement : judgements) status = graver(status, judgement.status());
  return std::ranges::any_of(judgements, &Judgement::judged) ? status : graver(status, ExitStatus::undecided);
}

bool host_moved(const Change& control) {
  return std::abs(control.relative()) >= control_threshold &&
         std::abs(control.log_ratio) > control.margin(0.025);
}

Comparison compare_runs(const Digest& base, const Digest& now, std::size_t shares) {
  return Judge(base, now, shares).finish();
}

}  // namespace blocksched
