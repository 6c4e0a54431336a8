// Flat records, for output that is offered as both JSON and CSV.
#pragma once

#include <string>
#include <vector>

#include "analysis/formats/model_json.h"

namespace blocksched {

using Record = nlohmann::ordered_json;

/// The first record's keys are the header, and null is an empty cell.
std::string records_csv(const std::vector<Record>& records);

/// Likewise where there may be none: the header is then that of `like`.
std::string records_csv(const std::vector<Record>& records, const Record& like);

}  // namespace blocksched
