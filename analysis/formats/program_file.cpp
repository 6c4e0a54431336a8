#include "analysis/formats/program_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cstring>

#include "analysis/estimators/program_order.h"
#include "analysis/formats/json_numbers.h"
#include "analysis/formats/trace_cursor.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

using trace::Chunk;

class ProgramReader {
 public:
  ProgramReader(TraceCursor& cursor, const std::string& file) : cursor_(&cursor), program_{file} {}

  Program read() {
    const auto& header = cursor_->header();
    program_.name = header.at("program");
    program_.host = header.at("host");
    program_.pid = field<std::int64_t>(header, "pid");
    program_.rank = field<int>(header, "rank");
    program_.ranks = field<int>(header, "ranks");
    program_.recording = field_or(header, "recording", 0U);
    const auto start = field<std::uint64_t>(header, "start_ns");
    cover(start, start);
    program_.cut_off =
        !cursor_->each_chunk([this](const trace::ChunkHeader& chunk) { return read_chunk(chunk); });
    if ((program_.status.flags & trace::StatusRecord::not_started) != 0) {
      program_.problems.push_back("CUPTI answered " + program_.names[program_.status.error]);
    }
    put_in_order(program_, events_);
    return std::move(program_);
  }

 private:
  bool read_chunk(const trace::ChunkHeader& chunk) {
    switch (chunk.type) {
      case Chunk::name:
      case Chunk::note:
        return read_text(chunk);
      case Chunk::calls:
        return read_records<CallRecord>(chunk);
      case Chunk::work:
        return read_records<WorkRecord>(chunk);
      case Chunk::ranges:
        return read_records<trace::RangeRecord>(chunk);
      case Chunk::samples:
        return read_records<SampleRecord>(chunk);
      case Chunk::device:
        return read_records<trace::DeviceRecord>(chunk);
      case Chunk::status:
        return read_records<trace::StatusRecord>(chunk);
      default:
        unexpected(chunk);
    }
  }

  bool read_text(const trace::ChunkHeader& chunk) {
    if (chunk.record_bytes != 1 || chunk.records % 8 != 0) unexpected(chunk);
    if (chunk.type == Chunk::note && chunk.records > max_json_bytes) {
      damaged("a note is larger than the limit of 1 MiB");
    }
    auto text = cursor_->take_text(chunk.records);
    if (!text) return false;
    if (chunk.type == Chunk::name) {
      program_.names.push_back(std::move(*text));
    } else {
      add_note(Json::parse(*text));
    }
    return true;
  }

  template <class Record>
  bool read_records(const trace::ChunkHeader& chunk) {
    if (chunk.record_bytes != sizeof(Record)) unexpected(chunk);
    const auto records = cursor_->take_some<Record>(chunk.records);
    for (const auto& record : records) add(record);
    return records.size() == chunk.records;
  }

  void cover(std::uint64_t begin, std::uint64_t end) {
    if (begin == 0 || end < begin || end > latest_ns) damaged("a record has impossible times");
    program_.life.cover({begin, end});
  }

  void check_name(std::uint32_t name) const {
    if (name >= program_.names.size()) damaged("a record has a name that the file lacks");
  }

  void add(const CallRecord& call) {
    check_name(call.name);
    cover(call.begin, call.end);
    program_.calls.push_back(call);
  }

  void add(const WorkRecord& work) {
    check_name(work.name);
    if (work.begin != 0 || work.end != 0) cover(work.begin, work.end);
    if (work.kind > WorkKind::set || (work.kind == WorkKind::kernel && work.block_size == 0)) {
      damaged("a record is no kernel, copy or fill");
    }
    program_.gpus.try_emplace(work.device);
    program_.work.push_back(work);
  }

  void add(const trace::RangeRecord& event) {
    using enum trace::RangeEvent;
    if (event.event > name_thread) damaged("a record is no NVTX call");
    if (event.event != pop && event.event != end) check_name(event.name);
    cover(event.time, event.time);
    events_.push_back(event);
  }

  void add(const SampleRecord& sample) {
    if (sample.series >= program_.series.size() || !is_measurement(sample.value) || sample.begin == 0 ||
        sample.end < sample.begin || sample.end > latest_ns) {
      damaged("a record is no sample");
    }
    program_.series[sample.series].samples.push_back(sample);
  }

  void add(const trace::DeviceRecord& device) {
    program_.gpus[device.device] = {
        {device.name.data(), strnlen(device.name.data(), device.name.size())},
        static_cast<int>(device.sm_count),
        fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<std::uint8_t, 16>>(device.uuid), ""))};
  }

  void add(const trace::StatusRecord& status) {
    if ((status.flags & trace::StatusRecord::not_started) != 0) check_name(status.error);
    cover(status.time, status.time);
    program_.status = status;
  }

  void add_note(const Json& note) {
    if (const auto series = note.find("series"); series != note.end()) {
      program_.series.push_back({series->at("name"), series->value("unit", ""), series->value("meaning", ""),
                                 field<std::uint32_t>(*series, "device"), series->value("counter", false)});
    }
    if (const auto cost = note.find("cost"); cost != note.end()) {
      const auto time = [&cost](const char* key) {
        const double ns = cost->at(key);
        if (ns < 0 || ns > 1e9) damaged("its cost of recording is no time");
        return ns;
      };
      program_.cost = {time("launch_ns"), time("node_ns"), time("call_ns"), time("empty_kernel_ns"),
                       time("recorded_launch_ns")};
    }
    if (note.contains("problem")) program_.problems.push_back(note.at("problem"));
    if (note.contains("overflow")) ++program_.overflows;
    program_.exited = note.value("exited", program_.exited);
    program_.exit_status = field_or(note, "exit_status", program_.exit_status);
    program_.signal = field_or(note, "signal", program_.signal);
  }

  TraceCursor* cursor_;
  Program program_;
  std::vector<trace::RangeRecord> events_;
};

}  // namespace

std::optional<Program> parse_program(const Bytes& bytes, const std::string& file) {
  if (!is_trace_file(bytes.text())) return std::nullopt;
  try {
    TraceCursor cursor(bytes);
    if (!cursor.header().contains("program")) return std::nullopt;
    try {
      return ProgramReader(cursor, file).read();
    } catch (const Json::exception&) {
      damaged("its header or a note is not the JSON that it should be");
    } catch (const OddNumber& error) {
      damaged(error.what());
    }
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace blocksched
