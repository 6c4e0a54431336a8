// Recorded programs with all their tables.
#pragma once

#include <set>

#include "analysis/estimators/diagnosis.h"

namespace blocksched {

struct ProgramAnalysis {
  const Program* program;
  std::vector<ProgramTable> tables;      ///< The same ones for every program.
  std::vector<std::string> undiagnosed;  ///< GPUs that it used and none of the runs describes.
  std::size_t used_gpus = 0;
  bool by_other_card = false;  ///< A run of its GPU's model stands in for one of the GPU itself.
  std::set<std::string> run_caveats{};
};

struct JobAnalysis {
  std::vector<ProgramAnalysis> programs;
  std::vector<ProgramTable> means{};  ///< Only for several programs.
  bool diagnosed = false;             ///< Runs were given.

  [[nodiscard]] bool any_diagnosed() const {
    return std::ranges::any_of(
        programs, [](const ProgramAnalysis& one) { return one.undiagnosed.size() < one.used_gpus; });
  }

  [[nodiscard]] const std::vector<ProgramTable>& tables() const {
    return programs.size() == 1 ? programs.front().tables : means;
  }
};

/// Throws `BadInput` if a program is there twice.
JobAnalysis analyze_programs(std::span<const Program> programs, std::span<const GpuCosts> costs);

}  // namespace blocksched
