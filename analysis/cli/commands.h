// The subcommands of `blocksched`: each turns its files into the text that it prints.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "analysis/formats/document.h"
#include "analysis/formats/rules_text.h"
#include "analysis/formats/table_export.h"
#include "analysis/model/error.h"

namespace blocksched {

struct Request {
  std::vector<std::string> files;
  Output output;
  std::string out;
  RuleFlags rules;
  std::optional<unsigned> blocks_per_sm;
  std::optional<std::int64_t> grid_size;
  std::optional<int> block_size;
  std::optional<double> duration_cycles;
  std::optional<double> duration_ns;
  bool check = false;
  TableChoice table;
  bool anonymous = false;
  std::string title;
  std::string style;
  std::vector<std::string> kernels;
  std::string run;
  std::string records;
  std::optional<std::size_t> bins;
};

struct Reply {
  std::string text{};
  ExitStatus status = ExitStatus::fine;
  std::function<void(std::ostream&)> write{};  ///< In place of a text that might not fit in memory.
};

/// A line on standard error.
void warn(const std::string& text);

Reply show_command(const Request& request);
Reply export_command(const Request& request);
Reply report_command(const Request& request);
Reply analyze_command(const Request& request);
Reply predict_command(const Request& request);
Reply compare_command(const Request& request);
Reply history_command(const Request& request);
Reply fleet_command(const Request& request);

}  // namespace blocksched
