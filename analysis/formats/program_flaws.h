// What is lost or in doubt in a recorded program, in sentences.
#pragma once

#include "analysis/estimators/program_analysis.h"

namespace blocksched {

/// What a process's last status says is lost, with the cause and the remedy.
std::vector<std::string> losses_in(const trace::StatusRecord& status, bool exited);

/// Those, and all else that is lost or in doubt.
std::vector<std::string> flaws_in(const Program& program);
std::vector<std::string> flaws_in(const ProgramAnalysis& analysis, bool diagnosed);
std::vector<std::string> flaws_in(const JobAnalysis& job);

}  // namespace blocksched
