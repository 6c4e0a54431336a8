#include "kernels/cuda/driver.h"

#include "kernels/cuda/check.h"

namespace blocksched::cuda {

// The two APIs give their common errors the same numbers.
void check(CUresult status, std::source_location where) { check(static_cast<cudaError_t>(status), where); }

}  // namespace blocksched::cuda
