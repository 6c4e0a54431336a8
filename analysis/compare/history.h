// At which driver each judged metric stepped.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/compare/comparison.h"

namespace blocksched {

/// A benchmark's name, and its metric's.
using MetricName = std::pair<std::string, std::string>;

/// A run in which a metric is not as it was. The numbers are indices into the series' runs.
struct Step {
  std::size_t level =
      0;  ///< The run that it is judged against: the first or the last of the level that it left.
  std::size_t last = 0;  ///< The last run that was still on that level.
  std::size_t at = 0;
  Judgement judgement;
  std::optional<Comparison> around{};  ///< With this judgement alone.
  bool crept = false;                  ///< The step from `last` is no change by itself.
};

/// The runs of one GPU, or those of a model's GPUs that each saw one driver. They are in the order of driver
/// version and date, or of date alone where a GPU had a driver again after another.
struct Series {
  std::vector<Source> runs{};
  std::vector<Step> steps{};
  std::vector<MetricName> metrics{};
  bool one_card = true;
};

struct History {
  std::vector<Series> series;

  [[nodiscard]] ExitStatus status() const;
};

History history_of(std::span<const Digest> runs);

}  // namespace blocksched
