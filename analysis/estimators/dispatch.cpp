#include "analysis/estimators/dispatch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/estimators/slope.h"
#include "analysis/estimators/sweep.h"

namespace blocksched {
namespace {

constexpr double plateau_tolerance = 0.01;
constexpr double turnaround_tolerance = 0.03;

bool close(double a, double b, double tolerance) { return std::abs(a / b - 1) <= tolerance; }

/// A GPU with too few SMs to reach a plateau runs each launch at one of two speeds, up to 4% apart.
double healthy_scatter(const DispatchObservations& observed) {
  const auto slope = [](const Sweep& sweep) { return fit_line(sweep.blocks, sweep.time_ns).slope; };
  return close(slope(observed.full_occupancy), slope(observed.half_occupancy), 0.05) ? 0 : 0.04;
}

Finding binding_limit(double per_block, std::optional<double> plateau,
                      std::optional<double> turnaround_bound) {
  if (plateau && close(per_block, *plateau, plateau_tolerance)) {
    return {"limit", "dispatch",
            "the time a block is on the plateau, where twice the blocks an SM make it no shorter", false};
  }
  if (turnaround_bound && close(per_block, *turnaround_bound, turnaround_tolerance)) {
    return {
        "limit", "turnaround",
        "the time a block is the one-block period shared among the resident blocks: it is no dispatch rate"};
  }
  if (plateau && turnaround_bound && per_block > std::max(*plateau, *turnaround_bound)) {
    return {
        "limit", "neither alone",
        "the time a block is above both the plateau and what turnaround explains: it is no dispatch rate"};
  }
  return {"limit", "unknown", "the controls place the time a block at neither limit: it is no dispatch rate"};
}

}  // namespace

std::vector<Metric> dispatch_metrics() {
  auto metrics = per_block_metrics();
  metrics.insert(
      metrics.end(),
      {
          {"r_squared", "", "share of the variance that the line explains", Role::shown, Noise::steady,
           Better::higher},
          {"blocks_per_sm", "blocks", "resident blocks by the occupancy API", Role::shown, Noise::steady,
           Better::neither},
          {"dispatch_rate", "blocks/s", "1 / per_block, only where dispatch is the limit", Role::diagnostic,
           Noise::steady, Better::higher},
          {"plateau", "ns", "time a one-warp block, only where full and half occupancy agree"},
          {"turnaround_bound", "ns", "time a block at one block an SM, divided by blocks_per_sm"},
          {"per_block_fit_error", "ns", "half width of the slope's 95% interval within one process"},
          {"intercept_fit_error", "ns", "half width of the intercept's 95% interval within one process"},
          {"residual_rms", "ns", "root mean square distance of the points from the line"},
          {"residual_max", "ns", "largest distance of a point from the line", Role::diagnostic,
           Noise::extreme},
      });
  return metrics;
}

ProcessResult estimate_dispatch(const DispatchObservations& observed, const Conditions& /*conditions*/) {
  ProcessResult result;
  const double scatter = healthy_scatter(observed);
  const auto fit = fit_sweep("empty", observed.sweep, result, scatter);
  const double full = fit_sweep("control_full_occupancy", observed.full_occupancy, result, scatter).slope;
  const double half = fit_sweep("control_half_occupancy", observed.half_occupancy, result, scatter).slope;
  std::optional<double> turnaround_bound;
  if (observed.blocks_per_sm == 1) {
    turnaround_bound = fit.slope;
  } else if (observed.one_block) {
    turnaround_bound =
        fit_sweep("control_one_block", *observed.one_block, result).slope / observed.blocks_per_sm;
  }
  if (result.status != Status::ok) return result;

  auto& metrics = result.metrics;
  const auto& residuals = fit.residuals;
  metrics["per_block"] = fit.slope;
  metrics["intercept"] = fit.intercept;
  metrics["r_squared"] = fit.r_squared;
  metrics["blocks_per_sm"] = observed.blocks_per_sm;
  metrics["per_block_fit_error"] = fit.slope_half_width;
  metrics["intercept_fit_error"] = fit.intercept_half_width;
  metrics["residual_rms"] =
      std::sqrt(std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0) /
                static_cast<double>(residuals.size()));
  metrics["residual_max"] = std::max(std::ranges::max(residuals), -std::ranges::min(residuals));

  std::optional<double> plateau;
  if (close(full, half, plateau_tolerance)) metrics["plateau"] = plateau.emplace((full + half) / 2);
  if (turnaround_bound) metrics["turnaround_bound"] = *turnaround_bound;
  const auto& limit = result.findings.emplace_back(binding_limit(fit.slope, plateau, turnaround_bound));
  if (limit.value == "dispatch") metrics["dispatch_rate"] = 1e9 / fit.slope;
  return result;
}

ProcessResult estimate_counted(const CountedBlocks& observed, const Conditions& /*conditions*/) {
  constexpr std::size_t most_points = 64;
  // The first and last samples that count anything hold the kernel's start and end.
  Sweep all;
  double counted = 0;
  for (const auto& sample : observed.samples) {
    counted += sample.blocks;
    if (counted == 0 || counted >= observed.launched) continue;
    all.blocks.push_back(counted);
    all.time_ns.push_back(static_cast<double>(sample.end_ns - observed.samples.front().begin_ns));
  }
  ProcessResult result;
  if (counted != observed.launched || all.blocks.size() < most_points) {
    result.disturb({WarningKind::shared_gpu,
                    fmt::format("the GPU counted {:.0f} blocks in {} samples, and {} were launched", counted,
                                all.blocks.size() + 1, observed.launched)});
    return result;
  }
  Sweep sweep;
  for (std::size_t point = 0; point < most_points; ++point) {
    const auto i = 1 + point * (all.blocks.size() - 1) / most_points;
    sweep.blocks.push_back(all.blocks[i]);
    sweep.time_ns.push_back(all.time_ns[i] - all.time_ns.front());
  }
  const auto fit = fit_sweep("counted", std::move(sweep), result);
  if (result.status == Status::ok) result.metrics = {{"per_block", fit.slope}, {"r_squared", fit.r_squared}};
  return result;
}

}  // namespace blocksched
