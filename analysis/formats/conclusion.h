// What a check's verdicts amount to, in sentences.
#pragma once

#include <string>
#include <vector>

#include "analysis/compare/check.h"

namespace blocksched {

std::string driver_sentence(const Comparison& comparison);

/// Whether the device, the host's side of launches and the host itself moved, and what is to blame.
std::vector<std::string> findings_of(const Comparison& comparison);

/// Whether the driver is to blame for a regression in this comparison.
std::string blame_sentence(const Comparison& comparison, bool crept = false);

/// A GPU that keeps the check from passing, whatever its metrics.
struct Unpaired {
  const Source* source;
  Verdict verdict;
  const char* reason;  ///< Follows the GPU's name.
};

std::vector<Unpaired> unpaired_of(const Check& check);

/// The last line: the outcome, and how many metrics got each verdict.
std::string verdict_line(const Check& check);

}  // namespace blocksched
