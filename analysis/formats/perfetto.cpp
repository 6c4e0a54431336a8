#include "analysis/formats/perfetto.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/estimators/program_summary.h"
#include "analysis/estimators/traced_in_program.h"
#include "analysis/formats/perfetto_writer.h"
#include "analysis/formats/program_text.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

using perfetto::Details;
using perfetto::Key;
using perfetto::Lanes;
using perfetto::Writer;

struct Slice {
  std::uint64_t begin;
  const BlockRecord* record;
  const Launch* launch;
  std::uint32_t process;
  std::uint32_t name;
};

/// By SM, and by whether they are warps.
using Slices = std::map<std::pair<Place, bool>, std::vector<Slice>>;

void add_slices(Writer& writer, Lanes lanes, std::vector<Slice>& slices, const Session& session, bool warps) {
  std::ranges::sort(slices, {}, &Slice::begin);
  for (const auto& [begin, record, launch, process, name] : slices) {
    const Period period{begin, begin + launch->ns_of(*record)};
    Details details;
    details.add(Key::launch,
                static_cast<std::uint64_t>(launch - session.processes[process]->launches.data()));
    details.add(Key::block, record->block);
    if (warps) details.add(Key::warp, record->warp);
    details.add(Key::cycles, record->exit - record->entry);
    if (record->flags != 0) details.add(Key::flags, flag_words(record->flags));
    writer.add_slice(lanes.track_for(period), name, period, std::move(details));
  }
}

/// `offset` gives what is added to a launch's times since the session's start.
void add_process(const Session& session, std::uint32_t process, const RecordChoice& choice, Writer& writer,
                 const std::function<std::uint64_t(const Launch&)>& offset, Slices& slices) {
  const auto& recording = *session.processes[process];
  const auto chosen = choice.among(recording);
  std::vector<std::uint32_t> names(chosen.size());
  for (std::size_t kernel = 0; kernel < names.size(); ++kernel) {
    names[kernel] = writer.add_name(session.name_of(KernelId{process, kernel}));
  }
  for (const auto& launch : recording.launches) {
    if (!chosen[launch.kernel]) continue;
    const Starts starts(session, launch);
    const auto shift = offset(launch);
    for (const bool warps : {false, true}) {
      if (!(warps ? choice.warps : choice.blocks)) continue;
      for (const auto& one : warps ? launch.warps : launch.blocks) {
        slices[{session.place_of(process, launch, one.sm), warps}].push_back(
            {starts.of(one) + shift, &one, &launch, process, names[launch.kernel]});
      }
    }
  }
}

void add_session(Writer& writer, const Session& session, const RecordChoice& choice,
                 std::span<const Program> programs, std::uint64_t origin) {
  const Alignment alignment(session, programs);
  const auto* clock = programs.empty() || !alignment.empty() ? "" : " (from its own first block)";
  if (!session.timed()) clock = " (each SM from its own first block)";
  const auto& first = *session.processes.front();
  const auto gpu = writer.add_track(fmt::format("{}: {}{}", first.gpu.value_or("GPU"), first.file, clock));
  const auto offset = [&](const Launch& launch) {
    return alignment.empty() ? 0 : session.period.begin + alignment.shift_of(launch) - origin;
  };
  Slices slices;
  for (std::uint32_t process = 0; process < session.processes.size(); ++process) {
    add_process(session, process, choice, writer, offset, slices);
  }
  std::uint64_t rank = 0;
  for (auto& [key, own] : slices) {
    add_slices(writer, {writer, session.name_of(key.first) + (key.second ? " warps" : ""), gpu, ++rank}, own,
               session, key.second);
  }
}

class ProgramTracks {
 public:
  ProgramTracks(Writer& writer, const Program& program, std::uint64_t origin)
      : writer_(&writer),
        program_(&program),
        origin_(origin),
        group_(writer.add_track(fmt::format("{}, {}", program.name, process_name(program)))),
        launching_(program.calls.size()) {
    for (const auto& name : program.names) names_.push_back(writer.add_name(name));
    for (const auto& [thread, name] : program.threads) ranks_[thread] = 2 * ranks_.size();
    for (const auto call : program.callers) {
      if (call != nothing) launching_[call] = true;
    }
  }

