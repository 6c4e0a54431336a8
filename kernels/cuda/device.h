// The GPUs that CUDA shows to this process.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/cuda/check.h"

namespace blocksched::cuda {

/// Throws an `Error` that says why, if there is none.
int device_count();

cudaDeviceProp device_properties(int device);

/// In the form 01234567-89ab-…, to which nvidia-smi prefixes GPU- or MIG-.
std::string uuid_text(const cudaUUID_t& uuid);

/// The GPU of that `uuid_text`, if this process sees it.
std::optional<int> device_with(const std::string& uuid);

/// The newest CUDA that the driver supports, or 0 with no driver.
int driver_version();

/// 13000 is "13.0".
std::string version_text(int version);

/// Whether this process is a client of MPS. Drivers before CUDA 12.3 do not say.
std::optional<bool> uses_mps(int device);

std::string compute_mode(int device);

}  // namespace blocksched::cuda
