// Where a recorded program's time went. docs/recorder.md defines each figure.
#pragma once

#include "analysis/estimators/program_table.h"
#include "analysis/model/program.h"

namespace blocksched {

/// Totals, resources, calls, kernels and copies.
std::vector<ProgramTable> summary_tables(const Program& program);

ProgramTable series_table(const Program& program);

/// When it was sampled without a hole.
std::vector<Period> sampled_periods(const TimeSeries& series);

/// The series's name among the program's.
std::string label_of(const Program& program, const TimeSeries& series);

}  // namespace blocksched
