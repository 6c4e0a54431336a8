// The environment variables by which tools attach to a CUDA program.
#pragma once

namespace blocksched {

inline constexpr const char* cuda_injection = "CUDA_INJECTION64_PATH";
inline constexpr const char* nvtx_injection = "NVTX_INJECTION64_PATH";
inline constexpr const char* nsight_compute_variable = "NV_COMPUTE_PROFILER_PERFWORKS_DIR";
inline constexpr const char* sanitizer_variable = "NV_SANITIZER_INJECTION_PORT_BASE";

}  // namespace blocksched
