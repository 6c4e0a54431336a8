// CUPTI's activity records, turned into those of the trace.
#pragma once

#include <cupti.h>

#include <span>

#include "bench/recorder/link.h"

namespace blocksched::recorder {

/// Called on CUPTI's threads, one at a time.
using Sink = void (*)(std::span<const trace::CallRecord>, std::span<const trace::WorkRecord>);

CUptiResult start_activity(Sink sink);

bool records_queries();

/// Hands over the finished records, or with `all` the unfinished too. False if they went to another profiler.
/// Always from one thread, whose own calls are not recorded.
bool flush_activity(bool all);

std::uint32_t dropped_activity();

/// The calling thread's call was held up until now, which is set apart from its time.
void note_held();

}  // namespace blocksched::recorder
