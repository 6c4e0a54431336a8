#include "analysis/formats/block_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>
#include <string>

#include "analysis/formats/counter_wrap.h"
#include "analysis/formats/delimited.h"
#include "analysis/formats/trace_cursor.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr std::size_t max_title_lines = 1000;
constexpr std::array column_names{"sm", "entry", "exit"};

struct Header {
  char separator = ',';
  std::size_t cells = 0;
  std::array<std::size_t, 3> columns{};  ///< In the order of `column_names`.
  std::optional<std::size_t> block_column{};
};

std::string letters_of(std::string_view text) {
  std::string word;
  for (const char letter : text) {
    const auto c = static_cast<unsigned char>(letter);
    if (std::isalnum(c) != 0) word += static_cast<char>(std::tolower(c));
  }
  return word;
}

/// A column's name without letter case and punctuation, and the unit that follows it in brackets.
std::pair<std::string, std::string> name_and_unit(std::string_view cell) {
  const auto bracket = std::min(cell.find_first_of("(["), cell.size());
  return {letters_of(cell.substr(0, bracket)), letters_of(cell.substr(bracket))};
}

std::optional<std::size_t> column_of(std::string_view cell) {
  const auto word = name_and_unit(cell).first;
  if (word == "smid") return 0;
  const auto* const found = std::ranges::find(column_names, word);
  if (found == column_names.end()) return std::nullopt;
  return found - column_names.begin();
}

void check_unit(std::string_view cell) {
  const auto unit = name_and_unit(cell).second;
  if (unit.empty() || unit.find("cyc") != std::string::npos || unit.find("clock") != std::string::npos ||
      unit == "clk") {
    return;
  }
  throw BadInput(fmt::format("the column '{:.40}' is not in SM cycles; record clock64()", cell));
}

std::optional<Header> header_in(std::string_view line) {
  std::vector<std::string_view> cells;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    split_cells(separator == ' ' ? trimmed(line, " #") : line, separator, cells);
    Header header{separator, cells.size()};
    std::array<int, 3> seen{};
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      if (const auto column = column_of(cells[cell])) {
        header.columns.at(*column) = cell;
        ++seen.at(*column);
      } else if (name_and_unit(cells[cell]).first == "block") {
        header.block_column = cell;
      }
    }
    if (std::ranges::min(seen) == 0) continue;
    if (const auto* const most = std::ranges::max_element(seen); *most > 1) {
      throw BadInput(fmt::format("two columns are named {}",
                                 column_names.at(static_cast<std::size_t>(most - seen.begin()))));
    }
    check_unit(cells[header.columns[1]]);
    check_unit(cells[header.columns[2]]);
    return header;
  }
  return std::nullopt;
}

/// A title may use the columns' names too, so the header is the last such line before the first number.
Header find_header(Lines& lines) {
  std::optional<Header> header;
  std::vector<std::string_view> cells;
  for (Lines ahead = lines; ahead.number() < max_title_lines;) {
    const auto line = ahead.next();
    if (!line) break;
    if (const auto found = header_in(*line)) {
      header = found;
      lines = ahead;
    } else if (header) {
      split_cells(*line, header->separator, cells);
      if (std::ranges::any_of(cells,
                              [](auto cell) { return parse_integer<std::uint64_t>(cell).has_value(); })) {
        break;
      }
    }
  }
  if (!header) {
    throw BadInput("neither a blocksched trace nor a table with a header that names sm, entry and exit");
  }
  return *header;
}

/// A counter printed as a signed 32-bit integer may be negative.
std::uint64_t counter_in(std::string_view cell, char separator) {
  if (!cell.starts_with('-')) return whole_number(cell, separator);
  const auto magnitude = whole_number(cell.substr(1), separator);
  if (magnitude > counter_period / 2) throw BadInput(fmt::format("'{}' is no cycle count", cell));
  return (counter_period - magnitude) % counter_period;
}

BlockRecord block_in(const std::vector<std::string_view>& cells, const Header& header) {
  const bool spare_cells =
      cells.size() > header.cells && std::any_of(cells.begin() + static_cast<std::ptrdiff_t>(header.cells),
                                                 cells.end(), [](auto cell) { return !cell.empty(); });
  // Without separators, a missing cell shifts those behind it.
  const auto needed = header.separator == ' ' ? header.cells : std::ranges::max(header.columns) + 1;
  if (cells.size() < needed || spare_cells) {
    throw BadInput(fmt::format("{} cells where the header has {}", cells.size(), header.cells));
  }
  const auto sm = whole_number(cells[header.columns[0]], header.separator);
  if (sm > max_sm_id) throw BadInput(fmt::format("{} is no SM id; the limit is {}", sm, max_sm_id));
  const BlockRecord block{counter_in(cells[header.columns[1]], header.separator),
                          counter_in(cells[header.columns[2]], header.separator), 0,
                          static_cast<std::uint16_t>(sm)};
  // A wrap seldom lands on 0, and then only just behind the entry.
  if (block.exit == 0 && block.entry < counter_period - counter_period / 4096) {
    throw BadInput("the exit is 0, as in a record that was never written");
  }
  if (block.exit < block.entry &&
      (block.entry >= counter_period || block.entry - block.exit < counter_period / 2)) {
    throw BadInput(fmt::format("exit {} lies before entry {}", block.exit, block.entry));
  }
  if (block.exit > block.entry && block.exit - block.entry > longest_time) {
    throw BadInput(fmt::format("exit {} lies weeks behind entry {}", block.exit, block.entry));
  }
  return block;
}

