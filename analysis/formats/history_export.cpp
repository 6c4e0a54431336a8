#include "analysis/formats/history_export.h"

#include <fmt/format.h>

#include <set>

#include "analysis/formats/conclusion.h"
#include "analysis/formats/judgement_export.h"

namespace blocksched {
namespace {

std::string driver_of(const Source& run) { return run.environment.gpu.driver_text(); }

/// Why a step is undecided, or whether it is the driver's doing.
std::string remark_on(const Step& step) {
  if (!step.judgement.reason.empty() || !step.around) return explanation(step.judgement);
  if (step.judgement.verdict == Verdict::regressed) return blame_sentence(*step.around, step.crept);
  return driver_sentence(*step.around);
}

Record step_record(std::span<const Source> runs, const Step& step) {
  const auto& run = runs[step.at];
  return with_judgement({{"gpu", run.environment.gpu.name},
                         {"uuid", run.environment.gpu.uuid},
                         {"driver", run.environment.gpu.driver_version},
                         {"file", run.file},
                         {"last_unchanged_driver", runs[step.last].environment.gpu.driver_version},
                         {"baseline_file", runs[step.level].file},
                         {"remark", remark_on(step)}},
                        step.judgement);
}

std::vector<Record> step_records(const Series& series) {
  std::vector<Record> records;
  records.reserve(series.steps.size());
  for (const auto& step : series.steps) records.push_back(step_record(series.runs, step));
  return records;
}

std::string history_json(const History& history) {
  auto all = Record::array();
  for (const auto& series : history.series) {
    auto runs = Record::array();
    for (const auto& run : series.runs) runs.push_back(source_record(run));
    all.push_back({{"runs", runs}, {"metrics", series.metrics.size()}, {"steps", step_records(series)}});
  }
  return json_text(Record{{"result", outcome_of(history.status())},
                          {"exit_status", static_cast<int>(history.status())},
                          {"series", all}},
                   2);
}

void add_steps(Document& document, const Series& series, const Output& output) {
  std::vector<TextRow> rows{{"at driver", "metric", "verdict", "last unchanged", "change", "95% interval"}};
  std::map<std::pair<std::size_t, std::string>, std::vector<std::string>> remarks;
  std::set<std::string> moved;
  const auto place = [&series](std::size_t run) {
    return fmt::format("{} (run {})", driver_of(series.runs[run]), run + 1);
  };
  for (const auto& step : series.steps) {
    const auto& judgement = step.judgement;
    const auto label = metric_label(judgement);
    moved.insert(label);
    rows.push_back({place(step.at), label, std::string(name_of(judgement.verdict)),
                    step.last == step.at ? "-" : place(step.last), change_text(judgement),
                    interval_text(judgement.change)});
    remarks[{step.at, remark_on(step)}].push_back(label);
    if (step.level != step.last) {
      remarks[{step.at,
               fmt::format("The change is counted from run {}, where that level began.", step.level + 1)}]
          .push_back(label);
    }
  }
  document.table(rows, 4);
  std::vector<std::string> items;
  items.reserve(remarks.size());
  for (const auto& [remark, labels] : remarks) {
    items.push_back(fmt::format("Run {}, {}: {}", remark.first + 1, some_of(labels, output), remark.second));
  }
  document.list(items);
  document.paragraph(fmt::format("{} of {} stayed unchanged throughout.",
                                 series.metrics.size() - std::min(series.metrics.size(), moved.size()),
                                 counted(series.metrics.size(), "judged metric")));
}

}  // namespace

Document history_document(const History& history, const Output& output) {
  Document document;
  for (const auto& series : history.series) {
    const auto& gpu = series.runs.front().environment.gpu;
    document.heading(
        fmt::format("History of {}, {}", model_of(gpu), series.one_card ? gpu.uuid : "on several cards"));
    std::vector<TextRow> rows{{"run", "driver", "date", "host", "file"}};
    for (const auto& run : series.runs) {
      rows.push_back({std::to_string(rows.size()), driver_of(run), run.environment.date,
                      run.environment.host.name, run.file + (run.partial ? " (partial)" : "")});
    }
    document.table(rows, 5);
    if (series.one_card &&
        !std::ranges::is_sorted(series.runs, {}, [](const Source& run) { return run.environment.date; })) {
      document.paragraph(
          "The runs stand in the order of their drivers, which is not that of their dates. A step is from "
          "the older driver to the newer, so going back undoes it.");
    }
    if (series.runs.size() < 2) {
      document.paragraph("One run has no history.");
    } else {
      add_steps(document, series, output);
    }
  }
  document.heading("Verdict: " + outcome_of(history.status()));
  return document;
}

std::string history_in(const Output& output, const History& history) {
  if (output.format == "json") return history_json(history);
  if (output.format != "csv") return history_document(history, output).text(output);
  std::vector<Record> records;
  for (const auto& series : history.series) {
    std::ranges::move(step_records(series), std::back_inserter(records));
  }
  return records_csv(records, step_record(std::array{Source{Digest{}}}, {}));
}

}  // namespace blocksched
