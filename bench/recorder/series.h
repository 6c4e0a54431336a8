// A GPU's time series. The launcher takes them, so that they cost the program no time and outlast its crash.
#pragma once

#include <memory>
#include <thread>

#include "bench/recorder/options.h"
#include "bench/recorder/trace_sink.h"
#include "kernels/cuda/counters/counters.h"
#include "kernels/cuda/nvml.h"

namespace blocksched::recorder {

/// Samples until it is destroyed. What cannot be had becomes a problem in the trace.
class GpuSeries {
 public:
  /// `device` is the program's number for the GPU.
  GpuSeries(std::uint32_t device, const std::string& uuid, TraceSink& sink);

  void prepare_counters(const Options& options);
  void start_counters();

 private:
  void keep_sensing(const std::stop_token& stop);
  void keep_counting(const std::stop_token& stop);
  bool decode();

  std::uint32_t device_;
  std::string uuid_;
  TraceSink* sink_;
  cuda::Nvml nvml_;
  std::unique_ptr<cuda::Sampler> sampler_;
  std::vector<std::uint64_t> counter_series_;
  std::jthread sensing_;
  std::jthread counting_;
};

}  // namespace blocksched::recorder
