// What is found out about a program, as tables that describe themselves, and their means over ranks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace blocksched {

enum class Measure { count, ns, bytes, share, plain };

/// What several ranks make of a column. Only for `amount` does a rank that lacks the row count, as 0.
enum class OverRanks { amount, mean, least, greatest };

struct ProgramColumn {
  std::string key;
  std::string label;
  Measure measure = Measure::ns;
  OverRanks over_ranks = OverRanks::amount;
};

struct Spread {
  double least = 0;
  double greatest = 0;
  double deviation = 0;
  std::size_t greatest_at = 0;  ///< Among the programs.
};

struct ProgramRow {
  std::string name;  ///< No other in its table has it, but under another parent.
  std::vector<std::optional<double>> values;
  std::size_t depth = 0;                         ///< It belongs to the nearest row above of less depth.
  std::vector<std::optional<Spread>> spreads{};  ///< Only over ranks.
};

struct ProgramTable {
  std::string key;
  std::string title;
  std::vector<ProgramColumn> columns;
  std::vector<ProgramRow> rows{};
  std::size_t lead = 0;  ///< The column that orders the rows.
  bool upright = false;  ///< It has few rows, and reads best with its columns as lines.
};

/// Each row's children follow it, the greatest first. `parents` has each row's, before it, or its own place.
void order_rows(ProgramTable& table, std::span<const std::size_t> parents = {});

/// Of the tables of at least two programs.
std::vector<ProgramTable> over_ranks(std::span<const std::vector<ProgramTable>* const> programs);

}  // namespace blocksched
