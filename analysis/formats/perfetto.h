// Traces in Perfetto's own format, on one timeline: a track for each SM, and for a program's threads, streams
// and series.
#pragma once

#include "analysis/formats/program_export.h"
#include "analysis/formats/record_export.h"

namespace blocksched {

/// Throws `BadInput` for records with no clock.
void write_perfetto(std::span<const Session> sessions, const RecordChoice& choice,
                    std::span<const Program> programs, const ProgramRecords& records, std::ostream& out);

}  // namespace blocksched
