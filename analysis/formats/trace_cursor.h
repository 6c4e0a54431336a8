// The walk through a trace file's header and chunks, for blocks and for programs alike.
#pragma once

#include <functional>
#include <optional>

#include "analysis/formats/files.h"
#include "analysis/formats/model_json.h"
#include "analysis/model/trace.h"

namespace blocksched {

// Sums of times stay far from overflow below these: 26 days of cycles, and the year 2116.
inline constexpr std::uint64_t longest_time = std::uint64_t{1} << 52;
inline constexpr std::uint64_t latest_ns = std::uint64_t{1} << 62;

/// Of a header or a note.
inline constexpr std::size_t max_json_bytes = 1 << 20;

/// These throw `BadInput`.
[[noreturn]] void damaged(const std::string& how);
[[noreturn]] void damaged_header();
[[noreturn]] void unexpected(const trace::ChunkHeader& chunk);

class TraceCursor {
 public:
  /// Of bytes that begin with the magic word.
  explicit TraceCursor(const Bytes& bytes);

  [[nodiscard]] const Json& header() const { return header_; }

  /// `read` takes the chunk's records, and returns false if the file ends within them. So does this, if the
  /// file has no end.
  bool each_chunk(const std::function<bool(const trace::ChunkHeader&)>& read);

  /// So many, or as many as are whole. They stay in the file's bytes.
  template <class Record>
  std::span<Record> take_some(std::uint64_t count) {
    const std::span records(reinterpret_cast<Record*>(rest_.data()),
                            std::min<std::uint64_t>(count, rest_.size() / sizeof(Record)));
    rest_ = rest_.subspan(records.size_bytes());
    return records;
  }

  template <class Record>
  std::optional<Record> take() {
    const auto one = take_some<Record>(1);
    return one.empty() ? std::nullopt : std::optional(one.front());
  }

  std::optional<std::string> take_text(std::uint64_t bytes);

 private:
  std::span<char> rest_;
  Json header_;
};

}  // namespace blocksched
