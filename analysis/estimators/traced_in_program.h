// Puts the tracer's launches on a recorded program's timeline. The GPU's timer has another origin than the
// host's clock and drifts against it, so each launch is matched with its kernel.
#pragma once

#include <map>

#include "analysis/estimators/session.h"
#include "analysis/model/program.h"

namespace blocksched {

class Alignment {
 public:
  Alignment(const Session& session, std::span<const Program> programs);

  /// None of the session's processes is among the programs, or its launches fit no kernels.
  [[nodiscard]] bool empty() const { return shifts_.empty(); }
  /// What is added to the launch's times, modulo 2^64. It centres the launch in its kernel; one that was not
  /// found moves as the one before it does.
  [[nodiscard]] std::uint64_t shift_of(const Launch& launch) const;

 private:
  std::map<std::uint64_t, std::uint64_t> shifts_;  ///< By a launch's start.
};

}  // namespace blocksched
