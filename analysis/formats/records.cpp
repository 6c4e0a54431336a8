#include "analysis/formats/records.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/formats/delimited.h"

namespace blocksched {

std::string records_csv(const std::vector<Record>& records) {
  std::string text;
  for (const auto& record : records) {
    std::vector<std::string> keys;
    std::vector<std::string> cells;
    for (const auto& item : record.items()) {
      keys.push_back(item.key());
      cells.emplace_back();
      if (item.value().is_string()) {
        cells.back() = csv_text(item.value().get<std::string>());
      } else if (auto plain = item.value().dump(); plain != "null") {  // As an infinity is written too.
        cells.back() = std::move(plain);
      }
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(keys, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string records_csv(const std::vector<Record>& records, const Record& like) {
  if (!records.empty()) return records_csv(records);
  const auto text = records_csv(std::vector(1, like));
  return text.substr(0, text.find('\n') + 1);
}

}  // namespace blocksched
