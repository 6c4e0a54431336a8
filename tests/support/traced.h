// Made-up traces of the tracer's kind.
#pragma once

#include <fmt/format.h>

#include <sstream>

#include "analysis/estimators/kernel_statistics.h"
#include "analysis/formats/trace_file.h"

namespace blocksched::test {

/// A process on a GPU of four SMs at 1,000 MHz, so that a cycle is a ns. Each SM's counter is far from the
/// others'.
class Traced {
 public:
  explicit Traced(int pid = 1, const char* mps = "false") : pid_(pid), mps_(mps) {}

  /// From now on, starts are cut down to whole ticks.
  Traced& with_tick(std::uint64_t ns) {
    tick_ = ns;
    return *this;
  }

  Traced& launch(const std::string& name, std::uint32_t blocks_per_sm = 1) {
    launches_.push_back({name, {0, 64, 0, blocks_per_sm}, {}});
    return *this;
  }

  /// `counter` is the SM whose cycle counter it reads, if that is not its own.
  Traced& block(int sm, std::uint64_t start, std::uint64_t length, std::optional<int> counter = {}) {
    auto& blocks = launches_.back().blocks;
    const auto entry = start + 50'000'000 * static_cast<std::uint64_t>(counter.value_or(sm));
    blocks.push_back({entry, entry + length, static_cast<std::uint32_t>(blocks.size()),
                      static_cast<std::uint16_t>(sm), 0, 0, (1'000'000'000 + start) / tick_ * tick_});
    ++record().blocks;
    return *this;
  }

  BlockRecord& last_block() { return launches_.back().blocks.back(); }
  LaunchRecord& record() { return launches_.back().record; }

  [[nodiscard]] std::string file() const {
    std::ostringstream out;
    trace::Writer writer(
        out,
        fmt::format(
            R"({{"gpu":"G","uuid":"u","pid":{},"sm_count":4,"warps_per_sm":4,"mps":{},"timer_tick_ns":{},"sm_clock_mhz":1000}})",
            pid_, mps_, std::max(tick_, finest_timer_tick)));
    for (const auto& [name, about, blocks] : launches_) {
      writer.name(name);
      writer.append(trace::Chunk::launch, &about, 1);
      writer.append(trace::Chunk::blocks, blocks.data(), blocks.size());
    }
    writer.end();
    return out.str();
  }

 private:
  struct Made {
    std::string name;
    LaunchRecord record;
    std::vector<BlockRecord> blocks;
  };

  int pid_;
  const char* mps_;
  std::uint64_t tick_ = 1;
  std::vector<Made> launches_;
};

/// The first session of these files.
struct Analyzed {
  explicit Analyzed(const std::vector<std::string>& files) {
    recordings.reserve(files.size());
    for (const auto& file : files) recordings.push_back(parse_trace(bytes_of(file), "f"));
    sessions = sessions_of(recordings);
    analysis = analyze_session(sessions.at(0), [](const std::string&) { return true; });
  }
  Analyzed(const Analyzed&) = delete;
  Analyzed& operator=(const Analyzed&) = delete;
  ~Analyzed() = default;

  [[nodiscard]] const KernelStatistics& kernel(const std::string& name) const {
    for (const auto& one : analysis.kernels) {
      if (recordings[one.id.process].kernels[one.id.kernel] == name) return one;
    }
    throw std::runtime_error("no kernel " + name);
  }

  [[nodiscard]] SmUse use(const std::string& name) const { return kernel(name).use.value_or(SmUse{}); }

  std::vector<Recording> recordings;
  std::vector<Session> sessions;
  SessionAnalysis analysis{};
};

}  // namespace blocksched::test
