// Periods as the rows of a timeline.
#pragma once

#include "analysis/estimators/overlap.h"
#include "analysis/report/figure.h"

namespace blocksched {

// About what a page's width resolves.
inline constexpr std::uint64_t timeline_steps = 500;

inline Unit time_unit(std::uint64_t length) { return unit_for("ns", static_cast<double>(length) / 2); }

inline void add_spans(Curve& curve, std::size_t row, const std::vector<Period>& periods,
                      const Period& window) {
  const auto unit = time_unit(window.length());
  for (const auto& period : merged(periods, window.length() / timeline_steps)) {
    if (period.end <= window.begin || period.begin >= window.end) continue;
    const double low = static_cast<double>(std::max(period.begin, window.begin) - window.begin) / unit.size;
    const double high = static_cast<double>(std::min(period.end, window.end) - window.begin) / unit.size;
    curve.points.push_back({static_cast<double>(row), high - low, low, high});
  }
}

}  // namespace blocksched