/// A row may begin with a spreadsheet's error, such as #N/A or ####.
bool is_comment(const std::vector<std::string_view>& cells, const Header& header) {
  const auto first = cells.front();
  if (!first.starts_with('#')) return false;
  return cells.size() < header.cells || first.size() == 1 ||
         first.find_first_not_of("#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?") != std::string_view::npos ||
         first == "#0";
}

/// A last line with no line end may have lost digits: of its exit, which would pass for a wrap, or of its
/// entry or SM, which would put it far from that SM's other blocks.
bool looks_cut_off(const std::vector<BlockRecord>& blocks) {
  const auto& last = blocks.back();
  std::uint64_t others = 0;
  std::uint64_t first_entry = UINT64_MAX;
  std::uint64_t last_exit = 0;
  std::uint64_t longest = 0;
  for (const auto& block : std::span(blocks).first(blocks.size() - 1)) {
    longest = std::max(longest, block.exit - block.entry);
    if (block.sm != last.sm) continue;
    ++others;
    first_entry = std::min(first_entry, block.entry);
    last_exit = std::max(last_exit, block.exit);
  }
  if (blocks.size() > 1 && (last.exit - last.entry) / 2 > std::max(longest, counter_period / 128)) {
    return true;
  }
  if (others < 2) return false;
  const auto span = last_exit - first_entry;
  return (last.entry > last_exit && last.entry - last_exit > span) ||
         (last.exit < first_entry && first_entry - last.exit > span);
}

/// The range of the ids in a column `block`, which alone can show that rows were left out in a regular way.
class BlockIds {
 public:
  void add(const std::vector<std::string_view>& cells, const Header& header) {
    if (!header.block_column || *header.block_column >= cells.size()) return;
    if (const auto id = parse_integer<std::uint32_t>(cells[*header.block_column])) {
      lowest_ = std::min<std::uint64_t>(lowest_, *id);
      end_ = std::max(end_, std::uint64_t{*id} + 1);
    }
  }
  [[nodiscard]] std::uint64_t missing(std::uint64_t rows) const {
    return end_ > lowest_ + rows ? end_ - lowest_ - rows : 0;
  }

 private:
  std::uint64_t lowest_ = UINT32_MAX;
  std::uint64_t end_ = 0;
};

}  // namespace

Trace parse_block_table(std::string_view text) {
  if (trimmed(text, " \t\r\n").empty()) throw BadInput("the file is empty");
  if (text.find('\0') != std::string_view::npos) {
    throw BadInput("neither a blocksched trace nor UTF-8 text; save a spreadsheet as CSV in UTF-8");
  }
  Lines lines(text);
  const auto header = find_header(lines);

  std::vector<BlockRecord> blocks;
  BlockIds ids;
  std::vector<std::string_view> cells;
  while (const auto line = lines.next()) {
    if (trimmed(*line, " \t,;|\"`-:=+\x1a").empty()) continue;
    split_cells(*line, header.separator, cells);
    if (is_comment(cells, header)) continue;
    try {
      blocks.push_back(block_in(cells, header));
      blocks.back().block = static_cast<std::uint32_t>(blocks.size() - 1);
      ids.add(cells, header);
    } catch (const BadInput& error) {
      if (const auto again = header_in(*line); again && again->columns == header.columns) continue;
      throw BadInput(fmt::format("line {}: {}{}", lines.number(), error.what(),
                                 lines.unterminated() ? "; the file may be cut off" : ""));
    }
  }
  if (blocks.empty()) throw BadInput("the table has a header but no rows");
  unwrap_counters(blocks);
  if (lines.unterminated() && looks_cut_off(blocks)) {
    throw BadInput(fmt::format("line {}: the file seems cut off within this line; if not, end the line",
                               lines.number()));
  }
  const auto missing = ids.missing(blocks.size());
  return {.blocks = std::move(blocks), .missing_blocks = missing};
}

}  // namespace blocksched
