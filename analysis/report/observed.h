// A figure or a curve for each shape of observation, pooled over the undisturbed processes.
#pragma once

#include <string>
#include <vector>

#include "analysis/compare/digest.h"
#include "analysis/report/figure.h"
#include "analysis/stats/line_fit.h"

namespace blocksched {

struct PooledSweep {
  Sweep points;
  LineFit fit;
};

/// Of a benchmark that has this sweep. Throws `BadInput` where its points fix no line.
PooledSweep pooled_sweep(const Result& result, const std::string& name);

/// Run time against block count with the fitted line, above the residuals. The caption says what the line is.
Figure fit_figure(const Result& result, const std::string& sweep);

Histogram pooled_histogram(const Result& result, const std::string& name);

/// A curve for each, on common bins that leave out the highest thousandth. `curves` has their names.
Panel histogram_panel(const std::vector<Histogram>& histograms, std::vector<Curve> curves,
                      const std::string& what);

/// A cell for each of one or more SMs, in a row for each GPC where that is known.
Panel sm_panel(const std::vector<SmValue>& sms, const std::string& quantity);

/// Of a `timeline_excerpt`.
Panel timeline_panel(const Table& table);

/// Each percentile's median over the processes, from the 1st to the 99th.
std::vector<Point> percentile_points(const Result& result, const std::string& name);

}  // namespace blocksched
