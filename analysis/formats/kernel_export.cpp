#include "analysis/formats/kernel_export.h"

#include <fmt/format.h>

#include <array>

namespace blocksched {
namespace {

constexpr std::size_t exported_bins = 50;

void add_durations(Record& record, const std::string& name, const Durations& durations) {
  constexpr std::array<std::pair<const char*, double>, 6> levels{
      {{"min", 0}, {"p10", 0.1}, {"median", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}};
  record[name + 's'] = count(durations.cycles);
  record[fmt::format("preempted_{}s", name)] = count(durations.preempted);
  for (const auto& [unit, histogram] : {std::pair{"cycles", &durations.cycles}, {"ns", &durations.ns}}) {
    const bool any = !histogram->cycles.empty();
    record[fmt::format("{}_mean_{}", name, unit)] = any ? Record(mean(*histogram)) : Record();
    for (const auto& [word, level] : levels) {
      record[fmt::format("{}_{}_{}", name, word, unit)] =
          any ? Record(quantile(*histogram, level)) : Record();
    }
  }
}

Record bins_record(const Histogram& histogram) {
  auto bins = Record::array();
  if (histogram.cycles.empty()) return bins;
  for (const auto& [low, high, number] : bins_of(histogram, exported_bins)) {
    bins.push_back({{"low_cycles", low}, {"high_cycles", high}, {"count", number}});
  }
  return bins;
}

Record full_record(const Session& session, const KernelStatistics& kernel) {
  auto record = kernel_record(session, kernel);
  record["block_histogram"] = bins_record(kernel.blocks.cycles);
  record["warp_histogram"] = bins_record(kernel.warps.cycles);
  const auto& series = kernel.occupancy;
  record["occupancy_over_time"] =
      series ? Record{{"launch", series->launch}, {"step_ns", series->step_ns}, {"shares", series->shares}}
             : Record();
  auto& sms = record["by_sm"] = Record::array();
  if (!kernel.use) return record;
  for (const auto& [sm, blocks, busy_ns] : kernel.use->by_sm) {
    sms.push_back({{"sm", sm}, {"blocks", blocks}, {"busy_ns", busy_ns}});
  }
  return record;
}

Record overlap_record(const Session& session, const Overlap& overlap, std::size_t process) {
  const auto& own = overlap.first.process == process ? overlap.first : overlap.second;
  const auto& other = overlap.first.process == process ? overlap.second : overlap.first;
  auto sms = Record::array();
  for (const auto& [sm, ns] : overlap.on_sm_ns) sms.push_back({{"sm", sm}, {"ns", ns}});
  return {{"kernel", session.processes[process]->kernels[own.kernel]},
          {"other_process", session.names[other.process]},
          {"other_kernel", session.processes[other.process]->kernels[other.kernel]},
          {"on_gpu_ns", overlap.on_gpu_ns},
          {"on_sms", sms}};
}

}  // namespace

Record kernel_record(const Session& session, const KernelStatistics& kernel) {
  Record record{{"process", session.names[kernel.id.process]},
                {"kernel", session.processes[kernel.id.process]->kernels[kernel.id.kernel]},
                {"launches", kernel.launches},
                {"replays", kernel.replays},
                {"dropped_blocks", kernel.dropped},
                {"missing_blocks", kernel.missing},
                {"incomplete_blocks", kernel.incomplete}};
  add_durations(record, "block", kernel.blocks);
  add_durations(record, "warp", kernel.warps);
  record["sm_clock_mhz"] = kernel.sm_clock_mhz;
  static const SmUse none;
  const auto& use = kernel.use ? *kernel.use : none;
  const auto add = [&](const std::string& key, auto value) {
    record[key] = kernel.use ? Record(value) : Record();
  };
  record["whole_launches"] = use.launches;
  add("launch_mean_ns", use.mean_ns);
  add("achieved_occupancy", use.achieved_occupancy);
  add("possible_occupancy", use.possible_occupancy);
  add("imbalance", use.imbalance);
  add("tail_ns", use.tail_ns);
  for (const auto& [name, gaps] : {std::pair{"lost", use.lost},
                                   {"beside_traced", use.beside_traced},
                                   {"unexplained", use.unexplained}}) {
    record[fmt::format("{}_gaps", name)] = use.has_gaps ? Record(gaps.count) : Record();
    record[fmt::format("{}_share", name)] = use.has_gaps ? Record(gaps.share) : Record();
  }
  record["lost_median_cycles"] = use.lost.count > 0 ? Record(quantile(use.lost_cycles, 0.5)) : Record();
  return record;
}

void add_process(Record& record, const SessionAnalysis& analysis, std::size_t process) {
  const auto& session = *analysis.session;
  auto kernels = Record::array();
  for (const auto& kernel : analysis.kernels) {
    if (kernel.id.process == process) kernels.push_back(full_record(session, kernel));
  }
  record["kernels"] = std::move(kernels);
  const auto& about = session.processes[process]->process;
  if (!about) return;
  const auto& match = session.matches[process];
  const auto& sharing = analysis.sharing;
  record["process"] = {{"name", session.names[process]},
                       {"mps", about->mps},
                       {"sm_count", about->sm_count},
                       {"launches_on_other_sms", process == 0 ? Record() : Record(match.differing)},
                       {"launches_on_same_sms", process == 0 ? Record() : Record(match.same.size())}};
  record["timeline"] = {{"origin_ns", session.period.empty() ? Record() : Record(session.period.begin)},
                        {"length_ns", session.period.length()},
                        {"error_ns", session.error_ns},
                        {"together_ns", sharing.together_ns},
                        {"switches", sharing.switches},
                        {"turn_ns", sharing.turn_ns}};
  auto overlaps = Record::array();
  for (const auto& overlap : sharing.overlaps) {
    if (overlap.first.process == process || overlap.second.process == process) {
      overlaps.push_back(overlap_record(session, overlap, process));
    }
  }
  record["overlaps"] = std::move(overlaps);
}

}  // namespace blocksched
