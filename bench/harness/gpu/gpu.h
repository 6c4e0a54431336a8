// The GPU as experiments see it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/cpus.h"
#include "bench/harness/experiment.h"
#include "bench/harness/gpu/gate.h"
#include "bench/harness/planning.h"
#include "kernels/cuda/nvml.h"
#include "kernels/cuda/resources.h"
#include "kernels/probes/kernel.h"

namespace blocksched {

class Gpu : public Instrument {
 public:
  /// Takes the value of --device, and pins the calling thread.
  explicit Gpu(const std::string& device);

  [[nodiscard]] const GpuEnvironment& environment() const override { return environment_; }
  Watch watch(std::uint64_t cycles) override;
  std::vector<std::string> throttle_reasons() override;

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] const Cpus& cpus() const { return cpus_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  std::mt19937& random() { return random_; }
  Gate& gate() { return gate_; }

  /// While it lives, launches go to another stream, which may reach fewer SMs.
  class Redirect {
   public:
    Redirect(Gpu& gpu, cudaStream_t stream, std::optional<int> sm_count = std::nullopt);
    Redirect(const Redirect&) = delete;
    Redirect& operator=(const Redirect&) = delete;
    ~Redirect();

   private:
    Gpu* gpu_;
    cudaStream_t stream_;
    int sm_count_;
  };

  /// Device memory that stays valid until the next call.
  template <class T>
  std::span<T> scratch(std::size_t count) {
    return scratch_.reserve<T>(count);
  }

  /// A word of host memory that kernels can write.
  volatile std::uint32_t* flag() { return flag_.reserve<std::uint32_t>(1).data(); }

  /// Left to a kernel's first launch, loading it could wait for a closed gate or enter a timing.
  const cudaFuncAttributes& load(const void* kernel);

  /// Blocks an SM by the occupancy API.
  int occupancy(const void* kernel, int block_size, int shared_bytes);

  /// By the occupancy API; 0 on a GPU without clusters.
  unsigned largest_cluster(const void* kernel, int block_size, int shared_bytes);

  /// Brings the context, once, into the state of `Wear::streams`.
  void wear_streams();

  /// Throws `Unsupported` if the GPU or its software lacks the feature.
  void require(Feature feature) const;

  template <class... Parameters>
  void launch(const probes::Kernel<Parameters...>& kernel, const probes::Shape& shape,
              std::type_identity_t<Parameters>... arguments) {
    load(kernel.address());
    cuda::check(kernel.launch(shape, stream_, arguments...));
  }

  template <class T>
  void clear(std::span<T> memory) {
    cuda::check(cudaMemsetAsync(memory.data(), 0, memory.size_bytes(), stream_));
  }

  void synchronize() const { cuda::check(cudaStreamSynchronize(stream_)); }

  /// Waits for all that was launched in the stream.
  template <class T>
  std::vector<T> download(std::span<T> from) {
    std::vector<T> to(from.size());
    cuda::check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDeviceToHost, stream_));
    synchronize();
    return to;
  }

  std::vector<double> time_each(std::size_t count, const std::function<void(std::size_t)>& enqueue) {
    return gate_.time_each(stream_, count, enqueue);
  }

 private:
  int device_;
  cudaDeviceProp properties_;
  Cpus cpus_;
  DeviceLimits limits_;
  cuda::Nvml nvml_;
  cuda::Stream own_stream_;
  cudaStream_t stream_;
  Gate gate_;
  cuda::Event watch_start_ = cuda::make_event();
  cuda::Event watch_end_ = cuda::make_event();
  cuda::DeviceBuffer scratch_;
  cuda::MappedBuffer flag_;
  std::map<const void*, cudaFuncAttributes> loaded_;
  bool worn_ = false;
  std::mt19937 random_{std::random_device{}()};
  GpuEnvironment environment_;
};

}  // namespace blocksched
