// The command line of blocksched_record.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace blocksched::recorder {

struct Options {
  std::vector<std::string> command;
  std::string out;
  bool all_calls = false;
  bool sensors = false;
  bool counters = false;
  std::vector<std::string> metrics;
  std::uint64_t interval_us = 500;
  std::uint64_t counters_after = 0;
  std::size_t counter_memory_mib = 2048;
  bool list_metrics = false;
  bool skip_cost = false;
};

/// Nothing once it has answered --help or --version. Throws `BadInput`.
std::optional<Options> parse_options(std::vector<std::string> words);

}  // namespace blocksched::recorder
