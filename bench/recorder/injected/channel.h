// The injected library's way out: names, and chunks for the launcher. Any thread may call it.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "bench/recorder/link.h"

namespace blocksched::recorder {

class Channel {
 public:
  /// False if there is no launcher to reach.
  bool connect();
  /// For the child of a fork, which has to leave its parent's socket alone.
  void abandon() const;

  std::uint32_t name(std::string_view text, bool mangled = false);
  /// False if there is no room, as when a great many come before CUDA starts. There is always room for what
  /// closes a range, if every range that it closes was added.
  bool add(const trace::RangeRecord& range);
  void count_dropped_range() { ++dropped_ranges_; }

  /// Sends the names and ranges that have come since, and then these.
  void send(std::span<const trace::CallRecord> calls, std::span<const trace::WorkRecord> work);
  void send(trace::StatusRecord status);
  /// These two return when the launcher is ready.
  void announce(const trace::DeviceRecord& device);
  void ask(trace::Chunk what, std::uint64_t device);
  void end();

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  template <class Write>
  void transmit(Write write, bool wait = false);

  std::mutex gathering_;  ///< Of the next four.
  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> ids_;
  std::size_t name_bytes_ = 0;
  std::vector<std::string> names_;
  std::vector<trace::RangeRecord> ranges_;
  std::atomic<std::uint32_t> dropped_ranges_ = 0;
  std::atomic<bool> connected_ = false;

  std::mutex sending_;  ///< Of the rest.
  std::ostringstream bytes_;
  std::optional<trace::Writer> writer_;
  int socket_ = -1;
  ino_t inode_ = 0;
};

/// It is never destroyed, since threads may call CUDA and NVTX while the process exits.
Channel& channel();

std::uint32_t thread_id();

}  // namespace blocksched::recorder
