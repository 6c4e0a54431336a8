// Records when every block or warp of your kernels ran. Needs C++17 and CUDA 12; docs/tracer.md is the
// manual.
//
//   __global__ void scale(float* x, int n, blocksched::Probe probe) {
//     BLOCKSCHED_TRACE(probe);
//     ...
//   }
//
//   blocksched::Tracer tracer("scale.trace");
//   tracer.launch("scale", scale, {grid, block}, x, n);
//
// With BLOCKSCHED_TRACE_OFF defined, the kernel is the untraced one and the tracer only launches.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "probe.cuh"

#ifndef BLOCKSCHED_TRACE_OFF
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "ledger.cuh"
#endif

namespace blocksched {

enum class Records { blocks, warps };

struct TracerOptions {
  Records records = Records::blocks;  ///< With `warps`, the blocks too.
  /// Of GPU memory, for the launches between two flushes. A block takes 16 bytes and 8 for each warp.
  std::size_t bytes = std::size_t{256} << 20;
  std::size_t graph_bytes = std::size_t{64} << 20;  ///< The same for replays of graphs.
};

/// What goes between <<< and >>>.
struct LaunchConfig {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

#ifdef BLOCKSCHED_TRACE_OFF
inline namespace untraced {

class Tracer {
 public:
  explicit Tracer(const std::string& /*path*/, const TracerOptions& /*options*/ = {}) {}

  template <class... Parameters>
  Probe probe(const std::string& /*name*/, void (* /*kernel*/)(Parameters...),
              const LaunchConfig& /*config*/) {
    return {};
  }

  template <class... Parameters, class... Arguments>
  void launch(const std::string& /*name*/, void (*kernel)(Parameters...), const LaunchConfig& config,
              Arguments&&... arguments) {
    kernel<<<config.grid, config.block, config.shared_bytes, config.stream>>>(
        std::forward<Arguments>(arguments)..., Probe{});
  }

  void flush() {}
  void close() {}
};

}  // namespace untraced
#else
inline namespace traced {

/// Belongs to the GPU that is current when it is made. Any thread may call it. Only `flush` and `close` wait
/// for the GPU. Its own failures throw `std::runtime_error`.
class Tracer {
 public:
  /// {pid} in the path becomes the process's id.
  explicit Tracer(const std::string& path, const TracerOptions& options = {})
      : ledger_(std::in_place, path, options.records == Records::warps, options.bytes, options.graph_bytes) {}
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  ~Tracer() {
    try {
      close();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
  }

  /// As kernel<<<config>>>(arguments..., probe), and like that it leaves an error to `cudaGetLastError`.
  template <class... Parameters, class... Arguments>
  void launch(const std::string& name, void (*kernel)(Parameters...), const LaunchConfig& config,
              Arguments&&... arguments) {
    const std::shared_lock no_flush(flushing_);
    const Probe own = plan(name, reinterpret_cast<const void*>(kernel), config);
    kernel<<<config.grid, config.block, config.shared_bytes, config.stream>>>(
        std::forward<Arguments>(arguments)..., own);
  }

  /// For one launch that you make yourself, in just this configuration and before the next flush.
  template <class... Parameters>
  Probe probe(const std::string& name, void (*kernel)(Parameters...), const LaunchConfig& config) {
    const std::shared_lock no_flush(flushing_);
    return plan(name, reinterpret_cast<const void*>(kernel), config);
  }

  /// Waits for the GPU, moves the records to the file, and frees their room. No traced graph may be launched,
  /// and no stream captured, until it returns.
  void flush() {
    const std::unique_lock alone(flushing_);
    if (ledger_) ledger_->flush();
  }

  /// Flushes and ends the file, as the destructor does. Later launches are not traced.
  void close() {
    const std::unique_lock alone(flushing_);
    if (!ledger_) return;
    try {
      ledger_->flush();
      ledger_->end();
    } catch (...) {
      release();
      throw;
    }
    warn(ledger_->losses().dropped,
         "the buffer was full. Flush more often, or raise TracerOptions::bytes or graph_bytes");
    warn(ledger_->losses().missing,
         "the launch failed or had another shape than given, or the kernel lacks BLOCKSCHED_TRACE");
    release();
  }

 private:
  Probe plan(const std::string& name, const void* kernel, LaunchConfig config) {
    if (!ledger_) return {};
    const trace::Extent extent{{config.grid.x, config.grid.y, config.grid.z},
                               {config.block.x, config.block.y, config.block.z}};
    trace::LaunchRecord record{extent.blocks(), extent.threads(),
                               static_cast<std::uint32_t>(config.shared_bytes)};
    record.grid = extent.grid;
    record.block = extent.block;
    // A configuration that fails here fails again in the launch, which is where the caller looks.
    if (int blocks = 0;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(extent.threads()),
                                                      config.shared_bytes) == cudaSuccess) {
      record.blocks_per_sm = static_cast<std::uint32_t>(blocks);
    }
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (config.stream == nullptr) config.stream = cudaStreamPerThread;
#endif
    const std::scoped_lock alone(planning_);
    return {ledger_->plan({name, extent, record}, config.stream)};
  }

  void release() {
    if (!ledger_) return;
    const auto entered = trace::enter(ledger_->context());
    ledger_.reset();
  }

  void warn(std::uint64_t blocks, const char* why) const {
    if (blocks == 0 || !ledger_) return;
    std::fprintf(stderr, "blocksched: warning: %s lacks %s blocks: %s\n", ledger_->path().c_str(),
                 std::to_string(blocks).c_str(), why);
  }

  std::shared_mutex flushing_;
  std::mutex planning_;
  std::optional<trace::Ledger> ledger_;
};

}  // namespace traced
#endif

}  // namespace blocksched
