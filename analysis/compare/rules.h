// Which metrics are judged, and how large a change must be to matter.
#pragma once

#include <functional>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "analysis/model/run.h"

namespace blocksched {

/// The default threshold of a metric that depends on the machine, as launches do.
inline constexpr double machine_threshold = 0.10;

/// An extended regular expression in any letter case. It names a benchmark's main metrics by matching
/// BENCHMARK, and any other by matching BENCHMARK/METRIC.
class Pattern {
 public:
  /// `origin` begins every message about it. Throws `BadInput`.
  Pattern(std::string text, std::string origin);

  [[nodiscard]] bool names(const std::string& benchmark, const Metric& metric) const;
  /// For a name that is no benchmark's.
  [[nodiscard]] bool matches(std::string name) const;
  [[nodiscard]] const std::string& origin() const { return origin_; }

 private:
  std::regex expression_;
  std::string origin_;
};

struct Override {
  Pattern pattern;
  bool general = false;             ///< It was given with no pattern, and yields to every rule that has one.
  std::optional<double> threshold;  ///< As a fraction. Without one, the metric is not judged.
};

struct Rules {
  std::vector<Pattern> also_judged{};
  std::vector<Override> overrides{};          ///< The last that applies wins.
  std::function<bool(const Result&)> rows{};  ///< If set, only these count.
};

/// Its value says as much about the host, and the bus to it, as about the GPU.
inline bool depends_on_machine(const Metric& metric) {
  return metric.side == Side::host || metric.noise == Noise::launch;
}

/// Of the budget for false alarms. The few noisy metrics get the most, since the others lose nothing by it.
inline std::size_t shares_of(const Metric& metric) { return depends_on_machine(metric) ? 4 : 1; }

/// As a fraction. docs/accuracy.md derives these from the measured noise.
double default_threshold(const Metric& metric, bool between_cards);

}  // namespace blocksched