  void add_ranges() {
    std::map<std::uint32_t, Lanes> lanes;
    std::vector<std::uint64_t> tracks;
    for (const auto& range : program_->ranges) {
      const auto period = moved(range.period);
      auto& own = lanes
                      .try_emplace(range.thread, *writer_, program_->threads.at(range.thread) + " NVTX",
                                   group_, ranks_[range.thread])
                      .first->second;
      tracks.push_back(range.parent == nothing ? own.track_for(period) : tracks[range.parent]);
      writer_->add_slice(tracks.back(), names_[range.name], period);
    }
  }

  void add_calls() {
    const auto& calls = program_->calls;
    std::uint64_t track = 0;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const auto& call = calls[i];
      if (i == 0 || call.thread != calls[i - 1].thread) {
        track = writer_->add_track(program_->threads.at(call.thread) + " CUDA calls", group_,
                                   ranks_[call.thread] + 1);
      }
      Details details;
      if (call.result != 0) details.add(Key::status, call.result);
      if (launching_[i]) details.link(flow_of(i));
      writer_->add_slice(track, names_[call.name], moved(call), std::move(details));
    }
  }

  void add_work() {
    std::map<std::pair<std::uint16_t, std::uint32_t>, Lanes> streams;
    for (std::size_t i = 0; i < program_->work.size(); ++i) {
      const auto& work = program_->work[i];
      if (!is_timed(work)) continue;
      auto lanes = streams.find({work.device, work.stream});
      if (lanes == streams.end()) {
        const auto name = fmt::format("{} stream {}", program_->gpu_label(work.device), work.stream);
        lanes = streams
                    .try_emplace({work.device, work.stream}, *writer_, name, group_,
                                 2 * ranks_.size() + streams.size())
                    .first;
      }
      Details details;
      details.add(work.kind == WorkKind::kernel ? Key::blocks : Key::bytes, work.amount);
      if (work.kind == WorkKind::kernel) details.add(Key::block_size, work.block_size);
      if (work.graph != 0) details.add(Key::graph, work.graph);
      if (const auto call = program_->callers[i]; call != nothing && launching_[call]) {
        details.link(flow_of(call));
        launching_[call] = false;  // A graph has one arrow, to its first node.
      }
      writer_->add_slice(lanes->second.track_for(moved(work)), names_[work.name], moved(work),
                         std::move(details));
    }
  }

  /// A counter's track cannot have a hole, so one more track shows when each GPU's were sampled.
  void add_series() {
    std::uint64_t rank = INT32_MAX - 2 * program_->series.size();
    std::set<std::uint32_t> devices;
    for (const auto& series : program_->series) {
      const auto periods = sampled_periods(series);
      if (series.counter && devices.insert(series.device).second) {
        const auto track =
            writer_->add_track(program_->gpu_label(series.device) + " counters", group_, ++rank);
        const auto name = writer_->add_name("sampled");
        for (const auto& period : periods) writer_->add_slice(track, name, moved(period));
      }
      const auto track = writer_->add_track(label_of(*program_, series), group_, ++rank, true);
      for (const auto& sample : series.samples) {
        writer_->add_value(track, sample.begin - origin_, sample.value);
      }
      for (const auto& period : periods) writer_->add_value(track, period.end - origin_, 0);
    }
  }

 private:
  template <class Record>
  [[nodiscard]] Period moved(const Record& record) const {
    return {record.begin - origin_, record.end - origin_};
  }

  [[nodiscard]] std::uint64_t flow_of(std::size_t call) const { return group_ << 32U | call; }

  Writer* writer_;
  const Program* program_;
  std::uint64_t origin_;
  std::uint64_t group_;
  std::vector<bool> launching_;
  std::vector<std::uint32_t> names_;
  std::map<std::uint32_t, std::uint64_t> ranks_;
};

}  // namespace

void write_perfetto(std::span<const Session> sessions, const RecordChoice& choice,
                    std::span<const Program> programs, const ProgramRecords& records, std::ostream& out) {
  for (const auto& session : sessions) {
    if (const auto* const first = session.processes.front(); !first->sm_clock_mhz) {
      throw BadInput(first->file + " gives no SM clock, which a timeline needs");
    }
  }
  Writer writer(out);
  const auto origin = origin_of(programs);
  for (const auto& program : programs) {
    ProgramTracks tracks(writer, program, origin);
    if (records.has("ranges")) tracks.add_ranges();
    if (records.has("calls")) tracks.add_calls();
    if (records.has("work")) tracks.add_work();
    if (records.has("samples")) tracks.add_series();
  }
  for (const auto& session : sessions) add_session(writer, session, choice, programs, origin);
}

}  // namespace blocksched
