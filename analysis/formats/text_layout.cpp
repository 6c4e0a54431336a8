#include "analysis/formats/text_layout.h"

#include <algorithm>
#include <sstream>

#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr std::size_t line_width = 110;
constexpr std::size_t gutter = 2;
// A wider cell sticks out, so that one long name does not pad every row.
constexpr std::size_t widest_column = 400;

std::size_t width(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

std::string padding_of(std::string_view text, std::size_t column) {
  std::string padding(column - std::min(column, width(text)), ' ');
  return padding;
}

}  // namespace

std::string bold(const std::string& text, bool colour) {
  return colour ? "\x1b[1m" + text + "\x1b[0m" : text;
}

std::string aligned(const std::vector<TextRow>& rows, TableLayout layout) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::clamp(width(row[i]), widths[i], widest_column);
    }
  }
  std::string text;
  std::size_t first = 1;
  while (!widths.empty() && (text.empty() || first < widths.size())) {
    std::size_t last = first;
    for (auto used = gutter + widths[0]; last < widths.size(); ++last) {
      used += gutter + widths[last];
      if (layout.banded && used > line_width && last > first) break;
    }
    if (first > 1) text += '\n';
    for (const auto& row : rows) {
      std::string line = std::string(gutter, ' ') + row[0] + padding_of(row[0], widths[0]);
      for (auto i = first; i < std::min(last, row.size()); ++i) {
        const auto padding = padding_of(row[i], widths[i]);
        line += std::string(gutter, ' ') + (i < layout.flush_left ? row[i] + padding : padding + row[i]);
      }
      line.erase(line.find_last_not_of(' ') + 1);
      text += printable(line) + '\n';
    }
    first = last;
  }
  return text;
}

std::string wrapped(const std::string& paragraph, std::string_view indent) {
  std::istringstream words(printable(paragraph));
  std::string text;
  std::string line(indent);
  bool fresh = true;
  for (std::string word; words >> word; fresh = false) {
    if (!fresh && width(line) + 1 + width(word) > line_width) {
      text += line + '\n';
      line = std::string(indent) + "  " + word;
    } else {
      line += (fresh ? "" : " ") + word;
    }
  }
  return text + line + '\n';
}

}  // namespace blocksched
