// The trace files of one command: their names, and writing to one from several threads.
#pragma once

#include <blocksched/program_records.h>
#include <blocksched/trace_output.h>

#include <mutex>
#include <set>
#include <span>

#include "analysis/formats/model_json.h"
#include "bench/harness/ranks.h"

namespace blocksched::recorder {

/// A line on standard error.
void say(const std::string& text);

/// The same in all traces of this command.
std::uint32_t recording_number();

class TracePaths {
 public:
  /// Throws `BadInput` now if this rank's trace could not be written.
  TracePaths(const std::string& out, const std::string& program);

  /// One that no other process of the command has.
  std::string claim(const Rank& rank, pid_t pid);

 private:
  [[nodiscard]] std::string path_of(const Rank& rank, pid_t pid) const;

  std::string pattern_;
  bool by_default_;
  std::mutex mutex_;
  std::set<std::string> claimed_;
};

/// After a failure, such as a full disk, it says so once and writes no more. The program goes on.
class TraceSink {
 public:
  TraceSink(const std::string& path, const Json& header);

  void append(const trace::ChunkHeader& chunk, std::span<const char> records);
  void append(std::span<const trace::SampleRecord> samples);
  void note(const Json& object);
  /// Says it, and keeps it for the analysis.
  void problem(const std::string& text);
  /// Describes a series, and returns its number.
  std::uint64_t add_series(const Json& description);
  /// Frees its descriptors.
  void close();
  /// After `close`. False if any of the trace was lost.
  bool end(const Json& last_note) const;

 private:
  template <class Write>
  void write(Write action);

  std::string path_;
  bool whole_ = false;
  std::recursive_mutex mutex_;
  std::optional<trace::TraceOutput> output_;
  std::uint64_t series_ = 0;
};

}  // namespace blocksched::recorder
