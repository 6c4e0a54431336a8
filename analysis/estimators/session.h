// The traced processes of one GPU, on one timeline.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/estimators/sm_identity.h"

namespace blocksched {

struct KernelId {
  std::size_t process = 0;
  std::size_t kernel = 0;

  auto operator<=>(const KernelId&) const = default;
};

/// An SM as the timeline knows it. One whose id could not be matched belongs to its process alone.
struct Place {
  std::size_t process = 0;
  std::uint16_t sm = 0;

  auto operator<=>(const Place&) const = default;
};

struct Session {
  std::vector<Recording*> processes;
  std::vector<SmMatch> matches{};  ///< Of each process with the first.
  Period period{};
  std::uint64_t error_ns = 0;  ///< A record's true start is up to this much later than it says.

  /// Each process's pid, with its place among all the files where pids repeat, as for one process on two
  /// GPUs. The file stands for an unknown pid.
  std::vector<std::string> names{};

  [[nodiscard]] bool timed() const { return processes.front()->process.has_value(); }
  [[nodiscard]] Place place_of(std::size_t process, const Launch& launch, std::uint16_t sm) const {
    if (process == 0) return {0, sm};
    const auto found = matches[process].same.find(&launch);
    return {found == matches[process].same.end() || found->second.contains(sm) ? process : 0, sm};
  }
  /// With the process, if there are several.
  [[nodiscard]] std::string name_of(KernelId kernel) const;
  [[nodiscard]] std::string name_of(Place place) const;
};

/// Flags the preempted records. A recording that is not on the common timer is a session by itself.
std::vector<Session> sessions_of(std::span<Recording> recordings);

}  // namespace blocksched
