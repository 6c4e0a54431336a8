// Tests that call CUPTI on a machine with no driver, as the programs never do.
#pragma once

#if BLOCKSCHED_HAVE_CUDA
#include "kernels/cuda/device.h"
#endif

namespace blocksched::test {

inline constexpr const char* cupti_needs_driver =
    "with no driver, the CUPTI of CUDA 13.2 overflows its stack";

inline bool can_call_cupti() {
#if BLOCKSCHED_HAVE_CUDA && CUDART_VERSION >= 13010
  return cuda::driver_version() != 0;
#else
  return true;
#endif
}

}  // namespace blocksched::test
