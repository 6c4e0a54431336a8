// The few entry points used here are called by name, so that building needs no nvml.h. A test checks the
// names, types and constants against that header.
#include "kernels/cuda/nvml.h"

#include <dlfcn.h>

#include <array>
#include <utility>

namespace blocksched::cuda {

template <class... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  if (library_ == nullptr) return false;
  auto* const entry = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, function));
  return entry != nullptr && entry(arguments...) == 0;
}

template <class Value, class... Arguments>
std::optional<Value> Nvml::query(const char* function, Arguments... arguments) const {
  Value value{};
  if (device_ == nullptr || !call(function, device_, arguments..., &value)) return std::nullopt;
  return value;
}

Nvml::Nvml(const std::string& uuid, const char* library)
    : library_(dlopen(library, RTLD_NOW | RTLD_LOCAL)), initialized_(call("nvmlInit_v2")) {
  if (!initialized_) return;
  void* handle = nullptr;
  if (call("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &handle)) {
    device_ = handle;
  } else if (call("nvmlDeviceGetHandleByUUID", ("MIG-" + uuid).c_str(), &handle)) {
    // Clocks belong to the whole GPU.
    mig_instance_ = true;
    if (void* parent = nullptr; call("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", handle, &parent)) {
      device_ = parent;
    }
  }
}

Nvml::~Nvml() {
  if (initialized_) static_cast<void>(call("nvmlShutdown"));
  if (library_ != nullptr) dlclose(library_);
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 80> text{};
  if (!initialized_ || !call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) {
    return std::nullopt;
  }
  return text.data();
}

std::optional<unsigned> Nvml::clock_mhz(Clock clock) const {
  return query<unsigned>("nvmlDeviceGetClockInfo", clock);
}

std::optional<unsigned> Nvml::max_clock_mhz(Clock clock) const {
  return query<unsigned>("nvmlDeviceGetMaxClockInfo", clock);
}

std::optional<unsigned> Nvml::power_mw() const { return query<unsigned>("nvmlDeviceGetPowerUsage"); }

std::optional<unsigned> Nvml::temperature_c() const {
  constexpr int die = 0;
  return query<unsigned>("nvmlDeviceGetTemperature", die);
}

std::optional<bool> Nvml::persistence_mode() const {
  const auto mode = query<int>("nvmlDeviceGetPersistenceMode");
  if (!mode) return std::nullopt;
  return *mode != 0;
}

std::optional<bool> Nvml::mig() const {
  if (mig_instance_) return true;
  unsigned current = 0;
  if (!query<unsigned>("nvmlDeviceGetMigMode", &current)) return std::nullopt;
  return current != 0;
}

std::optional<std::vector<std::string>> Nvml::throttle_reasons() const {
  auto bits = query<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!bits) {
    bits = query<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");  // Before driver 535.
  }
  if (!bits) return std::nullopt;
  constexpr std::array names{std::pair{0x2U, "application_clocks"}, std::pair{0x4U, "power_cap"},
                             std::pair{0x8U, "hardware_slowdown"},  std::pair{0x10U, "sync_boost"},
                             std::pair{0x20U, "software_thermal"},  std::pair{0x40U, "hardware_thermal"},
                             std::pair{0x80U, "power_brake"},       std::pair{0x100U, "display_clocks"}};
  std::vector<std::string> reasons;
  for (const auto& [bit, name] : names) {
    if ((*bits & bit) != 0) reasons.emplace_back(name);
  }
  return reasons;
}

}  // namespace blocksched::cuda
