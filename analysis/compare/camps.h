// Where a large part of a fleet is odd, as in the midst of a roll-out, its median is no norm.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "analysis/compare/digest.h"
#include "analysis/compare/norm.h"

namespace blocksched {

/// One GPU's value of a metric.
struct GpuValue {
  const Digest* gpu;
  double value;
  double own_error;  ///< Relative.
};

/// A GPU of the lower camp and one of the upper, if there are two.
using Camps = std::optional<std::pair<const Digest*, const Digest*>>;

Camps camps_by_driver(std::vector<GpuValue> values, double threshold);

/// By driver, by a gap wider than the threshold, or by a spread far above that of healthy GPUs.
Camps two_camps(std::vector<GpuValue> values, const Norm& norm, double expected_spread);

}  // namespace blocksched
