#include "kernels/cuda/counters/cupti.h"

#include <dlfcn.h>

#include <array>
#include <climits>

#include "kernels/cuda/device.h"

namespace blocksched::cuda::cupti {

void* symbol(const char* name) {
  static void* const library = [] {
    void* const loaded = dlopen(BLOCKSCHED_CUPTI, RTLD_NOW | RTLD_LOCAL);
    if (loaded == nullptr) {
      throw NoCounters(std::string(dlerror()) + "; put CUPTI's folder on LD_LIBRARY_PATH");
    }
    // CUPTI asks for this one by its bare name, and would miss it beside itself. The flags are CUPTI's.
    if (std::array<char, PATH_MAX> folder{}; dlinfo(loaded, RTLD_DI_ORIGIN, folder.data()) == 0) {
      dlopen((std::string(folder.data()) + "/libnvperf_host.so").c_str(),
             RTLD_NOW | RTLD_GLOBAL | RTLD_DEEPBIND);
    }
    return loaded;
  }();
  void* const found = dlsym(library, name);
  if (found == nullptr) {
    throw NoCounters("this " BLOCKSCHED_CUPTI " has no PM sampling; use that of CUDA 12.6 or newer");
  }
  return found;
}

void check(CUptiResult status, const char* function) {
  if (status == CUPTI_SUCCESS) return;
  const char* name = "an unknown error";
  reinterpret_cast<decltype(&cuptiGetResultString)>(symbol("cuptiGetResultString"))(status, &name);
  const auto fail = [&](const std::string& cause) {
    throw NoCounters(cause + " (" + name + " from " + function + ")");
  };
  switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      fail(
          "the driver keeps counters for administrators; run with CAP_SYS_ADMIN, or have the nvidia module "
          "loaded with NVreg_RestrictProfilingToAdminUsers=0");
      break;
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      fail(
          "CUPTI cannot sample this GPU as it is set up; use a whole GPU, Turing or newer, that the toolkit "
          "knows");
      break;
    default:
      fail(
          "the counters cannot be had; only one tool at a time may use them, so stop any other recorder, "
          "Nsight, or DCGM (dcgmi profile --pause)");
  }
}

Host::Host(const std::string& chip, const std::vector<std::uint8_t>& available) {
  CUpti_Profiler_Host_Initialize_Params made{
      .structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
      .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING,
      .pChipName = chip.c_str(),
      .pCounterAvailabilityImage = available.empty() ? nullptr : available.data()};
  if (attempt("cuptiProfilerHostInitialize", made) != CUPTI_SUCCESS) {
    throw NoCounters(
        "CUPTI has no sampled metrics for the chip " + chip +
        "; it needs Turing or newer, a toolkit that knows the chip, and libnvperf_host.so beside it");
  }
  object_ = made.pHostObject;
}

Host::~Host() {
  const CUpti_Profiler_Host_Deinitialize_Params done{
      .structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, .pHostObject = object_};
  release("cuptiProfilerHostDeinitialize", done);
}

bool Host::add(std::vector<const char*> metrics) const {
  CUpti_Profiler_Host_ConfigAddMetrics_Params added{
      .structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
      .pHostObject = object_,
      .ppMetricNames = metrics.data(),
      .numMetrics = metrics.size()};
  return attempt("cuptiProfilerHostConfigAddMetrics", added) == CUPTI_SUCCESS;
}

std::vector<std::uint8_t> Host::configuration() const {
  std::vector<std::uint8_t> image(
      call("cuptiProfilerHostGetConfigImageSize",
           CUpti_Profiler_Host_GetConfigImageSize_Params{
               .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE,
               .pHostObject = object_})
          .configImageSize);
  call("cuptiProfilerHostGetConfigImage",
       CUpti_Profiler_Host_GetConfigImage_Params{
           .structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
           .pHostObject = object_,
           .configImageSize = image.size(),
           .pConfigImage = image.data()});
  return image;
}

std::vector<const char*> names_of(const std::vector<CounterMetric>& metrics) {
  std::vector<const char*> names;
  names.reserve(metrics.size());
  for (const auto& metric : metrics) names.push_back(metric.name.c_str());
  return names;
}

Identity identify(int device) {
  constexpr int turing = 75;
  if (const auto gpu = device_properties(device); gpu.major * 10 + gpu.minor < turing) {
    check(CUPTI_ERROR_NOT_SUPPORTED, "its compute capability");
  }
  const auto index = static_cast<std::size_t>(device);
  call("cuptiProfilerInitialize",
       CUpti_Profiler_Initialize_Params{CUpti_Profiler_Initialize_Params_STRUCT_SIZE});
  Identity identity{call("cuptiDeviceGetChipName",
                         CUpti_Device_GetChipName_Params{
                             .structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE, .deviceIndex = index})
                        .pChipName};
  // Only a chip newer than CUPTI needs this, and asking fails where counters are forbidden or busy.
  const auto known = call(
      "cuptiProfilerHostGetSupportedChips",
      CUpti_Profiler_Host_GetSupportedChips_Params{CUpti_Profiler_Host_GetSupportedChips_Params_STRUCT_SIZE});
  for (const char* const chip : std::span(known.ppChipNames, known.numChips)) {
    if (identity.chip == chip) return identity;
  }
  auto asked = call(
      "cuptiPmSamplingGetCounterAvailability",
      CUpti_PmSampling_GetCounterAvailability_Params{
          .structSize = CUpti_PmSampling_GetCounterAvailability_Params_STRUCT_SIZE, .deviceIndex = index});
  identity.available.resize(asked.counterAvailabilityImageSize);
  asked.pCounterAvailabilityImage = identity.available.data();
  call("cuptiPmSamplingGetCounterAvailability", asked);
  return identity;
}

}  // namespace blocksched::cuda::cupti
