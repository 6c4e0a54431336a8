// Turns the stamps of a launch into the records of a trace. Needs C++17 and no CUDA.
#pragma once

#include <cmath>
#include <cstring>

#include <optional>
#include <utility>
#include <vector>

#include "sm_clocks.h"
#include "stamps.h"
#include "trace_format.h"

namespace blocksched::trace {

/// As the tracer found them when it started.
struct Clocks {
  std::uint64_t now_ns = 0;
  std::uint64_t tick_ns = 0;
  double cycles_per_ns = 0;
};

class Decoder {
 public:
  /// `slots` holds `extent.slots_for(room)` of them.
  Decoder(const Extent& extent, const Slot* slots, std::uint64_t room, const Clocks& clocks)
      : extent_(extent), slots_(slots), room_(room), clocks_(clocks) {}

  /// Completes the launch's record and writes it, with its blocks and, if asked, their warps.
  LaunchRecord write(LaunchRecord launch, bool with_warps, Writer& writer) {
    std::vector<BlockRecord> blocks;
    std::size_t warp_count = 0;
    if (has_wrong_shape()) launch.flags |= LaunchRecord::wrong_shape;
    for (std::uint64_t block = 0; block < room_ && (launch.flags & LaunchRecord::wrong_shape) == 0; ++block) {
      if (!read(block)) continue;
      blocks.push_back(whole_block());
      warp_count += warps_.size();
    }
    if (renumbered_) launch.flags |= LaunchRecord::renumbered;
    for (const auto& [first, last, settled] : spans_) {
      if (renumbered_ || last.ns <= first.ns || last.cycles <= first.cycles) continue;
      launch.clock_cycles += last.cycles - first.cycles;
      launch.clock_ns += last.ns - first.ns;
      ++launch.clock_sms;
    }
    launch.dropped = launch.blocks - room_;
    launch.missing = room_ - blocks.size();
    writer.append(Chunk::launch, &launch, 1);
    if (clock_moved(launch, blocks)) write_clocks(launch, blocks, writer);
    writer.append(Chunk::blocks, blocks.data(), blocks.size());
    if (with_warps) {
      writer.begin<BlockRecord>(Chunk::warps, warp_count);
      for (const auto& block : blocks) {
        read(block.block);
        writer.put(warps_.data(), warps_.size());
      }
    }
    return launch;
  }

 private:
  struct Span {
    Moment first{UINT64_MAX, 0};
    Moment last{0, 0};
    bool settled = false;
  };

  // No SM clock lies outside these, in cycles a ns. Stamps that do are from the counters of two SMs.
  static constexpr double fastest = 4;
  static constexpr double slowest = 0.1;

  static bool is_written(const Slot& slot) { return slot.entry != 0 || slot.exit != 0; }
  static bool is_long(const Slot& slot) { return slot.entry == slot.exit; }
  static std::uint64_t duration_of(const Slot& slot) {
    return is_long(slot) ? std::uint64_t{slot.exit} << long_shift : std::uint32_t{slot.exit - slot.entry};
  }

  [[nodiscard]] const Slot* slots_of(std::uint64_t block) const {
    return slots_ + block * extent_.stride() + head_slots;
  }

  [[nodiscard]] Head head_of(std::uint64_t block) const {
    Head head{};
    std::memcpy(&head, slots_of(block) - head_slots, sizeof head);
    return head;
  }

  /// More blocks reach the spare one. More warps reach a block's spare slot or the next one's head.
  [[nodiscard]] bool has_wrong_shape() const {
    constexpr std::uint64_t ages = std::uint64_t{1} << 55;
    if (room_ > 0 && room_ == extent_.blocks() && head_of(room_).exit_ns != 0) return true;
    for (std::uint64_t block = 0; block < room_; ++block) {
      const auto ns = head_of(block).exit_ns;
      if (ns != 0 && ns - clocks_.now_ns + ages > 2 * ages) return true;
      if (extent_.warps() % 2 != 0 && is_written(slots_of(block)[extent_.warps()])) return true;
    }
    return false;
  }

