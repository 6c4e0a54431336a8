// The analysis of recorded programs, for people.
#pragma once

#include "analysis/estimators/program_analysis.h"
#include "analysis/formats/document.h"

namespace blocksched {

/// "rank 3", or "process 4711".
std::string process_name(const Program& program);

/// A kernel without its namespaces and parameters, and cut to fit a table.
std::string brief_name(const std::string& name);

Document job_document(const JobAnalysis& job, const Output& output, bool with_flaws);

}  // namespace blocksched
