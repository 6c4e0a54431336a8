// The answers in words, and whatever makes a run suspect.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/compare/rules.h"
#include "analysis/formats/answers.h"
#include "analysis/formats/caveats.h"
#include "analysis/formats/notes.h"
#include "analysis/formats/sheet.h"
#include "analysis/report/detail.h"
#include "analysis/report/sections.h"

namespace blocksched {
namespace {

constexpr SheetLimits page_limits{5, max_report_runs};

void add_wide_intervals(const NamedRun& one, Notes& doubts) {
  const std::string remedy = " More processes or a quieter host would narrow it.";
  for (const auto& quantity : headline_quantities({&one, 1})) {
    const auto estimate = cell_of(one.run, quantity.benchmark, quantity.metric).estimate;
    if (estimate && estimate->half_width > machine_threshold * estimate->value) {
      doubts.add(quantity.benchmark,
                 fmt::format("among the headline figures, the interval is wider than ±{:.0f}%.{}",
                             100 * machine_threshold, remedy));
    }
  }
  for (const auto& result : one.run.results) {
    const auto* const headline = result.headline();
    if (headline == nullptr) continue;
    if (const auto estimate = summarize(result).metric(headline->name);
        estimate && reaches_zero(*headline, *estimate)) {
      doubts.add(result.name, "the interval reaches zero." + remedy);
    }
  }
}

struct Standing {
  std::vector<std::string> doubts;
  std::vector<std::string> unsupported{};
};

Standing standing_of(const NamedRun& one) {
  Standing standing{caveats_of(one.run)};
  Notes doubts;
  Notes unsupported;
  for (const auto& result : one.run.results) {
    const auto summary = summarize(result);
    if (summary.status != Status::ok) {
      (summary.status == Status::unsupported ? unsupported : doubts)
          .add(result.name, fmt::format("{}, so no value{}.", name_of(summary.status),
                                        summary.reason ? ": " + *summary.reason : ""));
    }
    for (const auto& warning : summary.warnings) {
      auto kind = std::string(name_of(warning.kind));
      std::ranges::replace(kind, '_', ' ');
      doubts.add(result.name, fmt::format("warning ({}). {}", kind, advice(warning.kind)));
    }
  }
  add_wide_intervals(one, doubts);
  for (const auto& [notes, into] :
       {std::pair{&doubts, &standing.doubts}, {&unsupported, &standing.unsupported}}) {
    for (const auto& [sentence, rows] : notes->all()) into->push_back(prefixed(some_of(rows, {}), sentence));
  }
  if (one.run.results.empty()) standing.doubts.emplace_back("The run holds no benchmark.");
  return standing;
}

std::vector<std::string> items_of(const Notes& notes, Runs runs) {
  std::vector<std::string> items;
  for (const auto& [sentence, labels] : notes.all()) {
    const auto subject = labels.size() == runs.size() ? "All runs" : some_of(labels, {});
    items.push_back(runs.size() == 1 ? sentence : fmt::format("{} — {}", subject, sentence));
  }
  return items;
}

void add_standing(Runs runs, Section& section) {
  Notes doubts;
  Notes others;
  for (const auto& one : runs) {
    const auto standing = standing_of(one);
    for (const auto& sentence : standing.doubts) doubts.add(one.label, sentence);
    if (standing.doubts.empty()) {
      others.add(one.label, "Nothing is suspect: no benchmark was disturbed, failed or raised a warning.");
    }
    for (const auto& sentence : standing.unsupported) others.add(one.label, sentence);
  }
  if (!doubts.all().empty()) section.parts.emplace_back(Alert{items_of(doubts, runs)});
  Document document;
  for (const auto& item : items_of(others, runs)) document.paragraph(item);
  section.parts.emplace_back(std::move(document));
}

}  // namespace

Section summary_section(Runs runs) {
  Section section{"In short"};
  Document lead;
  if (runs.size() == 1) {
    lead.list(answers_of(runs.front().run));
  } else {
    add_sheets(lead, sheets_of(run_cells(runs), lines_of(runs, headline_quantities(runs)), page_limits));
  }
  add_standing(runs, section);
  // Tables of many runs would push the doubts off the first screen.
  section.parts.emplace(runs.size() == 1 ? section.parts.begin() : section.parts.end(), std::move(lead));
  if (runs.size() == 1) return section;

  Document words;
  for (const auto& one : runs) {
    const auto answers = answers_of(one.run);
    if (!answers.empty()) words.heading(one.label);
    words.list(answers);
  }
  if (words.blocks().empty()) return section;
  section.parts.push_back(runs.size() > few_runs ? Part(Folded{"Each run in words", std::move(words)})
                                                 : Part(std::move(words)));
  return section;
}

}  // namespace blocksched
