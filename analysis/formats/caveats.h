// What a reader of a number has to be told with it, in sentences.
#pragma once

#include <string>
#include <vector>

#include "analysis/estimators/gpu_costs.h"
#include "analysis/estimators/summarize.h"

namespace blocksched {

/// Why a row has no value or is not as usual, and its warnings.
std::vector<std::string> remarks_on(const Run& run, const Result& result, const Summary& summary);

/// Whether the interval of a cost is so wide that it would allow no cost at all.
inline bool reaches_zero(const Metric& metric, const Estimate& estimate) {
  return metric.better != Better::neither && estimate.value > 0 && estimate.half_width >= estimate.value;
}

std::string finding_sentence(const Finding& finding);

/// The remarks, and the findings that limit what the row's numbers mean.
std::vector<std::string> caveats_of(const Run& run, const Result& result, const Summary& summary);

/// The measured SM clock in MHz, as a range if the rows differ in it.
std::optional<std::string> clock_text(const Run& run);

/// What bears on every row of the run.
std::vector<std::string> caveats_of(const Run& run);

/// What a diagnosis takes from the run, with the run's own caveats too.
GpuCosts costs_of(const Run& run);

}  // namespace blocksched
