#include "bench/harness/gpu/identity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "analysis/model/error.h"
#include "analysis/model/text.h"
#include "bench/harness/protocol.h"
#include "bench/harness/tool_variables.h"
#include "kernels/cuda/device.h"
#include "kernels/probes/empty.h"

namespace blocksched {
namespace {

constexpr std::array variables_that_matter{
    "CUDA_VISIBLE_DEVICES",     "CUDA_DEVICE_ORDER",  "CUDA_LAUNCH_BLOCKING",
    "CUDA_MODULE_LOADING",      "CUDA_FORCE_PTX_JIT", "CUDA_DEVICE_MAX_CONNECTIONS",
    "CUDA_SCALE_LAUNCH_QUEUES", "CUDA_AUTO_BOOST",    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"};

bool cupti_is_loaded() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libcupti") != std::string::npos) return true;
  }
  return false;
}

std::vector<std::string> attached_tools() {
  const auto set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  if (set(sanitizer_variable)) return {sanitizer_tool};
  if (set(nsight_compute_variable)) return {"Nsight Compute"};
  if (cupti_is_loaded()) return {"CUPTI"};
  if (set(cuda_injection)) return {"an injected library"};
  return {};
}

/// The driver prefers machine code of the device's major version, so PTX from an older one was compiled now.
bool runs_jit_code(const cudaDeviceProp& properties) {
  const char* const forced = std::getenv("CUDA_FORCE_PTX_JIT");
  if (forced != nullptr && std::string_view(forced) == "1") return true;
  cudaFuncAttributes attributes{};
  cuda::check(cudaFuncGetAttributes(&attributes, probes::empty_kernel().address()));
  const std::vector<int> only_ptx{BLOCKSCHED_ONLY_PTX};
  return attributes.ptxVersion / 10 != properties.major ||
         std::ranges::count(only_ptx, attributes.ptxVersion) > 0;
}

}  // namespace

int find_device(const std::string& wanted) {
  const int count = cuda::device_count();
  const auto number = wanted.size() < 8 ? parse_integer<int>(wanted) : std::nullopt;
  if (number && *number < count) return *number;

  const auto prefix = card_of(wanted);
  std::vector<int> matches;
  std::vector<std::string> known;
  for (int device = 0; device < count; ++device) {
    const auto properties = cuda::device_properties(device);
    const auto uuid = cuda::uuid_text(properties.uuid);
    if (!number && uuid.starts_with(prefix)) matches.push_back(device);
    known.push_back(fmt::format("{} ({}, {})", device, std::string_view(properties.name), uuid));
  }
  if (matches.size() == 1) return matches.front();
  throw BadInput(fmt::format("--device={} names {} of the GPUs that this process sees: {}", wanted,
                             matches.empty() ? "none" : "several", fmt::join(known, "; ")));
}

std::vector<std::string> device_uuids(const std::string& wanted) {
  const auto uuid = [](int device) { return "GPU-" + cuda::uuid_text(cuda::device_properties(device).uuid); };
  if (wanted != all_devices) return {uuid(find_device(wanted))};
  std::vector<std::string> uuids(static_cast<std::size_t>(cuda::device_count()));
  std::ranges::generate(uuids, [&uuid, device = 0]() mutable { return uuid(device++); });
  return uuids;
}

Cpus open_nearby(int device, const cudaDeviceProp& properties) {
  std::ifstream file(fmt::format("/sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0/local_cpulist",
                                 properties.pciDomainID, properties.pciBusID, properties.pciDeviceID));
  std::string near;
  std::getline(file, near);
  auto cpus = choose_cpus(allowed_cpus(), near);
  run_on(cpus.usable);
  cuda::check(cudaSetDevice(device));
  pin_here(cpus.usable);
  return cpus;
}

GpuEnvironment describe_gpu(int device, const cudaDeviceProp& properties, const cuda::Nvml& nvml) {
  using Clock = cuda::Nvml::Clock;

  GpuEnvironment gpu;
  gpu.name = properties.name;
  gpu.mig = nvml.mig();
  gpu.uuid = (gpu.mig == true ? "MIG-" : "GPU-") + cuda::uuid_text(properties.uuid);
  gpu.compute_capability = fmt::format("{}.{}", properties.major, properties.minor);
  gpu.sm_count = properties.multiProcessorCount;
  gpu.threads_per_sm = properties.maxThreadsPerMultiProcessor;
  gpu.blocks_per_sm = properties.maxBlocksPerMultiProcessor;
  gpu.memory_bytes = properties.totalGlobalMem;
  gpu.driver_version = nvml.driver_version();
  gpu.driver_cuda_version = cuda::version_text(cuda::driver_version());
  gpu.toolkit_version = BLOCKSCHED_TOOLKIT_VERSION;
  gpu.probe_code = BLOCKSCHED_PROBE_CODE;
  gpu.jit = runs_jit_code(properties);
  gpu.sm_clock_mhz = nvml.clock_mhz(Clock::sm);
  gpu.max_sm_clock_mhz = nvml.max_clock_mhz(Clock::sm);
  gpu.memory_clock_mhz = nvml.clock_mhz(Clock::memory);
  gpu.throttle_reasons = nvml.throttle_reasons();
  gpu.mps = cuda::uses_mps(device);
  gpu.persistence_mode = nvml.persistence_mode();
  gpu.compute_mode = cuda::compute_mode(device);
  gpu.attached_tools = attached_tools();
  for (const char* variable : variables_that_matter) {
    if (const char* value = std::getenv(variable)) gpu.cuda_variables[variable] = value;
  }
  return gpu;
}

}  // namespace blocksched
