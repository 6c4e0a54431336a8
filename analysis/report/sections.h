// The sections of a report. One with nothing to show has no parts.
#pragma once

#include <span>

#include "analysis/compare/digest.h"
#include "analysis/report/report.h"

namespace blocksched {

using Runs = std::span<const NamedRun>;

Section summary_section(Runs runs);
Section side_by_side_section(Runs runs);
/// `digests` are those of `runs`, here and below.
Section verdicts_section(Runs runs, std::span<const Digest> digests);
Section history_section(Runs runs, std::span<const Digest> digests);
Section blocks_section(Runs runs);
Section launches_section(Runs runs);
Section model_section(Runs runs);
Section benchmarks_section(Runs runs);
Section environment_section(Runs runs, std::span<const Digest> digests);
Section methods_section(Runs runs);
Section program_section(std::span<const Program> programs, Runs runs,
                        std::span<const SessionAnalysis> traces);
Section trace_section(const SessionAnalysis& analysis);

}  // namespace blocksched
