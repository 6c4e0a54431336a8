#include "analysis/formats/program_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "analysis/formats/kernel_text.h"
#include "analysis/formats/program_flaws.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

constexpr std::size_t most_rows = 12;
constexpr std::size_t most_ranges = 40;
constexpr std::size_t longest_name = 48;

std::string bytes_text(double bytes) {
  const auto* unit = "B";
  for (const auto* const larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (bytes < 1024) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{:.{}f} {}", bytes, unit[0] == 'B' || bytes >= 100 ? 0 : 2, unit);
}

std::string value_text(std::optional<double> value, Measure measure) {
  if (!value) return "";
  switch (measure) {
    case Measure::ns:
      return *value >= 1e9 ? fmt::format("{:.2f} s", *value / 1e9) : time_text(*value);
    case Measure::bytes:
      return bytes_text(*value);
    case Measure::share:
      return percent(*value);
    case Measure::count:
      return fmt::format("{:.{}f}", *value, *value == std::round(*value) || *value >= 1000 ? 0 : 1);
    default:
      return std::abs(*value) >= 1000 ? fmt::format("{:.0f}", *value) : fmt::format("{:.4g}", *value);
  }
}

const TextRow spread_header{"lowest", "highest", "highest in"};

void add_spread(TextRow& cells, const JobAnalysis& job, const ProgramRow& row, std::size_t column,
                Measure measure) {
  if (row.spreads.empty()) return;
  const auto& spread = row.spreads[column];
  cells.push_back(spread ? value_text(spread->least, measure) : "");
  cells.push_back(spread ? value_text(spread->greatest, measure) : "");
  const bool differ = spread && spread->least < spread->greatest;
  cells.push_back(differ ? process_name(*job.programs[spread->greatest_at].program) : "");
}

void add_upright(Document& document, const JobAnalysis& job, const ProgramTable& table,
                 const ProgramRow& row) {
  std::vector<TextRow> lines{{table.rows.size() > 1 ? row.name : "", row.spreads.empty() ? "value" : "mean"}};
  if (!row.spreads.empty()) std::ranges::copy(spread_header, std::back_inserter(lines.front()));
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto& column = table.columns[i];
    const bool usual = column.measure != Measure::bytes || column.key.starts_with("to_device") ||
                       column.key.starts_with("to_host");
    if (!row.values[i] || (row.values[i] == 0 && !usual)) continue;
    add_spread(lines.emplace_back(TextRow{column.label, value_text(row.values[i], column.measure)}), job, row,
               i, column.measure);
  }
  document.table(lines);
}

/// The greatest rows with all above them in their tree.
std::vector<bool> rows_shown(const ProgramTable& table, std::size_t most) {
  std::vector<std::pair<double, std::size_t>> sizes;
  sizes.reserve(table.rows.size());
  for (const auto& row : table.rows) sizes.emplace_back(-row.values[table.lead].value_or(0), sizes.size());
  const auto end = sizes.begin() + static_cast<std::ptrdiff_t>(std::min(most, sizes.size()));
  std::ranges::nth_element(sizes, end);
  std::vector<bool> shown(sizes.size());
  for (const auto& [size, row] : std::span(sizes.begin(), end)) shown[row] = true;
  std::size_t depth = 0;
  for (auto row = shown.size(); row-- > 0;) {
    if (table.rows[row].depth < depth) shown[row] = true;
    if (shown[row]) depth = table.rows[row].depth;
  }
  return shown;
}

void add_rows(Document& document, const JobAnalysis& job, const ProgramTable& table, const Output& output) {
  std::vector<TextRow> lines{{""}};
  for (const auto& column : table.columns) lines.front().push_back(column.label);
  if (job.programs.size() > 1) {
    std::ranges::copy(spread_header, std::back_inserter(lines.front()));
    lines.front().end()[-3] += " " + table.columns[table.lead].label;
  }
  const auto most = table.key == "ranges" || table.key == "series" ? most_ranges : most_rows;
  const auto shown = rows_shown(table, output.all ? SIZE_MAX : most);
  for (std::size_t row = 0; row < shown.size(); ++row) {
    if (!shown[row]) continue;
    const auto& one = table.rows[row];
    const bool whole = output.all || table.key == "series";
    auto& cells = lines.emplace_back(
        TextRow{std::string(2 * one.depth, ' ') + (whole ? one.name : brief_name(one.name))});
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      cells.push_back(value_text(one.values[i], table.columns[i].measure));
    }
    add_spread(cells, job, one, table.lead, table.columns[table.lead].measure);
  }
  document.table(lines);
  if (const auto rest = shown.size() + 1 - lines.size(); rest > 0) {
    document.paragraph(
        fmt::format("{} with less time not shown; analyze --all has them.", counted(rest, "row")));
  }
}

