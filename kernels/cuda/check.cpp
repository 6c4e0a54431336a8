#include "kernels/cuda/check.h"

#include <filesystem>
#include <string>

namespace blocksched::cuda {

namespace {

std::string explained(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return "too little free memory; nvidia-smi shows what holds the GPU's";
    case cudaErrorNoKernelImageForDevice:
      return "this build has no code for this GPU; build afresh without CUDAARCHS (before Turing, with CUDA "
             "12), and unset CUDA_FORCE_PTX_JIT";
    case cudaErrorUnsupportedPtxVersion:
      return "the driver is too old to compile this build's PTX; update it, or build with an older toolkit";
    default:
      return cudaGetErrorString(status);
  }
}

}  // namespace

void check(cudaError_t status, std::source_location where) {
  if (status == cudaSuccess) return;
  throw Error(explained(status) + " (" + cudaGetErrorName(status) + " at " +
              std::filesystem::path(where.file_name()).filename().string() + ':' +
              std::to_string(where.line()) + ')');
}

}  // namespace blocksched::cuda
