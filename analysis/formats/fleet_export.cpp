#include "analysis/formats/fleet_export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/formats/judgement_export.h"
#include "analysis/formats/rounding.h"

namespace blocksched {
namespace {

double usual_of(const MetricNorm& metric) { return metric.norm ? metric.norm->median : 0; }

std::string label_of(const MetricNorm& metric) { return metric.benchmark + ' ' + metric.metric.name; }

std::vector<std::string> uuids_of(const std::vector<const Digest*>& gpus) {
  std::vector<std::string> uuids;
  uuids.reserve(gpus.size());
  for (const auto* const gpu : gpus) uuids.push_back(gpu->environment.gpu.uuid);
  return uuids;
}

struct Oddity {
  std::string kind;
  std::string model;
  std::vector<const Digest*> gpus;
  std::optional<std::uint32_t> sm;
  MetricNorm about;
  std::optional<double> value;
  std::optional<double> usual;
  std::string note;
};

Record oddity_record(const Oddity& one) {
  return {{"kind", one.kind},
          {"model", one.model},
          {"host", one.gpus.empty() ? "" : one.gpus.front()->environment.host.name},
          {"uuid", fmt::format("{}", fmt::join(uuids_of(one.gpus), " "))},
          {"sm", one.sm},
          {"benchmark", one.about.benchmark},
          {"metric", one.about.metric.name},
          {"unit", one.about.metric.unit},
          {"value", one.value},
          {"usual", one.usual},
          {"off_percent", one.value && one.usual ? Record(100 * (*one.value / *one.usual - 1)) : Record()},
          {"note", one.note}};
}

std::vector<Record> outlier_records(const Group& group) {
  std::vector<Record> records;
  for (const auto& one : group.outliers) {
    const auto& about = group.metrics[one.metric];
    const auto* const kind = one.node ? "node" : "gpu";
    records.push_back(oddity_record({one.erratic ? "erratic gpu" : kind,
                                     group.model,
                                     one.gpus,
                                     std::nullopt,
                                     {about.benchmark, about.metric, about.cpu},
                                     one.value,
                                     usual_of(about),
                                     one.unlike}));
  }
  MetricNorm gap;
  gap.metric = {"gap_mean", "cycles", ""};
  for (const auto& one : group.odd_sms) {
    records.push_back(oddity_record({"sm",
                                     group.model,
                                     {one.gpu},
                                     one.sm.sm,
                                     gap,
                                     one.sm.value,
                                     one.usual_cycles,
                                     fmt::format("against {}", one.usual_for)}));
  }
  return records;
}

std::string outcome(const Fleet& fleet) {
  return fleet.status() == ExitStatus::regression ? "outliers" : outcome_of(fleet.status());
}

std::string fleet_json(const Fleet& fleet) {
  auto groups = Record::array();
  for (const auto& group : fleet.groups) {
    auto metrics = Record::array();
    for (const auto& [benchmark, metric, cpu, gpus, norm, nodes, doubt] : group.metrics) {
      metrics.push_back({{"benchmark", benchmark},
                         {"metric", metric.name},
                         {"unit", metric.unit},
                         {"cpu", cpu.empty() ? Record() : Record(cpu)},
                         {"gpus", gpus},
                         {"nodes", nodes.size()},
                         {"doubt", doubt.empty() ? Record() : Record(doubt)},
                         {"median", norm ? Record(norm->median) : Record()},
                         {"spread_percent", norm ? Record(100 * norm->spread) : Record()},
                         {"lower_limit_percent", norm ? Record(100 * norm->lower_limit()) : Record()},
                         {"limit_percent", norm ? Record(100 * norm->limit()) : Record()}});
    }
    groups.push_back({{"model", group.model},
                      {"setup", group.setup},
                      {"gpus", uuids_of(group.gpus)},
                      {"nodes", group.nodes},
                      {"metrics", metrics},
                      {"outliers", outlier_records(group)}});
  }
  auto incomplete = Record::array();
  for (const auto& [gpu, what] : fleet.incomplete) {
    incomplete.emplace_back(source_record(Source(*gpu)))["reason"] = what;
  }
  return json_text(Record{{"result", outcome(fleet)},
                          {"exit_status", static_cast<int>(fleet.status())},
                          {"groups", groups},
                          {"incomplete", incomplete},
                          {"superseded", fleet.superseded}},
                   2);
}

std::string fleet_csv(const Fleet& fleet) {
  std::vector<Record> records;
  for (const auto& group : fleet.groups) {
    std::ranges::move(outlier_records(group), std::back_inserter(records));
    for (const auto& one : group.metrics) {
      if (one.doubt.empty()) continue;
      auto& record =
          records.emplace_back(oddity_record({"undecided", group.model, {}, {}, one, {}, {}, one.doubt}));
      record["host"] = fmt::format("{}", fmt::join(one.nodes, " "));
    }
  }
  for (const auto& [gpu, what] : fleet.incomplete) {
    records.push_back(
        oddity_record({"incomplete", model_of(gpu->environment.gpu), {gpu}, {}, {}, {}, {}, what}));
  }
  return records_csv(records, oddity_record({}));
}

void add_norms(Document& document, const Group& group, const Output& output) {
  std::map<std::string, std::vector<TextRow>> by_cpu;
  std::map<std::string, std::vector<std::string>> unjudged;
  for (const auto& one : group.metrics) {
    if (!one.doubt.empty()) unjudged[one.doubt].push_back(label_of(one));
    if (!one.norm) continue;
    auto& rows = by_cpu[one.cpu];
    if (rows.empty()) {
      rows.push_back({one.cpu.empty() ? "metric" : "on " + one.cpu, "unit", "GPUs", "median", "spread",
                      "outlier below", "or above"});
    }
    rows.push_back({label_of(one), one.metric.unit, std::to_string(one.gpus), rounded({one.norm->median}),
                    signed_percent(one.norm->spread).substr(1), signed_percent(one.norm->lower_limit()),
                    signed_percent(one.norm->limit())});
  }
  for (const auto& [cpu, rows] : by_cpu) document.table(rows, 2);
  for (const auto& [doubt, labels] : unjudged) {
    document.paragraph(fmt::format("Undecided on {}: {}.", some_of(labels, output), doubt));
  }
}

/// An item for each node or GPU, with all that is odd about it.
void add_outliers(Document& document, const Group& group, const Output& output) {
  std::map<std::string, std::vector<std::string>> oddities;
  std::map<std::string, std::string> notes;
  for (const auto& one : group.outliers) {
    const auto& environment = one.gpus.front()->environment;
    const auto& about = group.metrics[one.metric];
    const auto name =
        one.node ? fmt::format("Node {} ({})", environment.host.name,
                               one.gpus.size() == 1 ? environment.gpu.uuid : counted(one.gpus.size(), "GPU"))
                 : gpu_label(environment);
    oddities[name].push_back(fmt::format("{} {}{}", label_of(about),
                                         signed_percent(one.value / usual_of(about) - 1),
                                         one.erratic ? " (undecided: its processes disagree)" : ""));
    if (!one.unlike.empty()) {
      notes.try_emplace(name, fmt::format(" Unlike a usual one, it has {}.", one.unlike));
    }
  }
  for (const auto& one : group.odd_sms) {
    oddities["SMs of " + gpu_label(one.gpu->environment)].push_back(
        fmt::format("SM {} has a gap of {:.0f} cycles ({}: {:.0f})", one.sm.sm, one.sm.value, one.usual_for,
                    one.usual_cycles));
  }
  std::vector<std::string> items;
  items.reserve(oddities.size());
  for (const auto& [name, all] : oddities) {
    items.push_back(fmt::format("{}: {}.{}", name, some_of(all, output), notes[name]));
  }
  if (!items.empty()) document.paragraph("Outliers:");
  document.list(items);
}

std::string fleet_text(const Fleet& fleet, const Output& output) {
  Document document;
  std::size_t gpus = 0;
  for (const auto& group : fleet.groups) {
    gpus += group.gpus.size();
    document.heading(fmt::format("{}: {} on {}", group.model, counted(group.gpus.size(), "GPU"),
                                 counted(group.nodes, "node")));
    if (std::ranges::count(fleet.groups, group.model, &Group::model) > 1) {
      document.paragraph(fmt::format("Set up alike: {}.", group.setup));
    }
    if (group.gpus.size() < fewest_peers) {
      std::vector<std::string> labels;
      labels.reserve(group.gpus.size());
      for (const auto* const gpu : group.gpus) labels.push_back(gpu_label(gpu->environment));
      document.paragraph(fmt::format("Too few to tell an odd one out, which takes {}: {}.", fewest_peers,
                                     some_of(labels, output)));
    } else {
      add_norms(document, group, output);
    }
    add_outliers(document, group, output);
  }
  std::vector<std::string> items;
  items.reserve(fleet.incomplete.size());
  for (const auto& [gpu, what] : fleet.incomplete) {
    items.push_back(fmt::format("Incomplete: {}, of {}: {}.", gpu_label(gpu->environment), gpu->file, what));
  }
  if (fleet.superseded > 0) {
    items.push_back(
        fmt::format("Left out: {} of GPUs that have a later one.", counted(fleet.superseded, "run")));
  }
  document.list(items);
  document.heading(fmt::format("Verdict: {} ({})", outcome(fleet), counted(gpus, "GPU")));
  return document.text(output);
}

}  // namespace

std::string fleet_in(const Output& output, const Fleet& fleet) {
  if (output.format == "json") return fleet_json(fleet);
  return output.format == "csv" ? fleet_csv(fleet) : fleet_text(fleet, output);
}

}  // namespace blocksched
