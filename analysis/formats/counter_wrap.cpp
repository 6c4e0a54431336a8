#include "analysis/formats/counter_wrap.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <vector>

#include "analysis/model/error.h"

namespace blocksched {
namespace {

constexpr std::size_t arcs = 256;
constexpr std::uint64_t arc_cycles = counter_period / arcs;
constexpr std::size_t min_idle_arcs = arcs / 16;

struct Circle {
  std::bitset<arcs> busy;
  bool wrapped = false;  ///< A block spans the wrap.
  std::uint64_t origin = 0;
};

void find_origin(Circle& circle, std::size_t sm) {
  std::size_t longest = 0;
  std::size_t idle = 0;
  for (std::size_t arc = 0; arc <= 2 * arcs; ++arc) {
    if (!circle.busy[arc % arcs]) {
      ++idle;
      continue;
    }
    if (idle > longest) {
      longest = idle;
      circle.origin = arc % arcs * arc_cycles;
    }
    idle = 0;
  }
  if (longest >= min_idle_arcs) return;
  if (circle.wrapped) {
    throw BadInput(fmt::format(
        "the 32-bit stamps of SM {} go all the way round, so their order cannot be told; record clock64()",
        sm));
  }
  circle.origin = 0;
}

}  // namespace

void unwrap_counters(std::span<BlockRecord> blocks) {
  if (std::ranges::any_of(
          blocks, [](const auto& block) { return std::max(block.entry, block.exit) >= counter_period; })) {
    const auto back =
        std::ranges::find_if(blocks, [](const auto& block) { return block.exit < block.entry; });
    if (back == blocks.end()) return;
    throw BadInput(
        fmt::format("exit {} lies before entry {}, and that is no wrap, since other stamps have over 32 bits",
                    back->exit, back->entry));
  }
  std::vector<Circle> circles(std::ranges::max(blocks, {}, &BlockRecord::sm).sm + std::size_t{1});
  for (auto& block : blocks) {
    auto& circle = circles[block.sm];
    if (block.exit < block.entry) {
      block.exit += counter_period;
      circle.wrapped = true;
    }
    for (auto arc = block.entry / arc_cycles; arc <= block.exit / arc_cycles; ++arc) {
      circle.busy.set(arc % arcs);
    }
  }
  for (std::size_t sm = 0; sm < circles.size(); ++sm) {
    if (circles[sm].busy.any()) find_origin(circles[sm], sm);
  }
  for (auto& block : blocks) {
    if (block.entry >= circles[block.sm].origin) continue;
    block.entry += counter_period;
    block.exit += counter_period;
  }
}

}  // namespace blocksched
