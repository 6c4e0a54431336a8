// Reading what `blocksched analyze --json` says of a recorded program.
#pragma once

#include "analysis/formats/model_json.h"
#include "tests/support/shell.h"

namespace blocksched::test {

/// The table's first row whose name begins so.
inline Json row(const Json& analysis, const std::string& table, const std::string& name) {
  for (const auto& one : analysis.at(table)) {
    if (one.at("name").get<std::string>().starts_with(name)) return one;
  }
  throw std::runtime_error("no " + name + " in " + analysis.at(table).dump());
}

inline Json parsed(const Finished& finished) {
  EXPECT_EQ(finished.status, 0) << finished.err;
  return Json::parse(finished.out);
}

}  // namespace blocksched::test
