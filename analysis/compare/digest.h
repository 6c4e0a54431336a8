// The little of a run that comparisons need, so that thousands of runs fit in memory.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/compare/net_of_host.h"
#include "analysis/compare/rules.h"
#include "analysis/model/run.h"
#include "analysis/stats/descriptive.h"

namespace blocksched {

struct Reading {
  Metric metric;
  std::optional<Mean> mean{};
  std::optional<BesideControl> beside_control{};
  bool judged = false;
  std::optional<double> threshold{};    ///< The user's.
  std::vector<std::size_t> named_by{};  ///< Which of the rules apply: first `also_judged`, then `overrides`.
};

struct RowDigest {
  std::string name;
  int revision = 1;
  std::map<std::string, std::int64_t> axes{};
  std::vector<Axis> sweeps{};
  Status status = Status::ok;
  std::optional<std::string> reason{};
  int processes = 0;  ///< That ran, disturbed ones included.
  int disturbed = 0;
  std::optional<double> sm_clock_mhz{};
  std::vector<Reading> readings{};

  [[nodiscard]] const Reading* reading(const std::string& metric) const;
};

struct SmValue {
  std::uint32_t sm = 0;
  std::optional<int> gpc;
  double value = 0;  ///< The median over the processes.
};

/// Empty if the table has no such column.
std::vector<SmValue> medians_by_sm(const Result& result, const std::string& table, const std::string& column);

/// The mean gaps in cycles, of the chip's map or a turnaround row.
std::vector<SmValue> sm_gaps(const Result& result);

struct Digest {
  std::string file;
  Environment environment;
  int processes = 0;
  int repetitions = 1;
  bool partial = false;
  std::vector<RowDigest> rows{};
  std::vector<SmValue> sms{};

  [[nodiscard]] const RowDigest* row(const std::string& name) const;
  /// The judged metrics' shares of the budget for false alarms.
  [[nodiscard]] std::size_t shares() const;
  /// The median over the rows, as measured.
  [[nodiscard]] std::optional<double> sm_clock_mhz() const;
  /// What keeps a row that this GPU supports from being whole, to follow "it".
  [[nodiscard]] std::optional<std::string> flaw(const RowDigest& of) const;
};

/// Keeps the main metrics and those that the rules name. In a run with no judged row, every row is judged.
Digest digest_of(const Run& run, std::string file, const Rules& rules);

/// Throws `BadInput` for a rule that applies in none of these runs, as after a typing error.
void check_rules_apply(const Rules& rules, std::span<const Digest> runs);

}  // namespace blocksched
