// The tracer's CUDA context. Choosing a device instead would replace the caller's context for good, or make
// one on a GPU that the program never uses.
#pragma once

#include "device_side.cuh"

namespace blocksched::trace {

/// Whether it succeeded. The runtime finds the function, so that programs need not link the driver's library,
/// and finds none once the process is past its CUDA's end.
template <class Argument>
bool call_driver(const char* name, Argument argument) {
  void* address = nullptr;
#if CUDART_VERSION >= 13000
  const auto status = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
#else
  const auto status = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  return status == cudaSuccess && address != nullptr &&
         reinterpret_cast<int (*)(Argument)>(address)(argument) == 0;
}

/// Null if the thread has none.
inline void* current_context() {
  void* context = nullptr;
  return call_driver("cuCtxGetCurrent", &context) ? context : nullptr;
}

struct LeaveContext {
  void operator()(void* context) const { call_driver("cuCtxPopCurrent", &context); }
};

/// Makes it current for as long as the result lives. That is empty if it cannot be done.
inline std::unique_ptr<void, LeaveContext> enter(void* context) {
  return std::unique_ptr<void, LeaveContext>(call_driver("cuCtxPushCurrent", context) ? context : nullptr);
}

}  // namespace blocksched::trace
