// Which kernels were on the GPU, and on an SM, at the same time. Preempted blocks do not count.
#pragma once

#include <map>
#include <vector>

#include "analysis/estimators/session.h"

namespace blocksched {

/// In order, and joined where they are no more than `bridge` apart.
std::vector<Period> merged(std::vector<Period> periods, std::uint64_t bridge);

/// The time that at least one of them covers.
std::uint64_t length_of(std::vector<Period> periods);

/// For each launch that shared the GPU: when other traced launches were running during it.
using Neighbours = std::map<const Launch*, std::vector<Period>>;

Neighbours neighbours_in(const Session& session);

/// When the launch had blocks on each SM. Gaps up to `bridge` are ignored.
std::map<std::uint16_t, std::vector<Period>> stays_of(const Launch& launch, std::uint64_t bridge);

struct Overlap {
  KernelId first;
  KernelId second;  ///< The first again, for launches of one kernel.
  std::uint64_t on_gpu_ns = 0;
  std::map<std::uint16_t, std::uint64_t> on_sm_ns{};
};

struct Sharing {
  std::vector<Overlap> overlaps{};  ///< The longest first.
  std::uint64_t together_ns = 0;    ///< During which several processes had blocks on the GPU.
  bool interleaved = false;         ///< A launch of one process began before one of another had ended.
  std::size_t switches = 0;         ///< From one process to another.
  std::optional<double>
      turn_ns{};  ///< The median time from one switch to the next, if any process came back.
};

/// Throws `BadInput` where more pairs overlap than memory should hold.
Sharing sharing_in(const Session& session, const Neighbours& neighbours);

}  // namespace blocksched
