// One GPU's results: the plain record that feeds every table and export.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/model/environment.h"
#include "analysis/model/metric.h"
#include "analysis/model/observations.h"
#include "analysis/model/warning.h"

namespace blocksched {

enum class Status { ok, disturbed, unsupported, failed, not_run };

constexpr auto names_of(Status) { return std::array{"ok", "disturbed", "unsupported", "failed", "not run"}; }

/// An answer that is a word and not a number, such as which limit binds.
struct Finding {
  std::string name;
  std::string value;
  std::string why;
  bool caveat = true;  ///< The row's headline is not what its name suggests.
};

/// What one process made of one benchmark.
struct ProcessResult {
  Status status = Status::ok;
  std::optional<std::string> reason{};  ///< Why it is unsupported or failed.
  std::optional<double> sm_clock_mhz{};
  int attempts = 1;
  std::map<std::string, double> metrics{};
  std::vector<Finding> findings{};
  std::vector<Warning> warnings{};
  std::map<std::string, Observation> observations{};

  /// Null if there is no observation of that name and shape.
  template <class Shape>
  [[nodiscard]] const Shape* observed(const std::string& name) const {
    const auto found = observations.find(name);
    return found == observations.end() ? nullptr : std::get_if<Shape>(&found->second);
  }

  /// Records something that makes this measurement's numbers unfit for use.
  void disturb(Warning warning) {
    status = Status::disturbed;
    warnings.push_back(std::move(warning));
  }
};

struct Axis {
  std::string name;
  std::vector<std::int64_t> values;

  auto operator<=>(const Axis&) const = default;
};

/// The benchmark that tells a slower host from a slower driver.
inline constexpr const char* host_control = "launch/host_control";

/// One benchmark, over all processes.
struct Result {
  std::string name;
  std::string experiment;
  std::string question;
  int revision = 1;     ///< Rises when a change of method moves the numbers.
  bool judged = false;  ///< A comparison gives verdicts on this row unless it is told otherwise.
  std::map<std::string, std::int64_t> axes{};
  std::vector<Axis> sweeps{};  ///< Inner sweeps whose values the user replaced.
  std::vector<Metric> metrics{};
  std::vector<ProcessResult> processes{};

  /// Null if the benchmark has none.
  [[nodiscard]] const Metric* headline() const {
    const auto found = std::ranges::find(metrics, Role::headline, &Metric::role);
    return found == metrics.end() ? nullptr : &*found;
  }

  /// Null if the benchmark has no such metric.
  [[nodiscard]] const Metric* metric(std::string_view wanted) const {
    const auto found = std::ranges::find(metrics, wanted, &Metric::name);
    return found == metrics.end() ? nullptr : &*found;
  }
};

/// The observation of each undisturbed process that has it.
template <class Shape>
std::vector<const Shape*> observations_of(const Result& result, const std::string& name) {
  std::vector<const Shape*> all;
  for (const auto& process : result.processes) {
    const auto* const one = process.observed<Shape>(name);
    if (process.status == Status::ok && one != nullptr) all.push_back(one);
  }
  return all;
}

struct Run {
  Environment environment;
  int processes = 0;  ///< As asked for. A check against a baseline adds more to undecided rows.
  int repetitions = 1;
  bool partial = false;
  double wall_time_s = 0;
  std::vector<Result> results;

  /// Null if the run has no such benchmark.
  [[nodiscard]] const Result* result(std::string_view name) const {
    const auto found = std::ranges::find(results, name, &Result::name);
    return found == results.end() ? nullptr : &*found;
  }
};

}  // namespace blocksched
