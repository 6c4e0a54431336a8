#include "kernels/cuda/device.h"

#include <string_view>

namespace blocksched::cuda {

int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version));
  return version;
}

int device_count() {
  const int driver = driver_version();
  if (driver == 0) throw Error("no NVIDIA driver is installed on this machine");
  int count = 0;
  const auto status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw Error("the driver supports CUDA " + version_text(driver) + " and this build needs " +
                version_text(CUDART_VERSION) + "; update the driver or build with an older toolkit");
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    throw Error("the driver shows this process no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  check(status);
  return count;
}

cudaDeviceProp device_properties(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  return properties;
}

std::string uuid_text(const cudaUUID_t& uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

std::optional<int> device_with(const std::string& uuid) {
  for (int device = 0; device < device_count(); ++device) {
    if (uuid_text(device_properties(device).uuid) == uuid) return device;
  }
  return std::nullopt;
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

std::optional<bool> uses_mps([[maybe_unused]] int device) {
#if CUDART_VERSION >= 12030
  if (int enabled = 0; cudaDeviceGetAttribute(&enabled, cudaDevAttrMpsEnabled, device) == cudaSuccess) {
    return enabled != 0;
  }
  static_cast<void>(cudaGetLastError());
#endif
  return std::nullopt;
}

std::string compute_mode(int device) {
  int mode = 0;
  check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, device));
  if (mode == cudaComputeModeDefault) return "default";
  return mode == cudaComputeModeProhibited ? "prohibited" : "exclusive";
}

}  // namespace blocksched::cuda
