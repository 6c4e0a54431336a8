// Measures a benchmark under a steady clock on a GPU that nobody else is using, or says why it could not.
#pragma once

#include <memory>
#include <optional>

#include "bench/harness/experiment.h"

namespace blocksched {

struct Outcome {
  ProcessResult result{};
  std::shared_ptr<const Trace> trace{};
};

/// Lives as long as its process, and carries what it last saw of the GPU from one benchmark to the next.
class Attempts {
 public:
  static constexpr int limit = 4;

  explicit Attempts(Instrument& instrument) : instrument_(&instrument) {}

  /// Tries again while the result is disturbed. Only an ok result has metrics.
  Outcome measure(const Experiment& experiment, const Case& benchmark);

 private:
  ClockReading glance();
  ClockReading steady_clock();
  Outcome attempt(const Experiment& experiment, const Case& benchmark);
  void add_standing_warnings(ProcessResult& result);

  Instrument* instrument_;
  std::optional<double> trusted_mhz_;  ///< The clock after the latest attempt, if that was undisturbed.
};

}  // namespace blocksched
