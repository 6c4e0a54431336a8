#include "analysis/formats/judgement_export.h"

#include <fmt/format.h>

#include <cmath>

namespace blocksched {
namespace {

std::optional<double> relative_of(const Judgement& judgement) {
  return judgement.change ? judgement.change->relative() : judgement.relative();
}

std::optional<double> in_percent(std::optional<double> fraction) {
  return fraction ? std::optional(100 * *fraction) : std::nullopt;
}

}  // namespace

std::string signed_percent(double fraction) {
  // With two processes, or a mean near zero, an interval's end can be beyond any number.
  if (fraction > 1e4) return ">1000000%";
  return fmt::format("{:+.{}f}%", 100 * fraction, std::abs(fraction) < 0.01 ? 2 : 1);
}

std::string gpu_label(const Environment& environment) {
  return fmt::format("{} on {}", environment.gpu.uuid, environment.host.name);
}

std::string metric_label(const Judgement& judgement) {
  return judgement.benchmark + ' ' + judgement.metric.name;
}

std::string change_text(const Judgement& judgement) {
  const auto relative = relative_of(judgement);
  return relative ? signed_percent(*relative) : "-";
}

std::string interval_text(const std::optional<Change>& change) {
  return change ? fmt::format("{} to {}", signed_percent(change->low()), signed_percent(change->high()))
                : "-";
}

std::string numbers_word(const Judgement& judgement) {
  if (judgement.numbers == Verdict::regressed) return "worse";
  if (judgement.numbers == Verdict::improved) return "better";
  return judgement.numbers == Verdict::unchanged ? "alike" : "unclear";
}

std::string explanation(const Judgement& judgement) {
  if (judgement.reason.empty()) return {};
  return judgement.reason + (judgement.remedy.empty() ? "." : ". To settle it, " + judgement.remedy + '.');
}

Record with_judgement(Record record, const Judgement& judgement) {
  const auto& change = judgement.change;
  const auto side = [&record](const std::string& name, const std::optional<Mean>& mean) {
    record[name] = mean ? Record(mean->value) : Record();
    record[name + "_processes"] = mean ? Record(mean->count) : Record();
  };
  record["benchmark"] = judgement.benchmark;
  record["metric"] = judgement.metric.name;
  record["side"] = name_of(judgement.metric.side);
  record["judged"] = judgement.judged;
  record["verdict"] = name_of(judgement.verdict);
  record["numbers"] = judgement.change ? Record(numbers_word(judgement)) : Record();
  record["unit"] = judgement.metric.unit;
  side("baseline", judgement.base);
  side("new", judgement.now);
  record["change_percent"] = in_percent(relative_of(judgement));
  record["low_percent"] = change ? Record(100 * change->low()) : Record();
  record["high_percent"] = change ? Record(100 * change->high()) : Record();
  const auto& net = judgement.net;
  record["net_percent"] = net ? Record(100 * net->relative()) : Record();
  record["net_low_percent"] = net ? Record(100 * net->low()) : Record();
  record["net_high_percent"] = net ? Record(100 * net->high()) : Record();
  const auto& judged = judgement.judged_change();
  record["detectable_percent"] = judged ? Record(100 * smallest_visible(*judged, judgement.test)) : Record();
  record["threshold_percent"] = std::round(1e11 * judgement.test.threshold) / 1e9;
  record["reason"] = judgement.reason.empty() ? Record() : Record(judgement.reason);
  record["remedy"] = judgement.remedy.empty() ? Record() : Record(judgement.remedy);
  return record;
}

Record source_record(const Source& source) {
  const auto& environment = source.environment;
  return {{"file", source.file},
          {"host", environment.host.name},
          {"gpu", environment.gpu.name},
          {"uuid", environment.gpu.uuid},
          {"driver", environment.gpu.driver_version},
          {"date", environment.date},
          {"processes", source.processes},
          {"partial", source.partial}};
}

std::string outcome_of(ExitStatus status) {
  if (status == ExitStatus::regression) return "regression";
  if (status == ExitStatus::undecided) return "undecided";
  return status == ExitStatus::fine ? "pass" : "incomplete";
}

}  // namespace blocksched
