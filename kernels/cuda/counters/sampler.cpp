// Three things about CUPTI shape this. Decoding drops, with no sign, the samples that its image has no room
// for. After an overflow it gives nothing more. And the first sample after a start has no true beginning.
#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "kernels/cuda/counters/cupti.h"
#include "kernels/cuda/device.h"

namespace blocksched::cuda {
namespace {

using cupti::call;
using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

// An upper bound for clearing, decoding and evaluating one byte of the image, which takes a server 4 to 6 ns.
constexpr std::uint64_t host_ns_a_byte = 10;
// More would only take longer to set up.
constexpr std::uint64_t ample_room_ns = 2'000'000'000;
constexpr std::uint64_t spare_samples = 64;

struct Disable {
  void operator()(CUpti_PmSampling_Object* object) const {
    const CUpti_PmSampling_Disable_Params done{.structSize = CUpti_PmSampling_Disable_Params_STRUCT_SIZE,
                                               .pPmSamplingObject = object};
    cupti::release("cuptiPmSamplingDisable", done);
  }
};

class CuptiSampler : public Sampler {
 public:
  CuptiSampler(int device, const cupti::Identity& identity, std::vector<CounterMetric> metrics,
               std::uint64_t interval_ns, std::size_t memory_bytes)
      : device_(device),
        host_(identity.chip, identity.available),
        metrics_(std::move(metrics)),
        names_(cupti::names_of(metrics_)),
        interval_ns_(interval_ns) {
    if (!host_.add(names_)) throw BadMetrics("a " + identity.chip + " cannot sample these metrics");
    configuration_ = host_.configuration();
    enable();
    sample_bytes_ = (image_bytes(2 * spare_samples) - image_bytes(spare_samples)) / spare_samples;
    // Half of the memory is the image, and half the buffer that the GPU fills, whose samples are smaller.
    capacity_ = std::clamp(memory_bytes / 2 / sample_bytes_, 2 * spare_samples,
                           ample_room_ns / interval_ns + 2 * spare_samples);
    configure();
  }

  void start() override {
    if (overflowed_) {
      enable();
      configure();
    }
    overflowed_ = false;
    decoded_ = Clock::now();
    call("cuptiPmSamplingStart",
         CUpti_PmSampling_Start_Params{.structSize = CUpti_PmSampling_Start_Params_STRUCT_SIZE,
                                       .pPmSamplingObject = object_.get()});
    running_ = first_ = true;
    pass_a_sample();
  }

  void stop() override {
    if (!running_) return;
    pass_a_sample();
    call("cuptiPmSamplingStop",
         CUpti_PmSampling_Stop_Params{.structSize = CUpti_PmSampling_Stop_Params_STRUCT_SIZE,
                                      .pPmSamplingObject = object_.get()});
    running_ = false;
  }

  bool decode(const std::function<void(const CounterSample&)>& take) override {
    // More come while the image is cleared, or the thread is off its CPU.
    const auto waited = nanoseconds(Clock::now() - decoded_ + std::chrono::milliseconds(50));
    const auto expected = static_cast<std::uint64_t>(waited.count()) / interval_ns_;
    image_.resize(image_bytes(std::min(capacity_, expected * 3 / 2 + spare_samples)));
    call("cuptiPmSamplingCounterDataImageInitialize",
         CUpti_PmSampling_CounterDataImage_Initialize_Params{
             .structSize = CUpti_PmSampling_CounterDataImage_Initialize_Params_STRUCT_SIZE,
             .pPmSamplingObject = object_.get(),
             .counterDataSize = image_.size(),
             .pCounterData = image_.data()});
    decoded_ = Clock::now();
    CUpti_PmSampling_DecodeData_Params decoded{.structSize = CUpti_PmSampling_DecodeData_Params_STRUCT_SIZE,
                                               .pPmSamplingObject = object_.get(),
                                               .pCounterDataImage = image_.data(),
                                               .counterDataImageSize = image_.size()};
    const auto status = cupti::attempt("cuptiPmSamplingDecodeData", decoded);
    overflowed_ = decoded.overflow != 0 || status == CUPTI_ERROR_OUT_OF_MEMORY;
    if (!overflowed_) cupti::check(status, "cuptiPmSamplingDecodeData");
    evaluate(take);
    overflowed_ =
        overflowed_ || decoded.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
    if (overflowed_) stop();
    return !overflowed_;
  }

  [[nodiscard]] std::uint64_t room_ns() const override { return capacity_ * interval_ns_; }
  [[nodiscard]] bool keeps_up() const override { return sample_bytes_ * host_ns_a_byte < interval_ns_; }

