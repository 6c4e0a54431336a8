#include "analysis/compare/norm.h"

#include <algorithm>
#include <cmath>

#include "analysis/stats/descriptive.h"

namespace blocksched {
namespace {

constexpr double false_outlier_budget = 0.05;
// A median absolute deviation is worth this share of its values' degrees of freedom, and the expected spread
// is given the weight of so many.
constexpr double efficiency = 0.37;
constexpr double expectation_weight = 8;

}  // namespace

bool Norm::excludes(double value, double own_error) const {
  return std::abs(value / median - 1) >= threshold &&
         std::abs(std::log(value / median)) > factor * std::max(scale, own_error);
}

double Norm::limit() const { return std::max(threshold, std::expm1(factor * scale)); }

double Norm::lower_limit() const { return std::min(-threshold, std::expm1(-factor * scale)); }

Norm norm_of(std::vector<double> values, const NormPlan& plan) {
  for (double& value : values) value = std::log(value);
  const auto [median, spread] = robust_spread(std::move(values));
  const double weight = efficiency * static_cast<double>(plan.independent - 1);
  const double degrees = weight + expectation_weight;
  const double blended = std::sqrt(
      (weight * spread * spread + expectation_weight * std::pow(plan.expected_spread, 2)) / degrees);
  // The expectation may make up for a spread that is small by chance, but never argues a wide one away.
  return {std::exp(median), spread, std::max(blended, spread),
          student_t_beyond(false_outlier_budget / 2 / static_cast<double>(plan.among), degrees),
          plan.threshold};
}

}  // namespace blocksched
