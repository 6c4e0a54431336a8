#include "analysis/estimators/traced_in_program.h"

#include <algorithm>
#include <cmath>

namespace blocksched {
namespace {

using GridShape = std::pair<std::uint64_t, std::uint32_t>;
using ByShape = std::map<GridShape, std::vector<const WorkRecord*>>;

// How far a kernel may lie from where its predecessor puts it: for its own start, and for the clocks' drift.
constexpr double slack_ns = 20'000;
constexpr double drift = 1e-3;
constexpr std::size_t launches_tried = 16;

/// A traced kernel has the probe among its parameters, unless it has C linkage.
ByShape kernels_by_shape(const Program& program) {
  const auto traced = program.names_where([](const std::string& name) {
    return name.find("blocksched::") != std::string::npos || name.find('(') == std::string::npos;
  });
  ByShape shapes;
  for (const auto& work : program.work) {
    if (work.kind == WorkKind::kernel && is_timed(work) && traced[work.name]) {
      shapes[{work.amount, work.block_size}].push_back(&work);
    }
  }
  for (auto& [shape, kernels] : shapes) std::ranges::sort(kernels, {}, &WorkRecord::begin);
  return shapes;
}

std::span<const WorkRecord* const> candidates(const ByShape& shapes, const Launch& launch) {
  const auto found = shapes.find({launch.record.blocks, launch.record.block_size});
  if (found == shapes.end()) return {};
  return found->second;
}

/// Calls `found` for each launch with a kernel where the one before leads. Returns how far they were, in all.
template <class Found>
double follow(std::span<const Launch* const> launches, const WorkRecord& first, const ByShape& shapes,
              Found found) {
  double distance = std::abs(ns_in(first) - ns_in(launches.front()->period));
  auto known = std::pair(launches.front()->period.begin, first.begin);
  for (const auto* const launch : launches) {
    const auto expected = known.second + (launch->period.begin - known.first);
    const auto kernels = candidates(shapes, *launch);
    const auto off = [expected](const WorkRecord* kernel) {
      return std::abs(ns_between(expected, kernel->begin));
    };
    auto nearest = std::ranges::lower_bound(kernels, expected, {}, &WorkRecord::begin);
    if (nearest != kernels.begin() && (nearest == kernels.end() || off(nearest[-1]) < off(*nearest))) {
      --nearest;
    }
    const double allowed = slack_ns + drift * ns_between(known.first, launch->period.begin);
    if (nearest == kernels.end() || off(*nearest) > allowed) {
      distance += allowed;
      continue;
    }
    distance += off(*nearest);
    known = {launch->period.begin, (*nearest)->begin};
    found(launch, *nearest);
  }
  return distance;
}

using KernelOfLaunch = std::map<const Launch*, const WorkRecord*>;

KernelOfLaunch kernels_of(const Recording& recording, const Program& program) {
  if (!recording.process || recording.process->pid != program.pid) return {};
  const auto shapes = kernels_by_shape(program);
  std::vector<const Launch*> launches;
  for (const auto& launch : recording.launches) {
    if (!launch.period.empty() && !candidates(shapes, launch).empty()) launches.push_back(&launch);
  }
  if (launches.empty()) return {};
  std::ranges::sort(launches, {}, [](const Launch* launch) { return launch->period.begin; });

  // The last one too, since the first few of a steady loop would fit anywhere in it.
  std::vector tried(launches.begin(), launches.begin() + static_cast<std::ptrdiff_t>(
                                                             std::min(launches.size(), launches_tried)));
  tried.push_back(launches.back());
  const WorkRecord* best = nullptr;
  double least = HUGE_VAL;
  for (const auto* const first : candidates(shapes, *launches.front())) {
    const double distance = follow(tried, *first, shapes, [](const Launch*, const WorkRecord*) {});
    if (distance < least) std::tie(best, least) = std::pair(first, distance);
  }
  KernelOfLaunch kernels;
  follow(launches, *best, shapes,
         [&kernels](const Launch* launch, const WorkRecord* kernel) { kernels[launch] = kernel; });
  if (2 * kernels.size() <= launches.size()) kernels.clear();
  return kernels;
}

std::uint64_t shift_into(const Launch& launch, const WorkRecord& kernel) {
  // One that lost blocks is known from its start only.
  const auto spare =
      (kernel.end - kernel.begin) - std::min(kernel.end - kernel.begin, launch.period.length());
  return kernel.begin + (launch.blocks.size() == launch.record.blocks ? spare / 2 : 0) - launch.period.begin;
}

}  // namespace

Alignment::Alignment(const Session& session, std::span<const Program> programs) {
  for (const auto* const process : session.processes) {
    for (const auto& program : programs) {
      for (const auto& [launch, kernel] : kernels_of(*process, program)) {
        shifts_[launch->period.begin] = shift_into(*launch, *kernel);
      }
    }
  }
}

std::uint64_t Alignment::shift_of(const Launch& launch) const {
  const auto after = shifts_.upper_bound(launch.period.begin);
  return (after == shifts_.begin() ? after : std::prev(after))->second;
}

}  // namespace blocksched
