#include "analysis/formats/rules_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "analysis/formats/delimited.h"
#include "analysis/formats/files.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr SizeLimit size_limit{1 << 16, "64 KiB for thresholds"};
constexpr std::size_t max_line_length = 1000;
constexpr std::string_view around_cells = " \t=,;\"'";

Override parse_override(const std::string& text, const std::string& origin) {
  static const std::regex form(R"((?:(.*?)[\s=,;"']+)??(?:(\d+(?:\.\d+|,\d\d?)?|\.\d+)\s*%|off))",
                               std::regex::icase);
  std::smatch parts;
  if (text.size() > max_line_length || !std::regex_match(text, parts, form)) {
    throw BadInput(fmt::format("{:.200}: expected PATTERN=5% with the percent sign, or PATTERN=off", origin));
  }
  const std::string pattern(trimmed(parts[1].str(), around_cells));
  if (parts[1].matched && pattern.empty()) throw BadInput(origin + ": the pattern is empty");
  Override rule{Pattern(pattern, origin), !parts[1].matched, std::nullopt};
  if (!parts[2].matched) return rule;
  auto number = parts[2].str();
  std::ranges::replace(number, ',', '.');
  const double percent = std::strtod(number.c_str(), nullptr);
  if (percent <= 0 || percent > 1000) throw BadInput(origin + ": a threshold lies above 0% and up to 1000%");
  rule.threshold = percent / 100;
  return rule;
}

void add_file(const std::string& file, std::vector<Override>& overrides) {
  static const std::regex header(R"([\s,;"']*pattern[\s=,;"']+threshold)", std::regex::icase);
  const auto bytes = read_file(file, size_limit);
  if (bytes.find('\0') != std::string::npos) throw BadInput(file + ": not UTF-8 text");
  std::vector<std::pair<std::size_t, std::string>> rules;
  Lines lines(without_byte_order_mark(bytes));
  while (const auto line = lines.next()) {
    std::string text(trimmed(line->substr(0, line->find('#')), " \t\"'"));
    text.erase(text.find_last_not_of(around_cells) + 1);
    if (text.size() <= max_line_length && std::regex_match(text, header)) {
      // What stands above a header is a title, unless it looks like a rule.
      std::erase_if(rules, [](const auto& above) {
        return !above.second.ends_with('%') && !above.second.ends_with("off");
      });
    } else if (!text.empty()) {
      rules.emplace_back(lines.number(), std::move(text));
    }
  }
  if (rules.empty()) throw BadInput(file + ": it holds no threshold");
  for (const auto& [number, text] : rules) {
    overrides.push_back(parse_override(text, fmt::format("{}, line {} ({:.100})", file, number, text)));
  }
}

}  // namespace

Rules rules_from(const RuleFlags& flags) {
  Rules rules;
  for (const auto& text : flags.judge) rules.also_judged.emplace_back(text, "--judge=" + text);
  std::vector<Override> all;
  if (!flags.file.empty()) add_file(flags.file, all);
  for (const auto& text : flags.thresholds) all.push_back(parse_override(text, "--threshold=" + text));
  std::ranges::copy_if(all, std::back_inserter(rules.overrides), &Override::general);
  std::ranges::remove_copy_if(all, std::back_inserter(rules.overrides), &Override::general);
  return rules;
}

}  // namespace blocksched