  /// The first warp's time on the common timer. Its stamps wrap after 137 s, and the cycles say how often.
  [[nodiscard]] std::uint64_t elapsed_ns(const Head& head, const Slot& first) const {
    constexpr std::uint64_t period = std::uint64_t{1} << (32 + timer_shift);
    const std::uint64_t least = (head.exit_ns - (std::uint64_t{head.entry_ns} << timer_shift)) % period;
    const auto cycles = static_cast<double>(duration_of(first));
    if (runs_backwards(first) || cycles <= fastest * static_cast<double>(least)) return least;
    const double wraps = std::round((cycles / clocks_.cycles_per_ns - static_cast<double>(least)) / period);
    return least + static_cast<std::uint64_t>(std::max(0.0, wraps)) * period;
  }

  [[nodiscard]] bool on_one_counter(const Moment& a, const Moment& b) const {
    const auto& [earlier, later] =
        std::minmax(a, b, [](const Moment& x, const Moment& y) { return x.ns < y.ns; });
    const auto ns = static_cast<double>(later.ns - earlier.ns);
    const auto cycles = static_cast<double>(static_cast<std::int64_t>(later.cycles - earlier.cycles));
    // On a crowded SM, a warp can wait long between its reads of the two clocks.
    const double slack = 1e5 + fastest * static_cast<double>(clocks_.tick_ns);
    return cycles >= slowest * ns - slack && cycles <= fastest * ns + slack;
  }

  static bool runs_backwards(const Slot& slot) { return is_long(slot) && slot.exit >= 1U << 31; }

  /// Fills `warps_` and `stay_`, unless the block wrote nothing.
  bool read(std::uint64_t block) {
    const Slot* const slots = slots_of(block);
    const Head head = head_of(block);
    if (head.exit_ns == 0 || !is_written(slots[0])) return false;
    const auto ns = elapsed_ns(head, slots[0]);
    const bool moved = !on_one_counter({0, 0}, {ns, duration_of(slots[0])});
    const auto lasted = moved ? static_cast<std::uint64_t>(static_cast<double>(ns) * clocks_.cycles_per_ns)
                              : duration_of(slots[0]);
    // The head holds 52 bits of the counter. One bit above them keeps an entry positive where those have
    // wrapped.
    const std::uint64_t exit =
        (std::uint64_t{(head.sm_and_counter >> sm_bits) | 1U << (32 - sm_bits)} << 32) | slots[0].exit;
    const BlockRecord first{exit - lasted,
                            exit,
                            static_cast<std::uint32_t>(block),
                            static_cast<std::uint16_t>(head.sm_and_counter % (1U << sm_bits)),
                            0,
                            0,
                            head.exit_ns - ns};
    if (!moved) note_span(first, head.exit_ns, is_long(slots[0]));
    stay_.reset();
    if (!moved && !is_long(slots[0])) {
      stay_.emplace(Moment{first.start_ns, first.entry}, Moment{head.exit_ns, first.exit});
    }

    warps_.clear();
    for (std::uint32_t index = 0; index < extent_.warps(); ++index) {
      const Slot& slot = slots[index];
      if (!is_written(slot)) continue;
      auto& warp = warps_.emplace_back(first);
      warp.warp = static_cast<std::uint8_t>(index);
      if (moved || runs_backwards(slot)) {
        warp.flags = BlockRecord::preempted;
        continue;
      }
      if (is_long(slot) || is_long(slots[0])) {
        warp.flags = BlockRecord::coarse;
      } else {
        const auto later = static_cast<std::int32_t>(slot.entry - slots[0].entry);
        warp.entry += static_cast<std::uint64_t>(std::int64_t{later});
        warp.start_ns += static_cast<std::uint64_t>(std::llround(later / clocks_.cycles_per_ns));
      }
      warp.exit = warp.entry + duration_of(slot);
    }
    return true;
  }

