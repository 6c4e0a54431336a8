// A metric describes itself, so that tables and exports need to know no benchmark.
#pragma once

#include <array>
#include <string>

#include "analysis/model/names.h"

namespace blocksched {

enum class Better { lower, higher, neither };
enum class Side { device, host };

/// How a value varies between processes: a fit or mean of many blocks, a single launch, or an extreme. A
/// `machine` value is as steady as the first on one machine, and may be another on the next.
enum class Noise { steady, machine, launch, extreme };

/// A benchmark's one headline and its `judged` metrics are those fit for comparing runs. The table adds the
/// `shown` ones, and the `diagnostic` ones on request.
enum class Role { headline, judged, shown, diagnostic };

constexpr auto names_of(Better) { return std::array{"lower", "higher", "neither"}; }
constexpr auto names_of(Side) { return std::array{"device", "host"}; }
constexpr auto names_of(Noise) { return std::array{"steady", "machine", "launch", "extreme"}; }
constexpr auto names_of(Role) { return std::array{"headline", "judged", "shown", "diagnostic"}; }

struct Metric {
  std::string name;
  std::string unit;
  std::string meaning;
  Role role = Role::diagnostic;
  Noise noise = Noise::steady;
  Better better = Better::lower;
  Side side = Side::device;
};

inline bool is_main(const Metric& metric) {
  return metric.role == Role::headline || metric.role == Role::judged;
}

}  // namespace blocksched
