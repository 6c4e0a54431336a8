#include "analysis/compare/camps.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace blocksched {
namespace {

constexpr double standard_errors_apart = 4;

}  // namespace

Camps camps_by_driver(std::vector<GpuValue> values, double threshold) {
  std::ranges::sort(values, {}, &GpuValue::value);
  std::map<std::optional<std::string>, std::vector<const GpuValue*>> drivers;
  for (const auto& one : values) drivers[one.gpu->environment.gpu.driver_version].push_back(&one);
  std::vector<std::pair<const GpuValue*, double>> medians;
  for (const auto& [driver, own] : drivers) {
    if (own.size() < fewest_peers) continue;
    std::vector<double> logs(own.size());
    std::ranges::transform(own, logs.begin(), [](const GpuValue* one) { return std::log(one->value); });
    medians.emplace_back(own[own.size() / 2], robust_spread(logs).deviation / std::sqrt(own.size()));
  }
  for (const auto& [low, low_error] : medians) {
    for (const auto& [high, high_error] : medians) {
      const double apart = std::log(high->value / low->value);
      if (apart >= std::log1p(threshold) &&
          apart > standard_errors_apart * std::hypot(low_error, high_error)) {
        return {{low->gpu, high->gpu}};
      }
    }
  }
  return std::nullopt;
}

Camps two_camps(std::vector<GpuValue> values, const Norm& norm, double expected_spread) {
  std::ranges::sort(values, {}, &GpuValue::value);
  if (auto camps = camps_by_driver(values, norm.threshold)) return camps;
  const auto fewest = std::max<std::size_t>(2, values.size() / 5);
  for (auto upper = fewest; upper + fewest <= values.size(); ++upper) {
    if (values[upper].value >= values[upper - 1].value * (1 + norm.threshold)) {
      return {{values[upper / 2].gpu, values[(upper + values.size()) / 2].gpu}};
    }
  }
  if (norm.spread < std::max(norm.threshold, 3 * expected_spread)) return std::nullopt;
  return {{values[values.size() / 4].gpu, values[values.size() * 3 / 4].gpu}};
}

}  // namespace blocksched
