// The SM clock during each launch, which turns its cycles into ns.
#pragma once

#include "analysis/model/recording.h"

namespace blocksched {

/// Gives each launch its `ns_a_cycle` and `period`. The clock is that which its own stamps show; for a short
/// launch, that which it shows with its neighbours in time; and failing that the process's. Starts that a
/// coarse timer gave are refined by it.
void set_clocks(Recording& recording);

}  // namespace blocksched
