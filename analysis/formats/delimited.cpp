#include "analysis/formats/delimited.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_line_bytes = 1 << 24;
constexpr std::string_view no_break_space = "\u00a0";

std::string_view unpadded(std::string_view cell) {
  const auto is_padding = [](char c) { return c == ' ' || c == '\t' || c == '"' || c == '\''; };
  while (!cell.empty() && is_padding(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
  return cell;
}

/// Digits in groups of three, parted by `mark`.
std::optional<std::uint64_t> grouped(std::string_view text, std::string_view mark) {
  auto at = text.find(mark);
  if (at == 0 || at > 3 || text.starts_with('0')) return std::nullopt;
  std::string digits(text.substr(0, at));
  for (; at < text.size(); at += mark.size() + 3) {
    if (!text.substr(at).starts_with(mark) || text.size() < at + mark.size() + 3) return std::nullopt;
    digits += text.substr(at + mark.size(), 3);
  }
  return parse_integer<std::uint64_t>(digits);
}

/// As numpy's savetxt writes integers. A double holds them exactly below 2^53.
std::uint64_t scientific(std::string_view cell, std::size_t e) {
  std::string digits(cell.substr(0, e));
  const auto point = std::min(digits.find_first_of(".,"), digits.size());
  digits.erase(point, 1);
  const auto exponent = parse_integer<std::uint8_t>(trimmed(cell.substr(e + 1), "+"));
  if (!exponent || digits.find_first_not_of("0123456789") != npos) {
    throw BadInput(fmt::format("'{:.40}' is no whole number", cell));
  }
  const auto whole = point + *exponent;
  const auto value = parse_integer<std::uint64_t>(std::string_view(digits).substr(0, whole));
  if (whole > digits.size() || !value || *value >= std::uint64_t{1} << 53) {
    throw BadInput(fmt::format("'{:.40}' has lost digits; save the column as whole numbers", cell));
  }
  if (digits.find_first_not_of('0', whole) != npos) {
    throw BadInput(fmt::format("'{:.40}' is no whole number", cell));
  }
  return *value;
}

}  // namespace

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  std::size_t end = 0;
  for (; end < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r'; ++end) {
    if (rest_[end] != '"' || (end > 0 && std::string_view(",;\t|\"").find(rest_[end - 1]) == npos)) continue;
    if (const auto closing = rest_.find('"', end + 1); closing != npos) end = closing;
  }
  const auto line = rest_.substr(0, end);
  unterminated_ = end == rest_.size();
  rest_.remove_prefix(end);
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
  ++number_;
  if (line.size() > max_line_bytes) {
    throw BadInput(fmt::format("line {} is longer than the limit of 16 MiB", number_));
  }
  return line;
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool blanks = separator == ' ';
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      if (line[i] == '"') quoted = !quoted;
      if (quoted || (line[i] != separator && (!blanks || line[i] != '\t'))) continue;
    }
    if (!blanks || i > start) cells.push_back(unpadded(line.substr(start, i - start)));
    start = i + 1;
  }
}

std::uint64_t whole_number(std::string_view cell, char separator) {
  if (const auto plain = parse_integer<std::uint64_t>(cell)) return *plain;
  while (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
  while (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.empty()) throw BadInput("a cell is empty");
  if (cell.starts_with("0x") || cell.starts_with("0X")) {
    if (const auto value = parse_integer<std::uint64_t>(cell.substr(2), 16)) return *value;
  } else if (const auto e = cell.find_first_of("eE"); e != npos && e > 0) {
    return scientific(cell, e);
  }

  // One mark with three digits behind it reads two ways, unless the file's commas show its convention.
  const auto last = cell.find_last_of(".,");
  if (last != npos && last == cell.find_first_of(".,") && grouped(cell, cell.substr(last, 1)) &&
      (separator != ',' || cell[last] != ',')) {
    throw BadInput(fmt::format("'{}' could be a fraction or thousands; save it as plain digits", cell));
  }
  const auto integer = [](std::string_view text) {
    auto value = parse_integer<std::uint64_t>(text);
    for (const std::string_view mark : {",", ".", " ", "'", "_", "\u00a0", "\u202f", "\u2019"}) {
      if (!value) value = grouped(text, mark);
    }
    return value;
  };
  if (const auto value = integer(cell)) return *value;
  if (last != npos && cell.find_first_not_of('0', last + 1) == npos) {
    if (const auto value = integer(cell.substr(0, last))) return *value;
  }
  throw BadInput(fmt::format("'{:.40}' is no whole number", cell));
}

std::string csv_number(std::optional<double> value) { return value ? fmt::format("{:.10g}", *value) : ""; }

std::string csv_text(std::string_view text) {
  std::string cell;
  if (!text.empty() && std::string_view("=+-@\t\r").find(text.front()) != npos) cell += '\'';
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"\t\r\n") == npos ? cell : '"' + cell + '"';
}

}  // namespace blocksched
