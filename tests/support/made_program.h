// Made-up traces of a program.
#pragma once

#include <algorithm>
#include <sstream>

#include "analysis/formats/model_json.h"
#include "analysis/formats/program_file.h"

namespace blocksched::test {

/// Its times count from `origin`.
struct MadeProgram {
  static constexpr std::uint64_t origin = 1'800'000'000'000'000'000;

  Json header{{"program", "made"}, {"host", "node"}, {"pid", 7},
              {"rank", 0},         {"ranks", 1},     {"start_ns", origin}};
  std::string gpu = "NVIDIA H100 80GB HBM3";
  std::vector<std::string> names;
  std::vector<CallRecord> calls;
  std::vector<WorkRecord> work;
  std::vector<trace::RangeRecord> ranges;
  std::vector<SampleRecord> samples;
  std::vector<Json> notes{{{"exited", true}}};
  trace::StatusRecord status{origin};
  std::uint32_t thread = 7;

  std::uint32_t name(const std::string& text) {
    if (std::ranges::count(names, text) == 0) names.push_back(text);
    return static_cast<std::uint32_t>(std::ranges::find(names, text) - names.begin());
  }

  void call(const std::string& text, std::uint64_t begin, std::uint64_t end) {
    calls.push_back(
        {origin + begin, origin + end, name(text), thread, static_cast<std::uint32_t>(calls.size() + 1)});
  }

  /// Of the latest call.
  WorkRecord& kernel(const std::string& text, std::uint64_t begin, std::uint64_t end) {
    return work.emplace_back(
        WorkRecord{origin + begin, origin + end, 1, name(text), calls.back().correlation, 1, 0, 0, 32});
  }

  WorkRecord& launch(const std::string& text, std::uint64_t called, std::uint64_t returned,
                     std::uint64_t begin, std::uint64_t end) {
    call("cudaLaunchKernel", called, returned);
    return kernel(text, begin, end);
  }

  void push(const std::string& text, std::uint64_t time) {
    ranges.push_back({origin + time, 0, name(text), thread});
  }
  void pop(std::uint64_t time) { ranges.push_back({origin + time, 0, 0, thread, trace::RangeEvent::pop}); }

  [[nodiscard]] std::string bytes() const {
    using trace::Chunk;
    std::ostringstream out;
    trace::Writer writer(out, header.dump());
    trace::DeviceRecord device{0, 132};
    gpu.copy(device.name.data(), device.name.size());
    device.device = work.empty() ? 0 : work.front().device;
    writer.append(Chunk::device, &device, 1);
    device.device = 0;
    writer.append(Chunk::device, &device, 1);
    writer.append(Chunk::status, &status, 1);
    for (const auto& text : names) writer.name(text);
    for (const auto& note : notes) writer.text(Chunk::note, note.dump());
    writer.append(Chunk::ranges, ranges.data(), ranges.size());
    writer.append(Chunk::samples, samples.data(), samples.size());
    writer.append(Chunk::calls, calls.data(), calls.size());
    writer.append(Chunk::work, work.data(), work.size());
    writer.end();
    return out.str();
  }

  [[nodiscard]] Program read(const std::string& file = "made.trace") const {
    return parse_program(bytes_of(bytes()), file).value();
  }
};

}  // namespace blocksched::test
