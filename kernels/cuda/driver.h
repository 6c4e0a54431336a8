// The driver API, looked up at run time so that the programs start without a driver.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>
#include <dlfcn.h>

#include <source_location>

namespace blocksched::cuda {

inline void* driver_symbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : dlsym(library, name);
}

/// Null where the driver is too old to have it.
template <class Function>
Function driver_function(const char* name) {
  return reinterpret_cast<Function>(driver_symbol(name));
}

void check(CUresult status, std::source_location where = std::source_location::current());

}  // namespace blocksched::cuda
