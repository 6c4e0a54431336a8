#include "analysis/formats/conclusion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/formats/document.h"
#include "analysis/formats/judgement_export.h"

namespace blocksched {
namespace {

std::optional<std::string> side_sentence(const Comparison& comparison, Side side) {
  std::size_t all = 0;
  std::size_t moved = 0;
  std::size_t unchanged = 0;
  bool net = false;
  for (const auto& one : comparison.judgements) {
    if (!one.judged || one.metric.side != side) continue;
    ++all;
    net |= one.net.has_value();
    moved += is_change(one.numbers) ? 1 : 0;
    unchanged += one.verdict == Verdict::unchanged ? 1 : 0;
  }
  const auto* const on_host =
      net ? "Net of the host itself, the host side of launches" : "The host side of launches";
  const auto* const subject = side == Side::host ? on_host : "The device";
  if (all == 0) return std::nullopt;
  if (moved > 0) return fmt::format("{} moved, in {} of {}.", subject, moved, counted(all, "metric"));
  if (unchanged == all) return fmt::format("{} did not move by as much as a threshold.", subject);
  return fmt::format("{} may have moved: {} of {} could not be settled.", subject, all - unchanged,
                     counted(all, "metric"));
}

std::string control_sentence(const std::optional<Change>& control) {
  if (!control) {
    return fmt::format("These runs cannot say whether the host itself moved; that takes {} in both.",
                       host_control);
  }
  const auto* const short_of_that =
      std::abs(control->relative()) < control_threshold ? "shows no large change" : "may have moved";
  return fmt::format("The host itself {}: its control, with no CUDA in it, changed by {} ({} to {}).",
                     host_moved(*control) ? "moved" : short_of_that, signed_percent(control->relative()),
                     signed_percent(control->low()), signed_percent(control->high()));
}

}  // namespace

std::string driver_sentence(const Comparison& comparison) {
  const bool by_number =
      comparison.circumstances.driver == Driver::same ||
      comparison.base.environment.gpu.driver_version != comparison.now.environment.gpu.driver_version;
  const auto version = [by_number](const Source& source) {
    const auto& gpu = source.environment.gpu;
    return by_number && gpu.driver_version ? *gpu.driver_version : "one for CUDA " + gpu.driver_cuda_version;
  };
  if (comparison.circumstances.driver == Driver::same) {
    return fmt::format("The driver did not change: {}.", version(comparison.base));
  }
  if (comparison.circumstances.driver == Driver::unknown) {
    return "Whether the driver changed is unknown: a run lacks its version.";
  }
  return fmt::format("The driver changed from {} to {}.", version(comparison.base), version(comparison.now));
}

std::string blame_sentence(const Comparison& comparison, bool crept) {
  const auto& circumstances = comparison.circumstances;
  const bool on_host = std::ranges::any_of(comparison.judgements, [](const Judgement& one) {
    return one.status() == ExitStatus::regression && one.metric.side == Side::host;
  });
  std::vector<std::string> others;
  if (circumstances.other_card) others.emplace_back("the card");
  for (const auto& one : circumstances.differences) {
    if (one.effect == Effect::rivals_driver || one.effect == Effect::mentioned) {
      others.push_back(fmt::format("{} ({}, {})", one.what, one.base, one.now));
    }
  }
  auto rest = others.empty() ? ""
                             : fmt::format(" The runs differ in {}, which may be the cause.",
                                           fmt::join(others, " and "));
  if (on_host && !comparison.control) rest += " With no host control, a slower host is not ruled out.";
  if (circumstances.driver == Driver::same) {
    return "The driver did not change, so the regression is not its doing." + rest;
  }
  if (circumstances.driver == Driver::unknown) {
    return "The regression cannot be put down to the driver, whose version is unknown." + rest;
  }
  if (crept) {
    return fmt::format("The regression built up in small steps, and the driver may have a part in it. {}{}",
                       driver_sentence(comparison), rest);
  }
  return rest.empty()
             ? "The regression came with the new driver, and nothing else that was recorded explains it."
             : "The regression came with the new driver, but need not be its doing." + rest;
}

std::vector<Unpaired> unpaired_of(const Check& check) {
  std::vector<Unpaired> all;
  const auto add = [&all](const std::vector<Source>& sources, Verdict verdict, const char* reason) {
    for (const auto& source : sources) all.push_back({&source, verdict, reason});
  };
  add(check.absent, Verdict::missing, "is absent");
  add(check.no_baseline, Verdict::undecided, "has no baseline");
  add(check.stale, Verdict::undecided, "has no run under its host's latest driver");
  return all;
}

std::vector<std::string> findings_of(const Comparison& comparison) {
  std::vector<std::string> findings;
  for (const auto* const source : {&comparison.base, &comparison.now}) {
    if (source->partial) {
      findings.push_back(fmt::format("The {} is partial, and can give no pass.",
                                     source == &comparison.base ? "baseline" : "new run"));
    }
  }
  if (std::ranges::none_of(comparison.judgements, &Judgement::judged)) {
    findings.emplace_back("No metric is judged, so there can be no pass.");
  }
  if (comparison.circumstances.other_model) {
    findings.emplace_back(
        "The GPUs are of different models, so nothing here is a regression or a pass. Launch costs depend on "
        "the two hosts too, and cycles on each GPU's clock.");
    return findings;
  }
  if (comparison.now.environment.date < comparison.base.environment.date) {
    findings.emplace_back("The new run is older than the baseline.");
  }
  if (comparison.rows_with_no_baseline > 0) {
    findings.push_back(fmt::format("Not in the baseline, and so not judged: {} of the new run.",
                                   counted(comparison.rows_with_no_baseline, "row")));
  }
  if (auto device = side_sentence(comparison, Side::device)) findings.push_back(std::move(*device));
  if (auto host = side_sentence(comparison, Side::host)) {
    findings.push_back(std::move(*host));
    findings.push_back(control_sentence(comparison.control));
  }
  if (comparison.status() == ExitStatus::regression) findings.push_back(blame_sentence(comparison));
  return findings;
}

std::string verdict_line(const Check& check) {
  std::map<Verdict, std::size_t> counts;
  for (const auto& comparison : check.comparisons) {
    for (const auto& one : comparison.judgements) {
      if (one.judged || one.verdict == Verdict::missing) ++counts[one.verdict];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  const auto shifts = std::ranges::count_if(
      check.shifts, [](const Shift& one) { return one.judgement.verdict == Verdict::regressed; });
  if (shifts > 0) parts.push_back(fmt::format("{} regressed across the fleet", shifts));
  if (!check.absent.empty()) parts.push_back(counted(check.absent.size(), "GPU") + " absent");
  if (!check.no_baseline.empty()) {
    parts.push_back(counted(check.no_baseline.size(), "GPU") + " with no baseline");
  }
  if (!check.stale.empty()) parts.push_back(counted(check.stale.size(), "stale run"));
  if (parts.empty()) parts.emplace_back("nothing judged");
  if (check.comparisons.size() == 1 && check.comparisons.front().circumstances.other_model &&
      check.status() == ExitStatus::undecided) {
    return "Verdict: none (a comparison of architectures)";
  }
  return fmt::format("Verdict: {} ({})", outcome_of(check.status()), fmt::join(parts, ", "));
}

}  // namespace blocksched
