// How long does the launch call keep the host?
//
// Each call of a one-thread empty kernel is timed alone, in bursts too short to fill the launch queue, over
// several streams in turn. The first call of a burst, which finds the GPU idle, is left out. The time
// includes one read of the host's clock and nothing of the kernel.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>

#include "analysis/model/error.h"
#include "bench/harness/gpu/gpu_experiment.h"
#include "bench/harness/gpu/launches.h"
#include "kernels/cuda/driver.h"
#include "kernels/probes/empty.h"
#include "kernels/probes/signal.h"

namespace blocksched {
namespace {

using Call = std::function<void(cudaStream_t)>;

constexpr int burst = 16;
constexpr std::chrono::milliseconds duration(10);

Call call_with_argument(Gpu& gpu, int bytes) {
  if (bytes > 4096) gpu.require(Feature::large_arguments);
  const void* const kernel = probes::kernel_with_argument(bytes);
  if (kernel == nullptr) {
    throw Unsupported(
        fmt::format("kernels are compiled for {} bytes", fmt::join(probes::argument_sizes, ", ")));
  }
  gpu.load(kernel);
  return
      [kernel, argument = std::vector<char>(static_cast<std::size_t>(bytes))](cudaStream_t stream) mutable {
        void* address = argument.data();
        cuda::check(probes::launch_address(kernel, {}, stream, &address));
      };
}

Call call_for(Gpu& gpu, const Case& benchmark) {
  if (const auto bytes = benchmark.axis("argument_bytes")) return call_with_argument(gpu, *bytes);
  const auto kernel = probes::empty_kernel();
  if (benchmark.variant == "driver_api") {
    cudaFunction_t function = nullptr;
    cuda::check(cudaGetFuncBySymbol(&function, kernel.address()));
    return [function,
            launch = cuda::driver_function<PFN_cuLaunchKernel_v4000>("cuLaunchKernel")](cudaStream_t stream) {
      cuda::check(launch(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
    };
  }
  probes::Shape shape;
  if (benchmark.variant == "cooperative") {
    gpu.require(Feature::cooperative_launch);
    shape.mode = probes::Mode::cooperative;
  } else if (benchmark.variant == "cluster") {
    gpu.require(Feature::clusters);
    shape = {.grid = 2, .mode = probes::Mode::cluster, .cluster_size = 2};
  }
  return [kernel, shape](cudaStream_t stream) { cuda::check(kernel.launch(shape, stream)); };
}

std::vector<double> time_calls(const Call& call, bool default_stream, const std::shared_future<void>& start) {
  const auto streams = cuda::make_streams(4);

  start.wait();
  return sample_for(duration, [&](std::vector<double>& samples, std::size_t stretch) {
    cudaStream_t stream = default_stream ? nullptr : streams[stretch % streams.size()].get();
    call(stream);
    for (int i = 0; i < burst; ++i) samples.push_back(host_time([&] { call(stream); }));
    cuda::check(cudaStreamSynchronize(stream));
  });
}

std::vector<Samples> observe(Gpu& gpu, const Case& benchmark) {
  const auto call = call_for(gpu, benchmark);
  const auto threads = static_cast<std::size_t>(benchmark.axis("host_threads").value_or(1));
  const std::span cpus = gpu.cpus().usable;
  if (threads > cpus.size()) {
    throw Unsupported(fmt::format("each thread needs a CPU, and the job has {} for this GPU", cpus.size()));
  }

  std::vector<std::future<std::vector<double>>> others;
  std::promise<void>
      go;  // Declared last: if anything throws, its end releases the threads before they are awaited.
  const auto start = go.get_future().share();
  for (std::size_t thread = 1; thread < threads; ++thread) {
    std::promise<void> placed;
    const auto is_placed = placed.get_future();
    others.push_back(std::async(std::launch::async, [&, thread, start, placed = std::move(placed)]() mutable {
      auto own = std::move(placed);
      run_on(cpus.subspan(thread, 1));
      cuda::check(cudaSetDevice(gpu.device()));
      own.set_value();
      return time_calls(call, false, start);
    }));
    is_placed.wait();
  }
  go.set_value();
  auto samples = time_calls(call, benchmark.variant == "default_stream", start);
  for (auto& other : others) std::ranges::copy(other.get(), std::back_inserter(samples));
  return {{"time", "ns", samples}};
}

const Registration registration({
    .name = "launch/call",
    .question = "How long does the launch call keep the host?",
    .position = 100,
    .variants = {many_streams(), many_streams("driver_api"), many_streams("default_stream"),
                 many_streams("cooperative"), many_streams("cluster"),
                 many_streams("", {{"argument_bytes", {256, 4096, 32764}, 1, 32764}}),
                 many_streams("", {{"host_threads", {2, 4, 8}, 1, 256}})},
    .judged = {""},
    .metrics = time_metrics("time of one launch call", Side::host),
    .measure = observe_then(observe, estimate_times),
});

}  // namespace
}  // namespace blocksched
