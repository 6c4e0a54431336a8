// One process that has reached CUDA, from its first word to its finished trace.
#pragma once

#include <sys/socket.h>

#include <atomic>
#include <map>
#include <thread>

#include "bench/recorder/series.h"

namespace blocksched::recorder {

class Client {
 public:
  /// Takes the socket, and reads it on a thread of its own.
  Client(int connection, pid_t pid, const Options& options, TracePaths& paths);

  /// Takes what has been sent so far, and no more. The rest here is for after it.
  void hang_up();
  /// It has nothing more to say, so hanging up loses nothing.
  [[nodiscard]] bool done() const { return done_; }

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool has_trace() const { return sink_.has_value(); }
  /// The GPU on which recording's cost is to be measured, unless the process did too little for that to
  /// matter.
  [[nodiscard]] std::optional<std::string> busiest_gpu() const;
  /// Ends the trace, and says where it is.
  void finish(const Json& note) const;

 private:
  [[nodiscard]] int socket() const { return socket_ ? socket_->get() : -1; }
  void read();
  bool receive(void* into, std::size_t bytes) const;
  bool read_header();
  void keep(const trace::ChunkHeader& chunk, std::span<const char> records);
  void take(const trace::ChunkHeader& chunk, std::span<const char> records);
  void add_device(const trace::DeviceRecord& record);

  std::optional<Descriptor> socket_;
  pid_t pid_;
  const Options* options_;
  TracePaths* paths_;
  Rank rank_;
  Json header_;
  /// What comes before the first context. Without one there is no trace: mpirun, for one, only counts the
  /// GPUs.
  std::vector<std::pair<trace::ChunkHeader, std::vector<char>>> early_;
  std::size_t early_bytes_ = 0;
  std::string path_;
  std::optional<TraceSink> sink_;
  std::map<std::uint32_t, std::string> uuids_;
  std::map<std::uint32_t, std::uint64_t> work_;  ///< Records, by GPU.
  std::map<std::uint64_t, GpuSeries> series_;
  trace::StatusRecord status_;
  bool exited_ = false;
  std::atomic<bool> done_ = false;
  std::jthread reader_;
};

}  // namespace blocksched::recorder
