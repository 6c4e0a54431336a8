// Which runs a figure of details draws, and how its caption owns up to that and to their caveats.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/report/figure.h"

namespace blocksched {

/// So many runs can be told apart in grey, or set out one by one. Of more, a report shows less.
inline constexpr std::size_t few_runs = 4;

class Detail {
 public:
  /// The runs for which `has` holds, if they are few; otherwise the latest of each of the first few models.
  Detail(std::span<const NamedRun> runs, const std::function<bool(const Run&)>& has);

  [[nodiscard]] const std::vector<const NamedRun*>& runs() const { return runs_; }

  /// Empty in a report of one run.
  [[nodiscard]] std::string label(const NamedRun& run) const { return all_.size() == 1 ? "" : run.label; }

  /// An empty curve for each run, in their order, with its name and the style that it has in every figure.
  [[nodiscard]] std::vector<Curve> curves(Mark mark = Mark::points) const;

  /// A cell for each run, in their order, unscaled.
  [[nodiscard]] std::vector<Cell> cells(const std::string& benchmark, const std::string& metric) const;

  /// Completes the caption with the runs that were left out and with every caveat. The figure draws all these
  /// runs, or `only` one, which then joins its title and name.
  [[nodiscard]] Figure finished(Figure figure, const NamedRun* only = nullptr) const;

 private:
  [[nodiscard]] std::size_t index_of(const NamedRun* run) const {
    return static_cast<std::size_t>(run - all_.data());
  }

  std::span<const NamedRun> all_;
  std::vector<const NamedRun*> runs_;
  std::size_t candidates_ = 0;
};

/// For a caption: why points are hollow or missing.
std::string point_notes(const Figure& figure);

/// Null unless the run measured the benchmark and stands behind it.
const Result* measured(const Run& run, const std::string& benchmark);

/// Of the measured rows that have a value for the metric: this benchmark, or else the first of its
/// experiment.
const Result* row_like(const Run& run, const std::string& benchmark, const std::string& metric);

}  // namespace blocksched
