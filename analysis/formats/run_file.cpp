#include "analysis/formats/run_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/formats/google_benchmark.h"
#include "analysis/formats/json_numbers.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr SizeLimit run_size_limit{std::uintmax_t{256} << 20, "256 MiB for a run"};
constexpr int max_depth = 64;
constexpr std::size_t max_parts = 20'000'000;  // A run at the size limit has about 12 million.
constexpr std::size_t max_metrics = 256;
constexpr std::size_t max_name_bytes = 1000;

std::string_view without_code(std::string_view message) { return message.substr(message.find("] ") + 2); }

/// Each list, object or string would take the parser up to eighty bytes.
void check_structure(std::string_view text) {
  int depth = 0;
  std::size_t parts = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      ++at;
      while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else {
      depth -= static_cast<int>(c == ']' || c == '}');
      continue;
    }
    if (depth > max_depth) {
      throw BadInput(
          fmt::format("not a blocksched run: it is nested deeper than the limit of {}", max_depth));
    }
    if (++parts > max_parts) {
      throw BadInput(fmt::format(
          "not a blocksched run: it has more lists, objects and strings than the limit of {}", max_parts));
    }
  }
}

Json parse_json(std::string_view text) {
  if (is_trace_file(text)) throw BadInput("a trace, not a run; read it with `blocksched analyze`");
  if (text.size() > run_size_limit.bytes) {
    throw BadInput(fmt::format("larger than the limit of {}", run_size_limit.words));
  }
  if (trimmed(text, " \t\r\n").empty()) throw BadInput("the file is empty");
  if (text.find('\0') != std::string_view::npos) throw BadInput("not UTF-8 text, as a run file is");
  check_structure(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) throw BadInput("the file is cut off: its JSON ends early");
    throw BadInput(
        fmt::format("not JSON, as a run file is (a table of stamps is for `blocksched analyze`): {:.200}",
                    without_code(error.what())));
  }
}

template <class Columns>
bool all_of_size(const Columns& columns, std::size_t size) {
  return std::ranges::all_of(columns, [size](const auto& column) { return column.second.size() == size; });
}

struct ArraysAgree {
  bool operator()(const Sweep& sweep) const { return sweep.blocks.size() == sweep.time_ns.size(); }
  bool operator()(const Quantiles& samples) const { return samples.levels.size() == samples.values.size(); }
  bool operator()(const Histogram& bins) const { return bins.cycles.size() == bins.counts.size(); }
  bool operator()(const SmTable& table) const { return all_of_size(table.columns, table.sm.size()); }
  bool operator()(const Table& table) const {
    return table.columns.empty() || all_of_size(table.columns, table.columns.begin()->second.size());
  }
};

[[noreturn]] void refuse_damaged(const std::string& how) { throw BadInput("a damaged run: " + how); }

bool is_sound(const Histogram& bins) {
  constexpr std::uint64_t most = std::uint64_t{1} << 52;
  std::uint64_t sum = 0;
  return std::ranges::adjacent_find(bins.cycles, std::greater_equal<>()) == bins.cycles.end() &&
         (bins.cycles.empty() || bins.cycles.back() <= most) &&
         std::ranges::all_of(bins.counts, [&sum](std::uint64_t count) {
           return count > 0 && count <= most && (sum += count) <= most;
         });
}

/// Of two with one name, some outputs would give the first, and others both.
template <class Item>
void check_names(const std::vector<Item>& items, std::size_t most, const std::string& what) {
  if (items.size() > most) {
    throw BadInput(fmt::format("{} {} are more than the limit of {}", items.size(), what, most));
  }
  std::set<std::string_view> names;
  for (const auto& item : items) {
    if (item.name.size() > max_name_bytes) {
      throw BadInput(
          fmt::format("one of the {} has a name longer than the limit of {} bytes", what, max_name_bytes));
    }
    if (!names.insert(item.name).second) {
      refuse_damaged(fmt::format("two {} are named '{}'", what, item.name));
    }
  }
}

void check_row(const Result& result) {
  check_names(result.metrics, max_metrics, "metrics of " + result.name);
  std::set<std::string_view> findings;
  for (const auto& process : result.processes) {
    if (const auto mhz = process.sm_clock_mhz.value_or(1); mhz < 1 || mhz > 1e5) {
      refuse_damaged(fmt::format("{} MHz in {} is no SM's clock", mhz, result.name));
    }
    for (const auto& finding : process.findings) findings.insert(finding.name);
    if (std::max(process.metrics.size(), findings.size()) > max_metrics) {
      throw BadInput(
          fmt::format("{} has more metrics or findings than the limit of {}", result.name, max_metrics));
    }
    for (const auto& [name, observation] : process.observations) {
      if (!std::visit(ArraysAgree{}, observation)) {
        refuse_damaged(fmt::format("the arrays of '{}' in {} differ in length", name, result.name));
      }
      if (const auto* const bins = std::get_if<Histogram>(&observation);
          bins != nullptr && !is_sound(*bins)) {
        refuse_damaged(fmt::format("'{}' in {} is no histogram", name, result.name));
      }
    }
  }
}

Run run_from(const Json& document) {
  if (!document.contains("blocksched")) {
    if (document.is_array() && !document.empty() && document.front().contains("results")) {
      throw BadInput(
          "a summary from --format=json, not a run; `blocksched export --format=run` writes a run");
    }
    if (document.contains("benchmarks") && document.contains("devices")) {
      throw BadInput("an nvbench file, not a blocksched run");
    }
    if (document.contains("benchmarks")) {
      throw BadInput("another program's Google Benchmark file, not a blocksched run");
    }
    throw BadInput("not a blocksched run: it has no key 'blocksched'");
  }
  const auto& body = document.at("blocksched");
  if (const auto version = field<int>(body, "format_version"); version != run_format_version) {
    throw BadInput(fmt::format("run format {}, and this blocksched reads format {}; use a newer release",
                               version, run_format_version));
  }
  auto run = body.get<Run>();
  check_names(run.results, max_rows, "rows");
  std::ranges::for_each(run.results, check_row);
  return run;
}

}  // namespace

bool is_run_file(std::string_view text) {
  return trimmed(text, "\xEF\xBB\xBF \t\r\n").starts_with('{') &&
         text.find("\"blocksched\"") != std::string_view::npos &&
         text.find("\"format_version\"") != std::string_view::npos;
}

std::string run_file_text(const Run& run) {
  Json document = google_benchmark_projection(run);
  document["blocksched"] = run;
  document["blocksched"]["format_version"] = run_format_version;
  return json_text(document);
}

Run parse_run(std::string_view text, const std::string& file) {
  try {
    return run_from(parse_json(text));
  } catch (const Json::exception& error) {
    throw BadInput(fmt::format("{}: a damaged run: {:.200}", file, without_code(error.what())));
  } catch (const OddNumber& error) {
    throw BadInput(fmt::format("{}: a damaged run: {:.200}", file, error.what()));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", file, error.what()));
  }
}

Run load_run(const std::string& file) { return parse_run(read_file(file, run_size_limit), file); }

}  // namespace blocksched
