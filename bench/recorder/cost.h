// What recording adds to a launch on this host and GPU, so that the diagnosis can take it out again.
#pragma once

#include <optional>
#include <string>

#include "analysis/formats/model_json.h"

namespace blocksched::recorder {

/// Set for the helper process, to the GPU's UUID.
inline constexpr const char* cost_variable = "BLOCKSCHED_RECORD_COST";

/// From a helper process, which has a deadline. Nothing if it could not use the GPU.
std::optional<Json> recording_cost(const std::string& uuid);

/// The helper's work: it times empty launches with the injected library on and off in turn, and prints JSON.
void print_recording_cost(const std::string& uuid, void* library);

}  // namespace blocksched::recorder
