// Recorded programs for other programs: their tables as JSON or CSV, and their records as CSV.
#pragma once

#include <ostream>

#include "analysis/estimators/program_analysis.h"

namespace blocksched {

std::string job_json(const JobAnalysis& job);

/// A row for each value.
std::string job_csv(const JobAnalysis& job);

/// `records` is calls, work, ranges, samples or all.
struct ProgramRecords {
  std::string records;

  [[nodiscard]] bool has(std::string_view kind) const {
    return records.empty() || records == "all" || records == kind;
  }
};

/// The earliest time in any of them, from which exports count.
std::uint64_t origin_of(std::span<const Program> programs);

void write_program_records(std::span<const Program> programs, const ProgramRecords& choice,
                           std::ostream& out);

}  // namespace blocksched
