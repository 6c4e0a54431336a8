// CUPTI's profiler functions, looked up at run time so that a program which counts nothing never loads it.
#pragma once

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "kernels/cuda/counters/counters.h"

namespace blocksched::cuda::cupti {

/// Throws `NoCounters`, as `check` does.
void* symbol(const char* name);
void check(CUptiResult status, const char* function);

template <class Parameters>
CUptiResult attempt(const char* function, Parameters& parameters) {
  return reinterpret_cast<CUptiResult (*)(Parameters*)>(symbol(function))(&parameters);
}

/// For clean-up, after `symbol` has worked once.
template <class Parameters>
void release(const char* function, Parameters parameters) noexcept {  // NOLINT(bugprone-exception-escape)
  attempt(function, parameters);
}

/// Returns the parameters, with CUPTI's answers in them.
template <class Parameters>
Parameters call(const char* function, Parameters parameters) {
  check(attempt(function, parameters), function);
  return parameters;
}

/// Knows a chip's metrics, and gathers a set of them.
class Host {
 public:
  /// `available` may be empty.
  Host(const std::string& chip, const std::vector<std::uint8_t>& available);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  [[nodiscard]] CUpti_Profiler_Host_Object* get() const { return object_; }
  /// All at once, since each call begins another pass. False for a name that it does not know.
  [[nodiscard]] bool add(std::vector<const char*> metrics) const;
  [[nodiscard]] std::vector<std::uint8_t> configuration() const;

 private:
  CUpti_Profiler_Host_Object* object_;
};

std::vector<const char*> names_of(const std::vector<CounterMetric>& metrics);

struct Identity {
  std::string chip;
  std::vector<std::uint8_t> available;
};

Identity identify(int device);

}  // namespace blocksched::cuda::cupti
