// How soon does one kernel follow another on the device?
//
// A short and a long chain of one-thread kernels are queued behind a gate and timed by events; their
// difference, a kernel, is one sample, free of the host and of what a chain costs once. So the tail is that
// of chains, not of single kernels. The plain rows run in the first stream of a context that has used no
// other. The `streams` rows take several in turn, after which Hopper runs every chain slower. The `_pdl` rows
// use programmatic dependent launch, with a kernel that releases its successor and then waits for its
// predecessor. `across_streams` hops between two streams through an event, at a cost that depends on the
// pair. In `device`, each kernel makes the tail launch of the next.
#include <map>

#include "analysis/model/error.h"
#include "bench/harness/gpu/gpu_experiment.h"
#include "bench/harness/gpu/launches.h"
#include "kernels/probes/empty.h"
#include "kernels/probes/relocatable/relay.h"
#include "kernels/probes/signal.h"

namespace blocksched {
namespace {

Samples links(Gpu& gpu, const Case& benchmark, std::uint32_t shorter, std::uint32_t longer,
              const std::function<void(std::uint32_t)>& enqueue) {
  const auto streams = cuda::make_streams(static_cast<std::size_t>(benchmark.axis("streams").value_or(0)));
  std::vector<double> samples(std::max<std::size_t>(16, streams.size()));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Gpu::Redirect redirect(gpu, streams.empty() ? gpu.stream() : streams[i % streams.size()].get());
    samples[i] = time_a_link(gpu, shorter, longer, enqueue);
  }
  return {"time", "ns", samples, static_cast<int>(longer - shorter)};
}

Samples across_streams(Gpu& gpu, const Case& benchmark) {
  const auto other = cuda::make_stream();
  const auto event = cuda::make_event(cudaEventDisableTiming);
  return links(gpu, benchmark, 4, 44, [&](std::uint32_t length) {
    for (std::uint32_t kernel = 0; kernel < length; kernel += 2) {
      gpu.launch(probes::empty_kernel(), {});
      cuda::order_after(gpu.stream(), event, other.get());
      cuda::check(probes::empty_kernel().launch({}, other.get()));
      cuda::order_after(other.get(), event, gpu.stream());
    }
  });
}

Samples from_the_device(Gpu& gpu, const Case& benchmark) {
  const auto probe = probes::Relay::load();
  if (!probe) {
    throw Unsupported(
        "the device runtime has no code for this GPU, or is not allowed here, as under some versions of MPS");
  }
  const auto completed = gpu.scratch<std::uint32_t>(1);
  gpu.clear(completed);
  std::uint32_t launched = 0;
  const auto relay = [&](std::uint32_t length) {
    probe->launch(gpu.stream(), length, completed.data());
    ++launched;
  };
  relay(2);  // The device runtime sets itself up, which waits for the GPU.
  gpu.synchronize();
  auto samples = links(gpu, benchmark, 2, 22, relay);
  if (gpu.download(completed).front() != launched) throw CannotMeasure("a launch from the device failed");
  return samples;
}

Samples in_one_stream(Gpu& gpu, const Case& benchmark) {
  const bool programmatic = benchmark.variant.ends_with("_pdl");
  const probes::Shape shape{.mode = programmatic ? probes::Mode::programmatic : probes::Mode::plain};
  const bool in_graph = benchmark.variant.starts_with("graph");
  if (programmatic) gpu.require(in_graph ? Feature::dependent_edges : Feature::dependent_launch);
  const auto kernel = programmatic ? probes::dependent_kernel() : probes::empty_kernel();
  gpu.load(kernel.address());
  const auto enqueue = [&](std::uint32_t length) {
    for (std::uint32_t i = 0; i < length; ++i) gpu.launch(kernel, shape);
  };
  // These lengths fit a launch queue of a quarter of the default size.
  if (!in_graph) return links(gpu, benchmark, 16, 176, enqueue);

  std::map<std::uint32_t, cuda::GraphExec> graphs;
  for (const std::uint32_t length : {100U, 600U}) {
    graphs[length] = cuda::instantiate(cuda::capture(gpu.stream(), [&] { enqueue(length); }));
    cuda::check(cudaGraphLaunch(graphs[length].get(), gpu.stream()));
  }
  gpu.synchronize();
  return links(gpu, benchmark, graphs.begin()->first, graphs.rbegin()->first, [&](std::uint32_t length) {
    cuda::check(cudaGraphLaunch(graphs.at(length).get(), gpu.stream()));
  });
}

std::vector<Samples> observe(Gpu& gpu, const Case& benchmark) {
  const auto& variant = benchmark.variant;
  if (variant == "across_streams") return {across_streams(gpu, benchmark)};
  if (variant == "device") return {from_the_device(gpu, benchmark)};
  return {in_one_stream(gpu, benchmark)};
}

const AxisSpec streams_axis{"streams", {8}, 1, 64};

/// Graphs and programmatic launches repeat from process to process as well as block metrics do, but have
/// differed by a fifth between two machines.
Variant steady(Variant variant) {
  variant.noise = Noise::machine;
  return variant;
}

std::vector<Metric> chain_metrics() {
  auto metrics = time_metrics("time a kernel in a queued chain, over chains", Side::device);
  metrics.push_back({"p25", "ns", "lower quartile of the same", Role::shown, Noise::launch});
  return metrics;
}

const Registration registration({
    .name = "launch/chain",
    .question = "How soon does one kernel follow another on the device?",
    .position = 90,
    .variants = {{"stream"},
                 steady({"stream_pdl"}),
                 steady({"graph"}),
                 steady({"graph_pdl"}),
                 many_streams("stream", {streams_axis}),
                 steady(many_streams("stream_pdl", {streams_axis})),
                 steady(many_streams("graph", {streams_axis})),
                 steady(many_streams("graph_pdl", {streams_axis})),
                 many_streams("across_streams", {streams_axis}),
                 {"device", {streams_axis}, {}, Wear::device_runtime}},
    .judged = {"stream", "stream_pdl", "graph", "graph_pdl", "graph/streams:8"},
    .metrics = chain_metrics(),
    .measure = observe_then(observe, estimate_chains),
});

}  // namespace
}  // namespace blocksched
