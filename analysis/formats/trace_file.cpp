#include "analysis/formats/trace_file.h"

#include <blocksched/stamps.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/estimators/launch_clock.h"
#include "analysis/formats/block_table.h"
#include "analysis/formats/json_numbers.h"
#include "analysis/formats/trace_cursor.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

using trace::Chunk;

TracedProcess process_in(const Json& json) {
  TracedProcess process{json.at("uuid"),
                        field<std::int64_t>(json, "pid"),
                        field<int>(json, "sm_count"),
                        field<int>(json, "warps_per_sm"),
                        json.at("mps").get<std::optional<bool>>(),
                        field<std::uint64_t>(json, "timer_tick_ns"),
                        field_or(json, "token", std::uint64_t{0}),
                        json.value("sms_limited", false)};
  if (process.sm_count < 1 || process.warps_per_sm < 1 || process.timer_tick_ns > 1'000'000'000) {
    damaged("its header describes no GPU");
  }
  return process;
}

class RecordingReader {
 public:
  RecordingReader(const Bytes& bytes, const std::string& file)
      : cursor_(bytes), result_{.file = file, .storage = bytes.owner} {}

  Recording read() {
    read_header();
    result_.cut_off =
        !cursor_.each_chunk([this](const trace::ChunkHeader& chunk) { return read_chunk(chunk); });
    if (!result_.cut_off) check_last_launch();
    if (result_.cut_off && result_.blocks() == 0) {
      throw BadInput("the trace is cut off before its first block");
    }
    return std::move(result_);
  }

 private:
  void read_header() {
    try {
      const auto& json = cursor_.header();
      result_.benchmark = json.value("benchmark", result_.benchmark);
      result_.gpu = json.value("gpu", result_.gpu);
      result_.sm_clock_mhz = json.value("sm_clock_mhz", result_.sm_clock_mhz);
      if (json.contains("timer_tick_ns")) result_.process = process_in(json);
    } catch (const Json::exception&) {
      damaged_header();
    } catch (const OddNumber& error) {
      damaged(error.what());
    }
    if (const auto mhz = result_.sm_clock_mhz.value_or(result_.process ? 0 : 1); mhz < 1 || mhz > 1e5) {
      damaged("its clock is no SM's");
    }
  }

  /// False if the file ends within it.
  bool read_chunk(const trace::ChunkHeader& chunk) {
    const auto is = [&chunk](Chunk type, std::size_t bytes) {
      return chunk.type == type && chunk.record_bytes == bytes;
    };
    auto& launches = result_.launches;
    if (is(Chunk::name, 1) && chunk.records % 8 == 0) return read_name(chunk.records);
    if (is(Chunk::launch, sizeof(LaunchRecord)) && chunk.records == 1 && kernel_) {
      return read_launch(*kernel_);
    }
    if (is(Chunk::blocks, sizeof(BlockRecord)) && !launches.empty() && launches.back().blocks.empty()) {
      return read_records(chunk.records, launches.back().blocks);
    }
    if (is(Chunk::warps, sizeof(BlockRecord)) && !launches.empty() && launches.back().warps.empty()) {
      return read_records(chunk.records, launches.back().warps);
    }
    if (is(Chunk::clocks, sizeof(double)) && !launches.empty() && launches.back().clocks.empty()) {
      return read_clocks(chunk.records, launches.back());
    }
    unexpected(chunk);
  }

  bool read_clocks(std::uint64_t count, Launch& launch) {
    launch.clocks = cursor_.take_some<double>(count);
    if (!std::ranges::all_of(launch.clocks, [](double one) { return one == 0 || trace::is_sm_clock(one); })) {
      damaged(fmt::format("launch {} has a clock that is no SM's", result_.launches.size() - 1));
    }
    return launch.clocks.size() == count;
  }

  bool read_name(std::uint64_t bytes) {
    const auto name = cursor_.take_text(bytes);
    if (!name) return false;
    const auto [known, fresh] = kernels_.try_emplace(*name, kernels_.size());
    if (fresh) result_.kernels.push_back(*name);
    kernel_ = known->second;
    return true;
  }

  bool read_launch(std::size_t kernel) {
    check_last_launch();
    const auto record = cursor_.take<LaunchRecord>();
    if (!record) return false;
    result_.launches.push_back({*record, kernel});
    // Only a launch that was dropped whole stands for several.
    if (record->launches == 0 || record->dropped > record->blocks ||
        record->missing > record->blocks - record->dropped ||
        (record->launches > 1 && record->dropped != record->blocks) ||
        std::max<std::uint64_t>(record->blocks, 1) > (UINT64_MAX - launched_) / record->launches) {
      unaccounted();
    }
    launched_ += std::max<std::uint64_t>(record->blocks, 1) * record->launches;
    return true;
  }

  bool read_records(std::uint64_t count, std::span<BlockRecord>& into) {
    into = cursor_.take_some<BlockRecord>(count);
    const auto last_sm = result_.process ? (1U << trace::sm_bits) - 1 : max_sm_id;
    for (const auto& one : into) {
      if (one.exit < one.entry || one.exit - one.entry > longest_time || one.start_ns > latest_ns ||
          one.sm > last_sm) {
        damaged(fmt::format("record {} of launch {} is no block or warp", &one - into.data(),
                            result_.launches.size() - 1));
      }
    }
    return into.size() == count;
  }

  [[noreturn]] void unaccounted() const {
    damaged(fmt::format("launch {} does not account for its blocks", result_.launches.size() - 1));
  }

  void check_last_launch() const {
    if (result_.launches.empty()) return;
    const auto& launch = result_.launches.back();
    if (launch.blocks.size() + launch.record.dropped + launch.record.missing != launch.record.blocks) {
      unaccounted();
    }
  }

  TraceCursor cursor_;
  Recording result_;
  std::map<std::string, std::size_t> kernels_;
  std::optional<std::size_t> kernel_;
  std::uint64_t launched_ = 0;  ///< Blocks, so that no count of them overflows.
};

Recording recording_of(Trace table, const std::string& file) {
  const auto owner = std::make_shared<std::vector<BlockRecord>>(std::move(table.blocks));
  return {.file = file,
          .kernels = {"kernel"},
          .launches = {{{owner->size()}, 0, *owner}},
          .missing_blocks = table.missing_blocks,
          .storage = owner};
}

}  // namespace

bool is_trace_file(std::string_view bytes) { return bytes.starts_with(trace::magic); }

void write_trace(const Trace& trace, std::ostream& out) {
  trace::Writer writer(
      out, json_text(Json{
               {"benchmark", trace.benchmark}, {"gpu", trace.gpu}, {"sm_clock_mhz", trace.sm_clock_mhz}}));
  const auto launch = trace.launch.value_or(LaunchRecord{trace.blocks.size()});
  writer.name(trace.benchmark.value_or("kernel"));
  writer.append(Chunk::launch, &launch, 1);
  writer.append(Chunk::blocks, trace.blocks.data(), trace.blocks.size());
  writer.end();
}

Recording parse_trace(const Bytes& bytes, const std::string& file) {
  try {
    auto recording = is_trace_file(bytes.text()) ? RecordingReader(bytes, file).read()
                                                 : recording_of(parse_block_table(bytes.text()), file);
    set_clocks(recording);
    return recording;
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace blocksched
