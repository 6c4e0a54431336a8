// What is usual among like GPUs, by statistics that the odd ones cannot sway.
#pragma once

#include <cstddef>
#include <vector>

namespace blocksched {

inline constexpr std::size_t fewest_peers = 3;

struct Norm {
  double median = 0;
  double spread = 0;  ///< A robust standard deviation of the logarithms.
  double scale = 0;   ///< The same, drawn towards the expected spread as far as the values are few.
  double factor = 0;  ///< How many scales off a value must be.
  double threshold = 0;

  /// `own_error` is the value's relative standard error.
  [[nodiscard]] bool excludes(double value, double own_error = 0) const;
  /// The smallest excess, as a fraction, that it excludes.
  [[nodiscard]] double limit() const;
  /// The same below the median, and so negative.
  [[nodiscard]] double lower_limit() const;
};

struct NormPlan {
  double threshold = 0;         ///< No smaller distance matters.
  double expected_spread = 0;   ///< Between healthy GPUs.
  std::size_t independent = 0;  ///< How many of the values share no machine that they depend on.
  std::size_t among = 1;        ///< The tests that share the budget for false alarms.
};

/// The values must be positive.
Norm norm_of(std::vector<double> values, const NormPlan& plan);

}  // namespace blocksched
