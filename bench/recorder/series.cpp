#include "bench/recorder/series.h"

#include <fmt/format.h>

#include <cmath>
#include <condition_variable>
#include <map>

#include "bench/recorder/link.h"
#include "kernels/cuda/device.h"

namespace blocksched::recorder {
namespace {

using std::chrono::nanoseconds;

constexpr std::chrono::milliseconds sensor_period{50};
constexpr std::chrono::milliseconds decode_period{100};
/// A throttle reason becomes a series when it first holds.
constexpr const char* reason_prefix = "throttled:";

/// False if it was told to stop.
bool rest(const std::stop_token& stop, nanoseconds time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time, [&stop] { return stop.stop_requested(); });
}

/// By name and unit.
using Readings = std::map<std::pair<std::string, std::string>, double>;

Readings read_sensors(const cuda::Nvml& nvml) {
  Readings readings;
  const auto add = [&readings](const char* name, const char* unit, std::optional<unsigned> value,
                               double scale = 1) {
    if (value) readings[{name, unit}] = *value * scale;
  };
  add("sm_clock", "MHz", nvml.clock_mhz(cuda::Nvml::Clock::sm));
  add("memory_clock", "MHz", nvml.clock_mhz(cuda::Nvml::Clock::memory));
  add("power", "W", nvml.power_mw(), 1e-3);
  add("temperature", "°C", nvml.temperature_c());
  if (const auto reasons = nvml.throttle_reasons()) {
    add("throttled", "", reasons->empty() ? 0 : 1);
    for (const auto& reason : *reasons) readings[{reason_prefix + reason, ""}] = 1;
  }
  return readings;
}

}  // namespace

GpuSeries::GpuSeries(std::uint32_t device, const std::string& uuid, TraceSink& sink)
    : device_(device), uuid_(uuid), sink_(&sink), nvml_(uuid) {
  if (read_sensors(nvml_).empty()) {
    sink.problem(fmt::format(
        "GPU {} has no sensors: NVML does not answer for it; see whether nvidia-smi does", device));
  } else {
    sensing_ = std::jthread([this](const std::stop_token& stop) { keep_sensing(stop); });
  }
}

void GpuSeries::prepare_counters(const Options& options) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  try {
    const auto own = cuda::device_with(uuid_);
    if (!own) {
      throw cuda::NoCounters("blocksched_record does not see it; give both the same CUDA_VISIBLE_DEVICES");
    }
    const auto metrics = cuda::chip_of(*own)->choose(options.metrics);
    sampler_ =
        cuda::make_sampler(*own, metrics, options.interval_us * 1000, options.counter_memory_mib << 20);
    for (const auto& [name, meaning] : metrics) {
      counter_series_.push_back(
          sink_->add_series({{"name", name}, {"meaning", meaning}, {"device", device_}, {"counter", true}}));
    }
  } catch (const std::runtime_error& error) {
    sink_->problem(fmt::format("GPU {} has no counters: {}", device_, error.what()));
  }
}

void GpuSeries::start_counters() {
  if (!sampler_ || counting_.joinable()) return;
  const auto guarded = [this](const auto& action) {
    try {
      action();
      return true;
    } catch (const std::exception& error) {
      sink_->problem(fmt::format("the counters of GPU {} have stopped: {}", device_, error.what()));
      return false;
    }
  };
  if (!guarded([this] { sampler_->start(); })) return;
  counting_ =
      std::jthread([this, guarded](const std::stop_token& stop) { guarded([&] { keep_counting(stop); }); });
}

void GpuSeries::keep_sensing(const std::stop_token& stop) {
  std::map<Readings::key_type, std::uint64_t> series;
  const auto first = now_ns();
  auto begin = first;
  for (bool more = true; more;) {
    auto readings = read_sensors(nvml_);
    for (const auto& [what, number] : series) {
      if (what.first.starts_with(reason_prefix)) readings.try_emplace(what, 0);
    }
    more = rest(stop, sensor_period);
    const auto end = std::max(begin, now_ns());
    std::vector<trace::SampleRecord> samples;
    for (const auto& [what, value] : readings) {
      const auto [known, fresh] = series.try_emplace(what);
      if (fresh) {
        known->second = sink_->add_series({{"name", what.first}, {"unit", what.second}, {"device", device_}});
      }
      if (fresh && begin > first && what.first.starts_with(reason_prefix)) {
        samples.push_back({first, begin, 0, known->second});
      }
      samples.push_back({begin, end, value, known->second});
    }
    sink_->append(samples);
    begin = end;
  }
}

bool GpuSeries::decode() {
  std::vector<trace::SampleRecord> samples;
  const bool whole = sampler_->decode([&](const cuda::CounterSample& sample) {
    for (std::size_t i = 0; i < sample.values.size() && sample.end_ns > sample.begin_ns; ++i) {
      // A ratio has no value while nothing happens.
      if (std::isfinite(sample.values[i])) {
        samples.push_back({sample.begin_ns, sample.end_ns, sample.values[i], counter_series_[i]});
      }
    }
  });
  sink_->append(samples);
  if (!whole) sink_->note({{"overflow", device_}});
  return whole;
}

void GpuSeries::keep_counting(const std::stop_token& stop) {
  const nanoseconds room(sampler_->room_ns());
  const bool in_bursts = !sampler_->keeps_up();
  while (rest(stop, in_bursts ? room * 3 / 4 : std::min<nanoseconds>(decode_period, room / 4))) {
    if (in_bursts) sampler_->stop();
    const bool whole = decode();
    if (whole && !in_bursts) continue;
    if (stop.stop_requested()) return;
    sampler_->start();
  }
  sampler_->stop();
  decode();
}

}  // namespace blocksched::recorder