 private:
  void pass_a_sample() const { std::this_thread::sleep_for(nanoseconds(2 * interval_ns_)); }

  void enable() {
    object_.reset();
    object_.reset(
        call("cuptiPmSamplingEnable",
             CUpti_PmSampling_Enable_Params{.structSize = CUpti_PmSampling_Enable_Params_STRUCT_SIZE,
                                            .deviceIndex = static_cast<std::size_t>(device_)})
            .pPmSamplingObject);
  }

  void configure() {
    // Turing and the A100 count the interval on their system clock, which runs near the SMs'.
    const auto gpu = device_properties(device_);
    const bool by_cycles = gpu.major == 7 || (gpu.major == 8 && gpu.minor == 0);
    int khz = 0;
    check(cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, device_));
    constexpr std::size_t page = std::size_t{1} << 20;
    call("cuptiPmSamplingSetConfig",
         CUpti_PmSampling_SetConfig_Params{
             .structSize = CUpti_PmSampling_SetConfig_Params_STRUCT_SIZE,
             .pPmSamplingObject = object_.get(),
             .configSize = configuration_.size(),
             .pConfig = configuration_.data(),
             .hardwareBufferSize = (capacity_ * sample_bytes_ / page + 1) * page,
             .samplingInterval =
                 by_cycles ? interval_ns_ * static_cast<std::uint64_t>(khz) / 1'000'000 : interval_ns_,
             .triggerMode = by_cycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                      : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL});
  }

  std::size_t image_bytes(std::uint64_t samples) {
    return call("cuptiPmSamplingGetCounterDataSize",
                CUpti_PmSampling_GetCounterDataSize_Params{
                    .structSize = CUpti_PmSampling_GetCounterDataSize_Params_STRUCT_SIZE,
                    .pPmSamplingObject = object_.get(),
                    .pMetricNames = names_.data(),
                    .numMetrics = names_.size(),
                    .maxSamples = static_cast<std::uint32_t>(samples)})
        .counterDataSize;
  }

  void evaluate(const std::function<void(const CounterSample&)>& take) {
    const auto samples = call("cuptiPmSamplingGetCounterDataInfo",
                              CUpti_PmSampling_GetCounterDataInfo_Params{
                                  .structSize = CUpti_PmSampling_GetCounterDataInfo_Params_STRUCT_SIZE,
                                  .pCounterDataImage = image_.data(),
                                  .counterDataImageSize = image_.size()})
                             .numCompletedSamples;
    std::vector<double> values(names_.size());
    for (std::size_t sample = 0; sample < samples; ++sample) {
      if (std::exchange(first_, false)) continue;
      const auto times = call("cuptiPmSamplingCounterDataGetSampleInfo",
                              CUpti_PmSampling_CounterData_GetSampleInfo_Params{
                                  .structSize = CUpti_PmSampling_CounterData_GetSampleInfo_Params_STRUCT_SIZE,
                                  .pPmSamplingObject = object_.get(),
                                  .pCounterDataImage = image_.data(),
                                  .counterDataImageSize = image_.size(),
                                  .sampleIndex = sample});
      call("cuptiProfilerHostEvaluateToGpuValues",
           CUpti_Profiler_Host_EvaluateToGpuValues_Params{
               .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
               .pHostObject = host_.get(),
               .pCounterDataImage = image_.data(),
               .counterDataImageSize = image_.size(),
               .rangeIndex = sample,
               .ppMetricNames = names_.data(),
               .numMetrics = names_.size(),
               .pMetricValues = values.data()});
      take({times.startTimestamp, times.endTimestamp, values});
    }
  }

  int device_;
  cupti::Host host_;
  std::vector<CounterMetric> metrics_;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> configuration_;  ///< CUPTI keeps its address, and reads it to decode.
  std::uint64_t interval_ns_;
  std::unique_ptr<CUpti_PmSampling_Object, Disable> object_;
  std::size_t sample_bytes_ = 0;
  std::uint64_t capacity_ = 0;
  std::vector<std::uint8_t> image_;
  Clock::time_point decoded_;
  bool running_ = false;
  bool first_ = false;
  bool overflowed_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_sampler(int device, const std::vector<CounterMetric>& metrics,
                                      std::uint64_t interval_ns, std::size_t memory_bytes) {
  return std::make_unique<CuptiSampler>(device, cupti::identify(device), metrics, interval_ns, memory_bytes);
}

}  // namespace blocksched::cuda
