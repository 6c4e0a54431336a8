// Repeated readings of one quantity: their median, and their tail.
#pragma once

#include <string>
#include <vector>

#include "analysis/estimators/conditions.h"
#include "analysis/model/run.h"

namespace blocksched {

struct Samples {
  std::string metric;
  std::string unit;
  std::vector<double> values;
  int averaged = 1;  ///< Each value is a mean of so many.
};

/// Gives each metric the median of its samples, and keeps their quantiles.
ProcessResult estimate_medians(const std::vector<Samples>& observed, const Conditions& conditions);

/// A time in ns on the host's clock.
Metric host_metric(const char* name, const char* meaning, Role role = Role::shown);

/// `time`, `p99` and `mean`.
std::vector<Metric> time_metrics(const std::string& meaning, Side side);

/// The metrics, and then for each its tail as NAME_p99.
std::vector<Metric> with_tails(std::vector<Metric> metrics);

/// Medians and tails. Samples named `time` get the metrics of `time_metrics`. Stalls that move a mean make
/// the result disturbed.
ProcessResult estimate_times(const std::vector<Samples>& observed, const Conditions& conditions);

/// Likewise, with `p25`, and with a finding where the median lies between two levels.
ProcessResult estimate_chains(const std::vector<Samples>& observed, const Conditions& conditions);

/// As `estimate_times` with means for medians, for times on the device that may be shorter than their timer's
/// tick.
ProcessResult estimate_means(const std::vector<Samples>& observed, const Conditions& conditions);

}  // namespace blocksched
