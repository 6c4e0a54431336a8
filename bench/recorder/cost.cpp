#include "bench/recorder/cost.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>

#include "analysis/model/error.h"
#include "analysis/stats/descriptive.h"
#include "bench/harness/cpus.h"
#include "bench/harness/host_timing.h"
#include "bench/recorder/link.h"
#include "kernels/cuda/device.h"
#include "kernels/cuda/resources.h"
#include "kernels/probes/empty.h"

namespace blocksched::recorder {
namespace {

constexpr unsigned deadline_s = 20;
constexpr int rounds = 9;
// Well within the launch queue, so that no call waits for the GPU.
constexpr int burst = 200;
constexpr int bursts = 5;

/// The median time of each kind of call, over bursts.
std::map<std::string, double> time_calls(cudaStream_t stream) {
  const auto time = [stream](int count, const auto& calls) {
    std::vector<double> times;
    for (int i = 0; i < count; ++i) {
      times.push_back(host_time(calls) / burst);
      cuda::check(cudaStreamSynchronize(stream));
    }
    return quantile(times, 0.5);
  };
  const auto launches = [stream] {
    for (int i = 0; i < burst; ++i) cuda::check(probes::empty_kernel().launch({}, stream));
  };
  const auto queries = [] {
    for (int i = 0, ignored = 0; i < burst; ++i) cuda::check(cudaGetDeviceCount(&ignored));
  };
  const auto graph = cuda::instantiate(cuda::capture(stream, launches));
  // More plain launches than nodes, so that the median kernel is a plain one.
  return {{"launch_ns", time(2 * bursts, launches)},
          {"node_ns", time(bursts, [&] { cuda::check(cudaGraphLaunch(graph.get(), stream)); })},
          {"call_ns", time(bursts, queries)}};
}

}  // namespace

std::optional<Json> recording_cost(const std::string& uuid) {
  const auto command =
      fmt::format("{}={} exec /proc/{}/exe 2>/dev/null </dev/null", cost_variable, uuid, getpid());
  // NOLINTNEXTLINE(bugprone-command-processor): it holds nothing but hexadecimal digits and a pid.
  const std::unique_ptr<std::FILE, cuda::Releaser<pclose>> helper(popen(command.c_str(), "re"));
  if (!helper) return std::nullopt;
  auto cost = Json::parse(helper.get(), nullptr, false);
  return cost.is_object() ? std::optional(std::move(cost)) : std::nullopt;
}

void print_recording_cost(const std::string& uuid, void* library) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  alarm(deadline_s);
  auto* const rehearse = reinterpret_cast<Rehearse*>(dlsym(library, rehearse_symbol));
  const auto device = cuda::device_with(uuid);
  if (!device) throw CannotMeasure("the GPU is not to be seen");
  cuda::check(cudaSetDevice(*device));
  auto cpus = allowed_cpus();
  pin_here(cpus);
  const auto stream = cuda::make_stream();

  std::map<std::string, std::vector<double>> samples;
  auto before = time_calls(stream.get());
  for (int round = 0; round < rounds; ++round) {
    if (rehearse(true) < 0) throw CannotMeasure("CUPTI does not start");
    const auto recorded = time_calls(stream.get());
    const double kernel_ns = rehearse(false);
    if (kernel_ns <= 0) throw CannotMeasure("CUPTI recorded no kernel");
    samples["empty_kernel_ns"].push_back(kernel_ns);
    samples["recorded_launch_ns"].push_back(recorded.at("launch_ns"));
    const auto after = time_calls(stream.get());
    for (const auto& [name, ns] : recorded) {
      samples[name].push_back(ns - (before.at(name) + after.at(name)) / 2);
    }
    before = after;
  }
  Json cost;
  for (const auto& [name, values] : samples) cost[name] = std::max(0.0, quantile(values, 0.5));
  fmt::print("{}", json_text(cost));
}

}  // namespace blocksched::recorder