  void note_span(const BlockRecord& warp, std::uint64_t exit_ns, bool coarse) {
    spans_.resize(std::max<std::size_t>(spans_.size(), warp.sm + 1U));
    auto& [first, last, settled] = spans_[warp.sm];
    // A coarse warp's stamps fit no other's, and it is long enough by itself.
    if (coarse) spans_[warp.sm] = {{warp.start_ns, warp.entry}, {exit_ns, warp.exit}, true};
    if (settled) return;
    if (last.ns != 0) renumbered_ |= !on_one_counter(last, {exit_ns, warp.exit});
    if (warp.start_ns < first.ns) first = {warp.start_ns, warp.entry};
    if (exit_ns > last.ns) last = {exit_ns, warp.exit};
  }

  [[nodiscard]] double error_ns() const { return static_cast<double>(clocks_.tick_ns) + read_skew_ns; }

  static double mean_ns_a_cycle(const LaunchRecord& launch) {
    return static_cast<double>(launch.clock_ns) / static_cast<double>(launch.clock_cycles);
  }

  /// Whether the launch's mean clock misses many stamps of a sample. A late read makes it miss only a few.
  bool clock_moved(const LaunchRecord& launch, const std::vector<BlockRecord>& blocks) {
    constexpr std::size_t sample = 1000;
    const double tolerance_ns = error_ns() + read_skew_ns;
    const double span_ns = static_cast<double>(launch.clock_ns) / std::max(1U, launch.clock_sms);
    if (span_ns * clock_precision < error_ns()) return false;
    const auto miss = [clock = mean_ns_a_cycle(launch)](const Moment& from, const Moment& to) {
      const auto cycles = static_cast<double>(static_cast<std::int64_t>(to.cycles - from.cycles));
      return std::abs(static_cast<double>(static_cast<std::int64_t>(to.ns - from.ns)) - cycles * clock);
    };
    std::size_t all = 0;
    std::size_t missed = 0;
    for (std::size_t i = 0; i < blocks.size(); i += 1 + blocks.size() / sample) {
      read(blocks[i].block);
      if (!stay_) continue;
      const auto& [entry, exit] = *stay_;
      ++all;
      // Short blocks show it only together. A step of 1% at half time misses by a quarter of that.
      if (miss(entry, exit) > tolerance_ns ||
          miss(spans_[blocks[i].sm].first, exit) > tolerance_ns + span_ns * clock_precision / 8) {
        ++missed;
      }
    }
    return 16 * missed > all;
  }

  void write_clocks(const LaunchRecord& launch, const std::vector<BlockRecord>& blocks, Writer& writer) {
    SmClocks clocks(spans_.size(), error_ns() / clock_precision / mean_ns_a_cycle(launch));
    for (const auto& block : blocks) {
      if (clocks.wants(block) && read(block.block) && stay_) {
        clocks.add(block.sm, stay_->first, stay_->second);
      }
    }
    const auto own = std::move(clocks).of(blocks, room_);
    writer.append(Chunk::clocks, own.data(), own.size());
  }

  [[nodiscard]] BlockRecord whole_block() const {
    BlockRecord block = warps_.front();
    if (warps_.size() < extent_.warps()) block.flags |= BlockRecord::incomplete;
    for (const auto& warp : warps_) {
      block.entry = std::min(block.entry, warp.entry);
      block.exit = std::max(block.exit, warp.exit);
      block.start_ns = std::min(block.start_ns, warp.start_ns);
      block.flags |= warp.flags;
    }
    return block;
  }

  Extent extent_;
  const Slot* slots_;
  std::uint64_t room_;
  Clocks clocks_;
  bool renumbered_ = false;
  std::vector<BlockRecord> warps_;
  std::optional<std::pair<Moment, Moment>>
      stay_;                 ///< The first warp's entry and exit, where both clocks hold.
  std::vector<Span> spans_;  ///< By SM.
};

}  // namespace blocksched::trace