std::string lead_of(const JobAnalysis& job) {
  std::set<std::string> names;
  std::set<std::string> gpus;
  for (const auto& one : job.programs) {
    names.insert(one.program->name);
    for (const auto& [device, gpu] : one.program->gpus) gpus.insert(gpu.name);
  }
  const auto listed = [](const std::set<std::string>& all) {
    return all.empty() ? "no GPU" : some_of({all.begin(), all.end()}, {});
  };
  const auto what = fmt::format("{} on {}", listed(names), listed(gpus));
  if (job.programs.size() > 1) {
    return fmt::format("{}: means of {} processes. A minimum or maximum is that of all.", what,
                       job.programs.size());
  }
  const auto& program = *job.programs.front().program;
  auto lead = fmt::format("{}: {}, {}", program.file, what, process_name(program));
  if (program.exit_status) lead += fmt::format(", exit status {}", *program.exit_status);
  if (program.signal) lead += fmt::format(", ended by signal {}", *program.signal);
  return lead + '.';
}

std::string remark_on(const ProgramTable& table, const JobAnalysis& job) {
  const auto& cost = job.programs.front().program->cost;
  if (table.key == "gpus" && !job.diagnosed) {
    return "With a run of this GPU (--run=run.json), this says why it idled and what would help.";
  }
  if (table.key == "gpus" && cost) {
    return fmt::format(
        "Recording added {} to a launch, and {} a node to a graph's. The savings are net of that, at the "
        "speed that the host had meanwhile; on a shared host, record more than once.",
        time_text(cost->launch_ns), time_text(cost->node_ns));
  }
  if (table.key == "calls" &&
      (job.programs.front().program->status.flags & trace::StatusRecord::all_calls) == 0) {
    return "Calls that only read a variable, such as cudaGetDevice, are recorded with --all_calls.";
  }
  if (table.key == "dispatch_bound") {
    return "Savings are for the same threads in blocks so many times as large. They are upper limits: memory "
           "or arithmetic may bind first.";
  }
  return "";
}

std::vector<std::string> meanings_in(const Program& program) {
  std::set<std::string> lines;
  for (const auto& series : program.series) {
    if (!series.meaning.empty()) lines.insert(series.name + ": " + series.meaning);
  }
  return {lines.begin(), lines.end()};
}

}  // namespace

std::string process_name(const Program& program) {
  return program.ranks != 1 ? fmt::format("rank {}", program.rank) : fmt::format("process {}", program.pid);
}

std::string brief_name(const std::string& name) {
  if (name.size() <= longest_name) return name;
  constexpr std::string_view anonymous = "(anonymous namespace)";
  std::string text;
  for (auto at = name.starts_with("void ") ? std::strlen("void ") : 0; at < name.size(); ++at) {
    if (name.compare(at, 2, "::") != 0) {
      text += name[at];
      continue;
    }
    if (text.ends_with(anonymous)) text.resize(text.size() - anonymous.size());
    while (in_word(text, text.size() - 1) || text.ends_with('_')) text.pop_back();
    ++at;
  }
  if (text.size() <= longest_name) return text;
  auto cut = longest_name - 1;
  while (cut > 0 && (text[cut] & 0xc0) == 0x80) --cut;
  return text.substr(0, cut) + "…";
}

Document job_document(const JobAnalysis& job, const Output& output, bool with_flaws) {
  Document document;
  document.paragraph(lead_of(job));
  if (with_flaws) document.list(flaws_in(job));
  for (const auto& table : job.tables()) {
    if (table.rows.empty()) {
      if (job.any_diagnosed() && table.key.ends_with("_bound")) document.heading(table.title + ": none");
      continue;
    }
    document.heading(table.title);
    if (table.upright) {
      for (const auto& row : table.rows) add_upright(document, job, table, row);
    } else {
      add_rows(document, job, table, output);
    }
    if (const auto remark = remark_on(table, job); !remark.empty()) document.paragraph(remark);
    if (table.key == "series") document.list(meanings_in(*job.programs.front().program));
  }
  return document;
}

}  // namespace blocksched
