#include "analysis/formats/record_export.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "analysis/estimators/kernel_statistics.h"
#include "analysis/formats/delimited.h"
#include "analysis/formats/row_buffer.h"

namespace blocksched {
namespace {

std::string row_start(const Session& session, std::size_t process, std::size_t kernel) {
  return csv_text(session.names[process]) + ',' + csv_text(session.processes[process]->kernels[kernel]);
}

void write_rows(const Session& session, const Launch& launch, const std::string& start, bool warps,
                std::ostream& out) {
  RowBuffer rows(out);
  auto& text = rows.text;
  const auto cell = [&text](std::uint64_t number, bool known = true) {
    text.push_back(',');
    if (known) fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), number);
  };
  for (const auto& one : warps ? launch.warps : launch.blocks) {
    text.append(start);
    cell(one.block);
    cell(one.warp, warps);
    cell(one.sm);
    cell(one.start_ns - session.period.begin, session.timed());
    cell(one.exit - one.entry);
    cell(launch.ns_of(one), launch.ns_a_cycle > 0);
    text.push_back(',');
    if (one.flags != 0) text.append(flag_words(one.flags));
    cell(one.entry);
    cell(one.exit);
    rows.end_row();
  }
  rows.send();
}

/// Calls `each` with every process and whether each of its kernels is chosen.
void each_process(std::span<const Session> sessions, const RecordChoice& choice,
                  const std::function<void(const Session&, std::size_t, const std::vector<bool>&)>& each) {
  for (const auto& session : sessions) {
    for (std::size_t process = 0; process < session.processes.size(); ++process) {
      each(session, process, choice.among(*session.processes[process]));
    }
  }
}

}  // namespace

std::vector<bool> RecordChoice::among(const Recording& recording) const {
  std::vector<bool> chosen;
  chosen.reserve(recording.kernels.size());
  for (const auto& name : recording.kernels) chosen.push_back(kernel(name));
  return chosen;
}

Starts::Starts(const Session& session, const Launch& launch)
    : launch_(&launch), origin_ns_(session.period.begin) {
  if (session.timed()) return;
  for (const auto& block : launch.blocks) {
    if (block.sm >= first_entries_.size()) first_entries_.resize(block.sm + std::size_t{1}, UINT64_MAX);
    first_entries_[block.sm] = std::min(first_entries_[block.sm], block.entry);
  }
}

std::uint64_t Starts::of(const BlockRecord& record) const {
  if (record.sm < first_entries_.size()) {
    return launch_->ns_of(record.entry - std::min(record.entry, first_entries_[record.sm]));
  }
  return record.start_ns - std::min(record.start_ns, origin_ns_);
}

std::string flag_words(std::uint8_t flags) {
  std::string words;
  for (const auto& [flag, word] : {std::pair{BlockRecord::preempted, "preempted"},
                                   {BlockRecord::incomplete, "incomplete"},
                                   {BlockRecord::coarse, "coarse"}}) {
    if ((flags & flag) != 0) words.append(words.empty() ? "" : " ").append(word);
  }
  return words;
}

void write_records(std::span<const Session> sessions, const RecordChoice& choice, std::ostream& out) {
  out << "process,kernel,launch,block,warp,sm,start_ns,duration_cycles,duration_ns,flags,entry,exit\n";
  each_process(
      sessions, choice, [&](const Session& session, std::size_t process, const std::vector<bool>& chosen) {
        const auto& launches = session.processes[process]->launches;
        for (std::size_t i = 0; i < launches.size() && out; ++i) {
          if (!chosen[launches[i].kernel]) continue;
          const auto start = fmt::format("{},{}", row_start(session, process, launches[i].kernel), i);
          if (choice.blocks) write_rows(session, launches[i], start, false, out);
          if (choice.warps) write_rows(session, launches[i], start, true, out);
        }
      });
}

void write_bins(std::span<const Session> sessions, const RecordChoice& choice, std::size_t bins,
                std::ostream& out) {
  out << "process,kernel,records,low_cycles,high_cycles,count\n";
  each_process(sessions, choice,
               [&](const Session& session, std::size_t process, const std::vector<bool>& chosen) {
                 const auto kernels = by_kernel(*session.processes[process]);
                 const auto write = [&](std::size_t kernel, const std::string& name,
                                        std::span<BlockRecord> Launch::* records) {
                   const auto durations = durations_of(kernels[kernel], records);
                   for (const auto& [what, histogram] :
                        {std::pair{name, &durations.cycles}, {"preempted " + name, &durations.preempted}}) {
                     for (const auto& [low, high, count] :
                          histogram->cycles.empty() ? std::vector<Bin>{} : bins_of(*histogram, bins)) {
                       out << fmt::format("{},{},{},{},{}\n", row_start(session, process, kernel), what, low,
                                          high, count);
                     }
                   }
                 };
                 for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
                   if (chosen[kernel] && choice.blocks) write(kernel, "blocks", &Launch::blocks);
                   if (chosen[kernel] && choice.warps) write(kernel, "warps", &Launch::warps);
                 }
               });
}

}  // namespace blocksched
