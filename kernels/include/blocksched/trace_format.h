// The trace file and its one writer. Needs C++17 and no CUDA. docs/formats.md describes the layout.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

namespace blocksched::trace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are written as they lie in memory");

inline constexpr std::string_view magic = "BLKSCHED";
inline constexpr std::uint32_t version = 1;

/// Follows the magic word, and is followed by `json_bytes` of JSON.
struct FileHeader {
  std::uint32_t version;
  std::uint32_t json_bytes;
};

enum class Chunk : std::uint32_t {
  launch = 1,  ///< One `LaunchRecord`. The blocks and warps that follow are its own.
  blocks = 2,  ///< A `BlockRecord` for each block that has one.
  warps = 3,   ///< The same for each warp.
  name = 4,    ///< The kernel of the launches that follow, as bytes of UTF-8 padded with zeros.
  end = 5,     ///< No record. A file without it is cut off.
  // Those of a recorded program, which program_records.h defines. Its names are numbered in their order.
  calls = 6,
  work = 7,
  ranges = 8,
  samples = 9,
  device = 10,
  status = 11,
  note = 12,  ///< A JSON object, padded with zeros.
  /// Ahead of the blocks of a launch in which the SM clock moved: for each block that had room, a `double` of
  /// the ns that its cycles took, or 0 for the launch's mean.
  clocks = 13,
};

inline bool is_sm_clock(double ns_a_cycle) { return ns_a_cycle >= 0.2 && ns_a_cycle <= 20; }

/// Followed by `records` records of `record_bytes` each, which make a multiple of eight bytes.
struct ChunkHeader {
  Chunk type;
  std::uint32_t record_bytes;
  std::uint64_t records;
};

struct LaunchRecord {
  /// Work behind the probe's exit stamp inflates this launch's gaps.
  static constexpr std::uint32_t loose_probe = 1;
  /// Something else used the GPU, or its clock moved.
  static constexpr std::uint32_t disturbed = 2;
  /// One replay of a graph.
  static constexpr std::uint32_t replayed = 4;
  /// The kernel ran in another shape than the tracer was told, so its records are withheld.
  static constexpr std::uint32_t wrong_shape = 8;
  /// An id stood for two SMs in turn, as it may under MPS, so only durations and starts hold.
  static constexpr std::uint32_t renumbered = 16;

  std::uint64_t blocks = 0;  ///< Launched. Those that are neither dropped nor missing have a record.
  std::uint32_t block_size = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t blocks_per_sm = 0;  ///< From the occupancy API; 0 where it was not asked.
  std::uint32_t flags = 0;
  std::uint64_t dropped = 0;   ///< Blocks for which the buffer had no room.
  std::uint64_t missing = 0;   ///< Blocks that had room and wrote nothing.
  std::uint64_t launches = 1;  ///< More where one record stands for replays that were dropped whole.
  /// From the first stamp to the last on both clocks, summed over `clock_sms` SMs. It gives the SM clock.
  std::uint64_t clock_cycles = 0;
  std::uint64_t clock_ns = 0;
  std::uint32_t clock_sms = 0;
  std::uint32_t stream = 0;  ///< Numbered in the order of first use.
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
};

/// A block from its first warp's entry to its last warp's exit, or one warp.
struct BlockRecord {
  /// It was paused, so its duration is not its own.
  static constexpr std::uint8_t preempted = 1;
  /// A warp of the block wrote nothing.
  static constexpr std::uint8_t incomplete = 2;
  /// It lasted over 2^32 cycles. Its duration is good to 65,536 cycles, and its entry is not known.
  static constexpr std::uint8_t coarse = 4;

  std::uint64_t entry = 0;  ///< On its own SM's cycle counter, as `exit` is.
  std::uint64_t exit = 0;
  std::uint32_t block = 0;  ///< x + grid[0] * (y + grid[1] * z).
  std::uint16_t sm = 0;
  std::uint8_t warp = 0;
  std::uint8_t flags = 0;
  std::uint64_t start_ns = 0;  ///< The entry on the timer that all SMs share; 0 where that was not read.
};

static_assert(sizeof(FileHeader) == 8 && sizeof(ChunkHeader) == 16);
static_assert(sizeof(LaunchRecord) == 96 && sizeof(BlockRecord) == 32);

/// Appends chunks to a stream. Failures show in the stream's state.
class Writer {
 public:
  Writer(std::ostream& out, std::string json) : out_(&out) {
    json.resize((json.size() + 7) / 8 * 8, ' ');  // Keeps every record aligned in a mapped file.
    const FileHeader header{version, static_cast<std::uint32_t>(json.size())};
    put(magic.data(), magic.size());
    put(&header, 1);
    put(json.data(), json.size());
  }

  /// Goes on with a file that has its header.
  explicit Writer(std::ostream& out) : out_(&out) {}

  template <class Record>
  void append(Chunk type, const Record* records, std::size_t count) {
    begin<Record>(type, count);
    put(records, count);
  }

  void text(Chunk type, std::string bytes) {
    bytes.resize((bytes.size() + 8) / 8 * 8);
    append(type, bytes.data(), bytes.size());
  }

  void name(std::string bytes) { text(Chunk::name, std::move(bytes)); }

  void end() { begin<char>(Chunk::end, 0); }

  /// For records that are not all in memory at once. Exactly so many must then be `put`.
  template <class Record>
  void begin(Chunk type, std::size_t count) {
    const ChunkHeader header{type, sizeof(Record), count};
    put(&header, 1);
  }

  template <class T>
  void put(const T* items, std::size_t count) {
    out_->write(reinterpret_cast<const char*>(items), static_cast<std::streamsize>(count * sizeof(T)));
  }

 private:
  std::ostream* out_;
};

}  // namespace blocksched::trace
