#include "analysis/estimators/program_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/stats/descriptive.h"

namespace blocksched {
namespace {

/// The rows of one name, by the program that has each.
using Alike = std::vector<std::pair<std::size_t, const ProgramRow*>>;

/// Without listing them, since each of many ranks may have names of its own.
Mean with_zeros(const Mean& mean, std::size_t zeros) {
  if (zeros == 0) return mean;
  const int count = mean.count + static_cast<int>(zeros);
  const double value = mean.value * mean.count / count;
  const double squares =
      std::pow(mean.deviation, 2) * (mean.count - 1) + mean.value * value * static_cast<double>(zeros);
  return {value, count, std::sqrt(squares / (count - 1))};
}

void add_column(ProgramRow& row, const Alike& alike, std::size_t column, OverRanks rule,
                std::size_t programs) {
  std::vector<double> values;
  std::vector<std::size_t> owners;
  for (const auto& [program, one] : alike) {
    if (const auto value = one->values[column]) {
      values.push_back(*value);
      owners.push_back(program);
    }
  }
  if (values.empty()) {
    row.values.emplace_back();
    row.spreads.emplace_back();
    return;
  }
  const auto greatest = std::ranges::max_element(values);
  Spread spread{.greatest = *greatest,
                .greatest_at = owners[static_cast<std::size_t>(greatest - values.begin())]};
  const auto zeros = rule == OverRanks::amount ? programs - alike.size() : 0;
  const auto all = with_zeros(mean_of(values), zeros);
  spread.least = std::min(std::ranges::min(values), zeros > 0 ? 0 : HUGE_VAL);
  spread.deviation = all.deviation;
  row.spreads.emplace_back(spread);
  row.values.emplace_back(all.value);
  if (rule == OverRanks::least) row.values.back() = spread.least;
  if (rule == OverRanks::greatest) row.values.back() = spread.greatest;
}

ProgramRow mean_row(const ProgramTable& table, const Alike& alike, std::size_t programs) {
  ProgramRow row{alike.front().second->name, {}};
  // Where no process counts as 0, the mean of a few would pass for that of all.
  if (table.upright && alike.size() < programs) {
    row.name += fmt::format(" ({} of {} processes)", alike.size(), programs);
  }
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    add_column(row, alike, column, table.columns[column].over_ranks, programs);
  }
  return row;
}

}  // namespace

void order_rows(ProgramTable& table, std::span<const std::size_t> parents) {
  auto& rows = table.rows;
  const auto top = rows.size();
  const auto parent_of = [&](std::size_t row) {
    return parents.empty() || parents[row] == row ? top : parents[row];
  };
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t row) {
    return std::tuple(parent_of(row), table.upright ? 0 : -rows[row].values[table.lead].value_or(0), row);
  });
  std::vector<ProgramRow> ordered;
  ordered.reserve(rows.size());
  std::vector<std::pair<std::size_t, std::size_t>> to_come{
      {top, 0}};  // Rows, with the depth of their children.
  while (!to_come.empty()) {
    const auto [row, depth] = to_come.back();
    to_come.pop_back();
    if (row != top) ordered.emplace_back(std::move(rows[row])).depth = depth - 1;
    const auto children = std::ranges::equal_range(order, row, {}, parent_of);
    for (auto child = children.end(); child != children.begin();) to_come.emplace_back(*--child, depth + 1);
  }
  rows = std::move(ordered);
}

std::vector<ProgramTable> over_ranks(std::span<const std::vector<ProgramTable>* const> programs) {
  std::vector<ProgramTable> means;
  for (const auto& model : *programs.front()) {
    std::map<std::pair<std::size_t, std::string_view>, std::size_t> places;
    std::vector<Alike> rows;
    std::vector<std::size_t> parents;
    for (std::size_t program = 0; program < programs.size(); ++program) {
      std::vector<std::size_t> above;
      for (const auto& row : (*programs[program])[means.size()].rows) {
        above.resize(row.depth);
        const auto [place, fresh] =
            places.try_emplace({above.empty() ? SIZE_MAX : above.back(), row.name}, rows.size());
        if (fresh) {
          parents.push_back(above.empty() ? rows.size() : above.back());
          rows.emplace_back();
        }
        rows[place->second].emplace_back(program, &row);
        above.push_back(place->second);
      }
    }
    auto& table = means.emplace_back(
        ProgramTable{model.key, model.title, model.columns, {}, model.lead, model.upright});
    for (const auto& alike : rows) table.rows.push_back(mean_row(table, alike, programs.size()));
    order_rows(table, parents);
  }
  return means;
}

}  // namespace blocksched
