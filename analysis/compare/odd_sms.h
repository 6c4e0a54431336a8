// SMs that stand out, on chips whose healthy SMs differ by a third.
#pragma once

#include <span>
#include <vector>

#include "analysis/compare/digest.h"

namespace blocksched {

struct OddSm {
  const Digest* gpu = nullptr;
  SmValue sm;
  double usual_cycles = 0;
  const char* usual_for = "";  ///< Whose gap that is.
};

/// An SM is held against its own GPC and against the slowest SMs of like GPUs, and never against an SM of the
/// same number: every chip has its own pattern of disabled ones.
std::vector<OddSm> odd_sms(std::span<const Digest* const> like_gpus, std::size_t among);

}  // namespace blocksched
