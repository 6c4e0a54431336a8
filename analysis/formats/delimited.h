// Lines, cells and whole numbers of delimited text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blocksched {

/// Takes LF, CRLF and CR as line ends, outside the quotes of a cell.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  /// Throws `BadInput` for a line of many megabytes, whose cells might not fit in memory.
  std::optional<std::string_view> next();
  [[nodiscard]] std::size_t number() const { return number_; }
  /// The latest line was the last, and had no line end.
  [[nodiscard]] bool unterminated() const { return unterminated_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
  bool unterminated_ = false;
};

/// Fills `cells`, without their padding and quotes. A space as the separator stands for any run of blanks.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// Takes grouped digits, a zero fraction, hexadecimal, and an exponent that has lost no digit. Throws
/// `BadInput` for anything else, and for a text such as 1.234 that could be a fraction or a thousand.
std::uint64_t whole_number(std::string_view cell, char separator);

/// A cell that stays text in a spreadsheet.
std::string csv_text(std::string_view text);

/// Ten digits, or an empty cell.
std::string csv_number(std::optional<double> value);

}  // namespace blocksched
