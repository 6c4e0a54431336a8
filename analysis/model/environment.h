// Where a run was measured. What the driver would not tell is absent.
#pragma once

#include <cctype>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blocksched {

struct GpuEnvironment {
  std::string name;
  std::string uuid;
  std::string compute_capability;
  int sm_count = 0;
  int sms_seen = 0;  ///< Distinct SMs on which a grid that fills the GPU really ran.
  int threads_per_sm = 0;
  int blocks_per_sm = 0;
  std::uint64_t memory_bytes = 0;
  std::optional<std::string> driver_version;
  std::string driver_cuda_version;
  std::string toolkit_version;
  std::string probe_code;  ///< A hash of the probes' sources and of how they were compiled.
  bool jit = false;        ///< The driver compiled the probes from PTX.
  std::optional<unsigned> sm_clock_mhz;
  std::optional<unsigned> max_sm_clock_mhz;
  std::optional<unsigned> memory_clock_mhz;
  std::optional<std::vector<std::string>> throttle_reasons;
  std::optional<bool> mig;
  std::optional<bool> mps;
  std::optional<bool> persistence_mode;
  std::string compute_mode;
  int usable_cpus = 0;  ///< Those that the job was given and, if any are, near the GPU.
  std::optional<bool> cpus_near_gpu;
  std::vector<std::string> attached_tools;
  std::map<std::string, std::string> cuda_variables;

  [[nodiscard]] std::string driver_text() const { return driver_version.value_or("unknown"); }
};

/// Drivers differ in whether the maker is part of a GPU's name.
inline std::string without_maker(const std::string& name) {
  constexpr std::string_view maker = "NVIDIA ";
  return name.substr(name.starts_with(maker) ? maker.size() : 0);
}

inline std::string short_name(const GpuEnvironment& gpu) { return without_maker(gpu.name); }

/// Begins what an anonymous run has for its host's name and its UUID.
inline constexpr std::string_view stand_in_prefix = "anon";

/// A UUID without GPU- or MIG-, in lower case.
inline std::string card_of(std::string uuid) {
  for (char& c : uuid) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (uuid.starts_with("gpu-") || uuid.starts_with("mig-")) uuid.erase(0, 4);
  return uuid;
}

/// Such a CUDA variable changes nothing about the GPU that it leads to.
inline bool chooses_gpu(const std::string& variable) {
  return variable == "CUDA_VISIBLE_DEVICES" || variable == "CUDA_DEVICE_ORDER";
}

struct HostEnvironment {
  std::string name;
  std::optional<std::string> cpu;
  std::string architecture;
  int cpus = 0;
  std::string os_kernel;
};

struct Environment {
  std::string date;
  std::string project_version;
  GpuEnvironment gpu;
  HostEnvironment host;
  std::map<std::string, std::string> context;  ///< The user's --benchmark_context.
};

}  // namespace blocksched
