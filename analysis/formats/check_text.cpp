#include "analysis/formats/check_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/formats/conclusion.h"
#include "analysis/formats/judgement_export.h"
#include "analysis/formats/notes.h"
#include "analysis/formats/rounding.h"

namespace blocksched {
namespace {

constexpr std::size_t most_gpus_in_detail = 8;

std::vector<std::string> items_of(const Notes& notes,
                                  const std::function<std::string(const std::vector<std::string>&)>& name) {
  std::vector<std::string> items;
  items.reserve(notes.all().size());
  for (const auto& [sentence, subjects] : notes.all()) {
    items.push_back(fmt::format("{}: {}", name(subjects), sentence));
  }
  return items;
}

std::string value_text(const std::optional<Mean>& mean) { return mean ? rounded({mean->value}) : "-"; }

/// Where no verdict is given, what the numbers say.
std::string word_for(const Judgement& judgement, bool plain) {
  return plain && judgement.verdict != Verdict::missing ? numbers_word(judgement)
                                                        : std::string(name_of(judgement.verdict));
}

/// Completes `row`. A change net of the host gets a row of its own, below.
void add_change(std::vector<TextRow>& rows, TextRow row, const Judgement& judgement) {
  const auto columns = row.size();
  row.insert(row.end(), {change_text(judgement), interval_text(judgement.change)});
  if (const auto& net = judgement.net) {
    row.resize(columns + 4);
    rows.push_back(std::exchange(row, {"  net of the host"}));
    row.resize(columns);
    row.insert(row.end(), {signed_percent(net->relative()), interval_text(net)});
  }
  const auto& change = judgement.judged_change();
  const auto visible = change ? signed_percent(smallest_visible(*change, judgement.test)) : "-";
  row.push_back(visible.substr(visible.starts_with('+') ? 1 : 0));
  row.push_back(fmt::format("{:g}%", 100 * judgement.test.threshold));
  rows.push_back(std::move(row));
}

TextRow change_header(TextRow row) {
  row.insert(row.end(), {"change", "95% interval", "detectable", "threshold"});
  return row;
}

void add_table(Document& document, const std::vector<const Judgement*>& judgements, bool architectures,
               const Output& output) {
  std::vector<TextRow> rows{change_header({"metric", "verdict", "unit", "baseline", "new"})};
  Notes remarks;
  for (const auto* const one : judgements) {
    const bool plain = architectures || !one->judged;
    add_change(rows,
               {metric_label(*one), word_for(*one, plain), one->metric.unit, value_text(one->base),
                value_text(one->now)},
               *one);
    if (!one->reason.empty() && (!plain || one->verdict == Verdict::missing)) {
      remarks.add(metric_label(*one), explanation(*one));
    }
  }
  if (architectures || !judgements.front()->judged) rows[0][1] = "new is";
  document.table(rows, 3);
  document.list(items_of(remarks, [&output](const auto& names) { return some_of(names, output); }));
}

std::string described(const char* role, const Source& source) {
  return fmt::format("{}: {}, {}, {} process{}", role, source.file, source.environment.date, source.processes,
                     source.processes == 1 ? "" : "es");
}

/// With `brief`, only what is no pass.
void add_comparison(Document& document, const Comparison& comparison, const Output& output, bool brief) {
  const bool architectures = comparison.circumstances.other_model;
  const auto& gpu = comparison.now.environment.gpu;
  document.heading(
      architectures
          ? fmt::format("Comparison of architectures, not a regression check: {} against {}", gpu.name,
                        comparison.base.environment.gpu.name)
          : fmt::format("Regression check: {}, {}", gpu.name, gpu_label(comparison.now.environment)));
  document.list({described("Baseline", comparison.base), described("New", comparison.now)});
  std::vector<TextRow> differences{{"what differs", "baseline", "new"}};
  for (const auto& one : comparison.circumstances.differences) {
    differences.push_back({one.what, one.base, one.now});
  }
  document.table(differences, 3);
  document.paragraph(
      driver_sentence(comparison) +
      (differences.size() == 1 ? " Nor did anything else that the runs record." : "") +
      (comparison.circumstances.other_card && !architectures ? " These are two cards of one model." : ""));

  std::vector<const Judgement*> judged;
  std::vector<const Judgement*> others;
  for (const auto& one : comparison.judgements) {
    if (one.judged && (!brief || one.verdict != Verdict::unchanged)) judged.push_back(&one);
    const bool notable = is_change(one.numbers) && !architectures && !brief && one.benchmark != host_control;
    if (!one.judged && (output.all || one.verdict == Verdict::missing || notable)) others.push_back(&one);
  }
  if (!judged.empty()) add_table(document, judged, architectures, output);
  if (!others.empty()) {
    document.paragraph(output.all ? "Not judged:" : "Not judged, but moved or missing:");
    add_table(document, others, architectures, output);
  }
  document.list(findings_of(comparison));
}

void add_overview(Document& document, const Check& check, const Output& output) {
  document.heading("Regression check of " + counted(check.comparisons.size(), "GPU"));
  Notes remarks;
  for (const auto& comparison : check.comparisons) {
    const auto label = gpu_label(comparison.now.environment);
    remarks.add(label, driver_sentence(comparison));
    for (const auto& one : comparison.circumstances.differences) {
      if (!one.what.starts_with("driver")) {
        remarks.add(label, fmt::format("{} went from {} to {}.", one.what, one.base, one.now));
      }
    }
  }
  document.list(items_of(remarks, [&](const auto& gpus) {
    return gpus.size() == check.comparisons.size() ? "All" : some_of(gpus, output);
  }));
}

void add_shifts(Document& document, std::span<const Shift> shifts) {
  std::map<std::string, std::vector<TextRow>> tables;
  std::map<std::string, std::vector<std::string>> reasons;
  for (const auto& [model, gpus, judgement] : shifts) {
    auto& rows = tables[model];
    if (rows.empty()) rows.push_back(change_header({"metric", "verdict", "GPUs"}));
    add_change(rows, {metric_label(judgement), word_for(judgement, false), std::to_string(gpus)}, judgement);
    if (!judgement.reason.empty()) {
      reasons[model].push_back(metric_label(judgement) + ": " + explanation(judgement));
    }
  }
  for (const auto& [model, rows] : tables) {
    document.heading("Shift common to the fleet, as the median: " + model);
    document.table(rows, 2);
    document.list(reasons[model]);
  }
}

/// The gravest come first and in detail, and every GPU that did not pass is named.
void add_gpus(Document& document, const Check& check, const Output& output) {
  std::size_t in_detail = 0;
  std::vector<TextRow> rows{{"GPU", "result", "first metric"}};
  for (const auto status :
       {ExitStatus::regression, ExitStatus::not_measured, ExitStatus::undecided, ExitStatus::fine}) {
    for (const auto& comparison : check.comparisons) {
      if (comparison.status() != status) continue;
      if (output.all || (status != ExitStatus::fine && ++in_detail <= most_gpus_in_detail)) {
        add_comparison(document, comparison, output, !output.all);
      }
      if (status == ExitStatus::fine) continue;
      const auto first = std::ranges::find(comparison.judgements, status, &Judgement::status);
      rows.push_back(
          {gpu_label(comparison.now.environment), outcome_of(status),
           first == comparison.judgements.end() ? "-" : metric_label(*first) + ' ' + change_text(*first)});
    }
  }
  document.heading(fmt::format("{} of {} passed", check.comparisons.size() + 1 - rows.size(),
                               counted(check.comparisons.size(), "GPU")));
  document.table(rows, 3);
}

void add_unpaired(Document& document, const Check& check) {
  std::vector<std::string> items;
  for (const auto& [source, verdict, reason] : unpaired_of(check)) {
    items.push_back(fmt::format("{} {} ({}).", gpu_label(source->environment), reason, source->file));
  }
  if (check.filter) {
    items.push_back(
        fmt::format("Only the baseline's rows that the filter '{}' selects were checked.", *check.filter));
  }
  if (check.left_out > 0) {
    items.push_back(
        fmt::format("Not checked here: {} of the baseline.", counted(check.left_out, "other GPU")));
  }
  document.list(items);
}

}  // namespace

Document check_document(const Check& check, const Output& output) {
  Document document;
  if (check.comparisons.size() == 1) {
    add_comparison(document, check.comparisons.front(), output, false);
  } else if (!check.comparisons.empty()) {
    add_overview(document, check, output);
    add_shifts(document, check.shifts);
    add_gpus(document, check, output);
  }
  add_unpaired(document, check);
  document.heading(verdict_line(check));
  return document;
}

}  // namespace blocksched
