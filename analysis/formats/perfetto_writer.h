// Tracks, slices and counters in Perfetto's own format.
#pragma once

#include <fmt/format.h>

#include <array>
#include <bit>
#include <functional>
#include <ostream>
#include <queue>
#include <string>

#include "analysis/model/recording.h"

namespace blocksched::perfetto {

/// A protocol buffer, which for these few fields is less code than its library would need.
class Message {
 public:
  Message& number(unsigned field, std::uint64_t value) {
    varint(field << 3U);
    varint(value);
    return *this;
  }

  Message& fixed(unsigned field, std::uint64_t value) {
    varint(field << 3U | 1U);
    bytes_.append(std::bit_cast<std::array<char, sizeof value>>(value));
    return *this;
  }

  Message& text(unsigned field, std::string_view value) {
    varint(field << 3U | 2U);
    varint(value.size());
    bytes_.append(value);
    return *this;
  }

  Message& nested(unsigned field, const Message& inner) { return text(field, inner.view()); }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_.push_back(static_cast<char>(value | 0x80U));
    bytes_.push_back(static_cast<char>(value));
  }

  fmt::basic_memory_buffer<char, 128> bytes_;
};

enum class Key : unsigned {
  launch = 1,
  block,
  warp,
  cycles,
  flags,
  blocks,
  block_size,
  bytes,
  graph,
  status
};

/// What a slice says beyond its name.
class Details {
 public:
  Details& add(Key key, std::uint64_t value);
  Details& add(Key key, std::string_view value);
  /// An arrow leads from each slice to the next that has the same number.
  Details& link(std::uint64_t flow);

 private:
  friend class Writer;
  Message event_;
};

class Writer {
 public:
  explicit Writer(std::ostream& out);

  std::uint32_t add_name(const std::string& name);
  /// With no parent, it is a group that shows its tracks in the order of their ranks.
  std::uint64_t add_track(const std::string& name, std::uint64_t parent = 0, std::uint64_t rank = 0,
                          bool counter = false);
  /// Slices on one track must nest.
  void add_slice(std::uint64_t track, std::uint32_t name, const Period& period, Details details = {});
  void add_value(std::uint64_t track, std::uint64_t time, double value);

 private:
  void send(Message& content);

  std::ostream* out_;
  std::uint32_t names_ = 0;
  std::uint64_t tracks_ = 0;
};

/// As many tracks as overlapping slices need. Perfetto shows those of one name as one.
class Lanes {
 public:
  Lanes(Writer& writer, std::string name, std::uint64_t parent, std::uint64_t rank)
      : writer_(&writer), name_(std::move(name)), parent_(parent), rank_(rank) {}

  /// In the order of the periods' starts.
  std::uint64_t track_for(const Period& period);

 private:
  using Lane = std::pair<std::uint64_t, std::uint64_t>;  // When it is free, and its track.

  Writer* writer_;
  std::string name_;
  std::uint64_t parent_;
  std::uint64_t rank_;
  std::priority_queue<Lane, std::vector<Lane>, std::greater<>> lanes_;
};

}  // namespace blocksched::perfetto
