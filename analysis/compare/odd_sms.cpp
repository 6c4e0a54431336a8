#include "analysis/compare/odd_sms.h"

#include <algorithm>
#include <cmath>

#include "analysis/compare/norm.h"

namespace blocksched {
namespace {

// Healthy SMs of an H100 lie up to a tenth off their GPC's median.
constexpr double gpc_threshold = 0.15;
constexpr double slowest_threshold = 0.05;
constexpr double healthy_spread = 0.01;
constexpr std::size_t fewest_in_gpc = 6;

struct Chip {
  const Digest* gpu;
  std::vector<OddSm> sms{};
  double level = 0;  ///< The mean gap, with the extremes drawn in.
  double slowest = 0;
  double farthest = 1;
};

double distance(const OddSm& one) {
  return std::max(one.sm.value / one.usual_cycles, one.usual_cycles / one.sm.value);
}

Chip chip_of(const Digest& gpu) {
  std::vector<double> all;
  std::map<std::optional<int>, std::vector<double>> by_gpc;
  for (const auto& sm : gpu.sms) {
    all.push_back(sm.value);
    by_gpc[sm.gpc].push_back(sm.value);
  }
  const double low = quantile(all, 0.05);
  const double high = quantile(all, 0.95);
  Chip chip{&gpu};
  for (const auto& sm : gpu.sms) {
    const auto& own = by_gpc[sm.gpc];
    const double usual = std::clamp(sm.value, low, high);
    const auto& one = chip.sms.emplace_back(
        sm.gpc && own.size() >= fewest_in_gpc ? OddSm{&gpu, sm, quantile(own, 0.5), "its GPC"}
                                              : OddSm{&gpu, sm, usual, "the nearest of its GPU's other SMs"});
    chip.level += usual / static_cast<double>(all.size());
    chip.slowest = std::max(chip.slowest, sm.value);
    chip.farthest = std::max(chip.farthest, distance(one));
  }
  return chip;
}

}  // namespace

std::vector<OddSm> odd_sms(std::span<const Digest* const> like_gpus, std::size_t among) {
  std::vector<Chip> chips;
  std::vector<double> farthest;
  std::vector<double> slowest;
  for (const auto* const gpu : like_gpus) {
    if (gpu->sms.empty()) continue;
    const auto& chip = chips.emplace_back(chip_of(*gpu));
    farthest.push_back(chip.farthest);
    slowest.push_back(chip.slowest / chip.level);
  }
  double gpc_limit = 1 + gpc_threshold;
  std::optional<Norm> slowest_norm;
  if (chips.size() >= fewest_peers) {
    // Another architecture may vary more within a GPC, and then does so on every card.
    gpc_limit = std::max(gpc_limit, 1 + 1.5 * (quantile(farthest, 0.5) - 1));
    slowest_norm = norm_of(slowest, {slowest_threshold, healthy_spread, chips.size(), among});
  }

  std::vector<OddSm> odd;
  for (const auto& chip : chips) {
    for (const auto& one : chip.sms) {
      const double share = one.sm.value / chip.level;
      if (distance(one) > gpc_limit) {
        odd.push_back(one);
      } else if (slowest_norm && share > slowest_norm->median && slowest_norm->excludes(share)) {
        odd.push_back({chip.gpu, one.sm, slowest_norm->median * chip.level, "the slowest SM of such a GPU"});
      }
    }
  }
  return odd;
}

}  // namespace blocksched
