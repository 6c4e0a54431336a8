// Stands in for libnvidia-ml. It is compiled against NVIDIA's header, so its names, types and constants are
// the real ones. It knows a whole GPU "aa", a MIG instance "bb" of that, and a GPU "cc" that denies
// everything.
#include <nvml.h>

#include <cstdio>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct nvmlDevice_st {
  bool answers;
};

namespace {

nvmlDevice_st whole{true};
nvmlDevice_st instance{false};
nvmlDevice_st denying{false};

template <class Value>
nvmlReturn_t answer(nvmlDevice_t device, Value* out, Value value) {
  if (!device->answers) return NVML_ERROR_NO_PERMISSION;
  *out = value;
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }
nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  if (length < NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE) return NVML_ERROR_INSUFFICIENT_SIZE;
  static_cast<void>(std::snprintf(version, length, "580.178.04"));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  *device = nullptr;
  if (uuid == std::string_view("GPU-aa")) *device = &whole;
  if (uuid == std::string_view("MIG-bb")) *device = &instance;
  if (uuid == std::string_view("GPU-cc")) *device = &denying;
  return *device == nullptr ? NVML_ERROR_NOT_FOUND : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t mig, nvmlDevice_t* device) {
  *device = &whole;
  return mig == &instance ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* mhz) {
  if (type != NVML_CLOCK_SM && type != NVML_CLOCK_MEM) return NVML_ERROR_INVALID_ARGUMENT;
  return answer(device, mhz, type == NVML_CLOCK_SM ? 1755U : 2619U);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* mhz) {
  return type == NVML_CLOCK_SM ? answer(device, mhz, 1980U) : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* mw) {
  return answer(device, mw, 151'400U);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned* degrees) {
  return sensor == NVML_TEMPERATURE_GPU ? answer(device, degrees, 38U) : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t* mode) {
  return answer(device, mode, NVML_FEATURE_ENABLED);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  *pending = NVML_DEVICE_MIG_ENABLE;
  return answer(device, current, unsigned{NVML_DEVICE_MIG_DISABLE});
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long* reasons) {
  return answer<unsigned long long>(device, reasons,
                                    nvmlClocksThrottleReasonGpuIdle | nvmlClocksThrottleReasonSwPowerCap |
                                        nvmlClocksThrottleReasonHwThermalSlowdown);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
