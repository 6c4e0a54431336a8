#include "analysis/estimators/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/stats/descriptive.h"

namespace blocksched {
namespace {

// An interrupt costs tens of microseconds and belongs to the tail. Another thread's turn costs far more.
constexpr double stall_ns = 500e3;
// On the device, first waves lie within 1 us of their median.
constexpr double device_stall_ns = 5e3;
constexpr double max_stalled_time = 0.03;

/// A stall lowers a sample that is a difference, if it falls into the part that is subtracted.
void check_stalls(const Samples& samples, double beyond_ns, WarningKind kind, ProcessResult& result) {
  const double median = result.metrics.at(samples.metric);
  const double beyond = std::max(beyond_ns / samples.averaged, 2 * std::abs(median));
  double all = 0;
  double stalled = 0;
  double worst = 0;
  for (const double ns : samples.values) {
    const double off = std::abs(ns - median);
    all += std::abs(ns);
    stalled += off > beyond ? off : 0;
    worst = std::max(worst, off);
  }
  if (stalled > max_stalled_time * all) {
    result.disturb({kind, fmt::format("a sample was held up for {:.2f} ms", worst * samples.averaged / 1e6)});
  }
}

}  // namespace

ProcessResult estimate_medians(const std::vector<Samples>& observed, const Conditions& /*conditions*/) {
  ProcessResult result;
  for (const auto& samples : observed) {
    result.metrics[samples.metric] = quantile(samples.values, 0.5);
    result.observations[samples.metric] = quantiles_of(samples.values, samples.unit);
  }
  return result;
}

Metric host_metric(const char* name, const char* meaning, Role role) {
  return {name, "ns", meaning, role, Noise::launch, Better::lower, Side::host};
}

std::vector<Metric> time_metrics(const std::string& meaning, Side side) {
  return {{"time", "ns", "median " + meaning, Role::headline, Noise::launch, Better::lower, side},
          {"p99", "ns", "99th percentile of the same", Role::shown, Noise::extreme, Better::lower, side},
          {"mean", "ns", "mean of the same", Role::shown, Noise::launch, Better::lower, side}};
}

std::vector<Metric> with_tails(std::vector<Metric> metrics) {
  for (const auto& metric : std::vector(metrics)) {
    metrics.push_back({metric.name + "_p99", metric.unit, "99th percentile of " + metric.name,
                       Role::diagnostic, Noise::extreme, metric.better, metric.side});
  }
  return metrics;
}

ProcessResult estimate_times(const std::vector<Samples>& observed, const Conditions& conditions) {
  auto result = estimate_medians(observed, conditions);
  for (const auto& samples : observed) {
    const bool main = samples.metric == "time";
    result.metrics[main ? "p99" : samples.metric + "_p99"] = quantile(samples.values, 0.99);
    if (!main) continue;
    result.metrics["mean"] = mean(samples.values);
    check_stalls(samples, stall_ns, WarningKind::busy_host, result);
  }
  return result;
}

ProcessResult estimate_chains(const std::vector<Samples>& observed, const Conditions& conditions) {
  constexpr double levels_apart = 1.3;
  auto result = estimate_times(observed, conditions);
  const auto& times = observed.at(0).values;
  const double low = result.metrics["p25"] = quantile(times, 0.25);
  if (quantile(times, 0.75) > levels_apart * low) {
    result.findings.push_back(
        {"levels", "several",
         "some chains are far slower than others, so p25 and p99 say more than the median"});
  }
  return result;
}

ProcessResult estimate_means(const std::vector<Samples>& observed, const Conditions& conditions) {
  auto result = estimate_times(observed, conditions);
  for (const auto& samples : observed) {
    check_stalls(samples, device_stall_ns, WarningKind::shared_gpu, result);
    result.metrics[samples.metric] = mean(samples.values);
  }
  return result;
}

}  // namespace blocksched
