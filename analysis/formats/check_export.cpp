#include "analysis/formats/check_export.h"

#include "analysis/formats/check_text.h"
#include "analysis/formats/conclusion.h"
#include "analysis/formats/judgement_export.h"
#include "analysis/formats/junit.h"

namespace blocksched {
namespace {

Record sources(const std::vector<Source>& all) {
  auto records = Record::array();
  for (const auto& source : all) records.push_back(source_record(source));
  return records;
}

Record comparison_record(const Comparison& comparison) {
  auto differences = Record::array();
  for (const auto& one : comparison.circumstances.differences) {
    differences.push_back({{"what", one.what}, {"baseline", one.base}, {"new", one.now}});
  }
  auto metrics = Record::array();
  for (const auto& judgement : comparison.judgements) metrics.push_back(with_judgement({}, judgement));
  const auto& control = comparison.control;
  return {{"result", outcome_of(comparison.status())},
          {"kind", comparison.circumstances.other_model ? "architectures" : "regression check"},
          {"baseline", source_record(comparison.base)},
          {"new", source_record(comparison.now)},
          {"driver", name_of(comparison.circumstances.driver)},
          {"differences", differences},
          {"host_control_moved", control ? Record(host_moved(*control)) : Record()},
          {"findings", findings_of(comparison)},
          {"metrics", metrics}};
}

std::string check_json(const Check& check) {
  Record all{{"result", outcome_of(check.status())},
             {"exit_status", static_cast<int>(check.status())},
             {"comparisons", Record::array()},
             {"common_shifts", Record::array()},
             {"absent", sources(check.absent)},
             {"no_baseline", sources(check.no_baseline)},
             {"stale", sources(check.stale)},
             {"filter", check.filter},
             {"left_out", check.left_out}};
  for (const auto& comparison : check.comparisons) {
    all["comparisons"].push_back(comparison_record(comparison));
  }
  for (const auto& [model, gpus, judgement] : check.shifts) {
    all["common_shifts"].push_back(with_judgement({{"model", model}, {"gpus", gpus}}, judgement));
  }
  return json_text(all, 2);
}

std::string check_csv(const Check& check) {
  std::vector<Record> records;
  const auto add = [&records](const Source& source, const Judgement& judgement) {
    records.push_back(with_judgement(
        {{"host", source.environment.host.name}, {"uuid", source.environment.gpu.uuid}}, judgement));
  };
  for (const auto& comparison : check.comparisons) {
    for (const auto& judgement : comparison.judgements) add(comparison.now, judgement);
  }
  for (const auto& shift : check.shifts) {
    records.push_back(with_judgement({{"host", "(all)"}, {"uuid", shift.model}}, shift.judgement));
  }
  for (const auto& [source, verdict, reason] : unpaired_of(check)) {
    Judgement whole;
    whole.benchmark = "(all)";
    whole.verdict = verdict;
    whole.reason = reason;
    add(*source, whole);
    records.back()["side"] = records.back()["threshold_percent"] = nullptr;
  }
  return records_csv(records, with_judgement({{"host", ""}, {"uuid", ""}}, {}));
}

}  // namespace

std::string check_in(const Output& output, const Check& check) {
  if (output.format == "json") return check_json(check);
  if (output.format == "csv") return check_csv(check);
  return output.format == "junit" ? check_junit(check) : check_document(check, output).text(output);
}

}  // namespace blocksched
