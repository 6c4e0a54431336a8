#include "analysis/compare/rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/error.h"

namespace blocksched {
namespace {

constexpr std::size_t max_length = 1000;
constexpr std::size_t max_copies = 1000;

/// At most how many copies of anything the counts in braces make, or more than the limit.
std::size_t copies_in(std::string_view pattern) {
  std::size_t copies = 1;
  for (auto at = pattern.find('{'); at != std::string_view::npos && copies <= max_copies;
       at = pattern.find('{', at + 1)) {
    std::size_t most = 1;
    std::size_t count = 0;
    for (const char c : pattern.substr(at + 1, pattern.find_first_not_of("0123456789,", at + 1) - at - 1)) {
      count = c == ',' ? 0 : std::min(10 * count + static_cast<std::size_t>(c - '0'), max_copies + 1);
      most = std::max(most, count);
    }
    copies *= most;
  }
  return copies;
}

}  // namespace

Pattern::Pattern(std::string text, std::string origin) : origin_(std::move(origin)) {
  if (text.size() > max_length) {
    throw BadInput(fmt::format("{:.60}: longer than the limit of {} characters", origin_, max_length));
  }
  if (copies_in(text) > max_copies) {
    throw BadInput(
        fmt::format("{}: its counts in braces multiply to more than the limit of {}", origin_, max_copies));
  }
  try {
    std::ranges::replace(text, ' ', '/');  // As the tables print a metric.
    if (text.empty()) text = ".";
    // A search that backtracks takes exponential time for (a*)*b, and the stack for a long name. libstdc++
    // has one that does not, and matching the whole name spares it a start from every letter.
    const auto syntax =
        std::regex::extended | std::regex::icase | std::regex::nosubs | std::regex_constants::__polynomial;
    expression_.assign(text, syntax);  // Brackets around it would mend a)(b.
    expression_.assign(".*(" + text + ").*", syntax);
  } catch (const std::regex_error&) {
    throw BadInput(
        fmt::format("{}: '{}' is no extended regular expression, as ^launch/.*graph is", origin_, text));
  }
}

bool Pattern::names(const std::string& benchmark, const Metric& metric) const {
  if (is_main(metric) && std::regex_match(benchmark, expression_)) return true;
  // A minor metric counts only where the match needs its name.
  return std::regex_match(benchmark + '/' + metric.name, expression_) &&
         (is_main(metric) || !std::regex_match(benchmark + "/?", expression_));
}

bool Pattern::matches(std::string name) const {
  std::ranges::replace(name, ' ', '/');
  return std::regex_match(name, expression_);
}

double default_threshold(const Metric& metric, bool between_cards) {
  if (depends_on_machine(metric)) return machine_threshold;
  if (metric.noise == Noise::extreme) return 0.05;
  return between_cards ? 0.02 : 0.01;
}

}  // namespace blocksched
