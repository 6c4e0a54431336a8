// What only NVML knows about a GPU. The library is loaded at run time, and any query may be denied.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace blocksched::cuda {

class Nvml {
 public:
  enum class Clock { sm = 1, memory = 2 };

  /// NVML numbers GPUs in its own way and ignores CUDA_VISIBLE_DEVICES, so it is asked by `uuid_text`.
  explicit Nvml(const std::string& uuid, const char* library = "libnvidia-ml.so.1");
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] std::optional<unsigned> clock_mhz(Clock clock) const;
  [[nodiscard]] std::optional<unsigned> max_clock_mhz(Clock clock) const;
  /// Ampere and later GPUs, but for the A100, give the mean of the last second.
  [[nodiscard]] std::optional<unsigned> power_mw() const;
  [[nodiscard]] std::optional<unsigned> temperature_c() const;
  [[nodiscard]] std::optional<bool> persistence_mode() const;
  [[nodiscard]] std::optional<bool> mig() const;
  /// What holds the clock down, other than idleness.
  [[nodiscard]] std::optional<std::vector<std::string>> throttle_reasons() const;

 private:
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments) const;
  template <class Value, class... Arguments>
  std::optional<Value> query(const char* function, Arguments... arguments) const;

  void* library_ = nullptr;
  bool initialized_ = false;
  void* device_ = nullptr;
  bool mig_instance_ = false;
};

}  // namespace blocksched::cuda
