// For CUDA_INJECTION64_PATH: the driver calls it as CUDA starts. It sets no signal handler, and launches
// nothing.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <future>
#include <map>
#include <thread>

#include "bench/recorder/injected/activity.h"
#include "bench/recorder/injected/channel.h"
#include "kernels/cuda/driver.h"

namespace blocksched::recorder {
namespace {

using trace::StatusRecord;

constexpr std::chrono::milliseconds flush_period{100};
constexpr std::chrono::seconds last_flush_deadline{10};

bool started = false;

struct State {
  pid_t pid = getpid();
  StatusRecord status;
  std::atomic<bool> has_context = false;
  std::promise<void> flushed;
  bool finished = false;
  std::mutex mutex;  ///< Of the next two.
  std::condition_variable wake;
  bool exiting = false;
  std::mutex counting;                              ///< Of the rest.
  std::map<std::uint32_t, std::uint64_t> launches;  ///< By GPU.
  std::uint64_t launches_before_counters = 0;
};

State& state() {
  static auto& own = *new State;
  return own;
}

void send_status() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  const auto whole = [](long value) { return static_cast<std::uint64_t>(value); };
  const auto ns = [&whole](timeval time) { return whole(time.tv_sec * 1'000'000 + time.tv_usec) * 1000; };
  const auto& own = state().status;
  channel().send({now_ns(), ns(used.ru_utime), ns(used.ru_stime), whole(used.ru_maxrss) * 1024,
                  whole(used.ru_minflt), whole(used.ru_majflt), whole(used.ru_nvcsw), whole(used.ru_nivcsw),
                  whole(used.ru_inblock) * 512, whole(used.ru_oublock) * 512, dropped_activity(), 0,
                  own.flags, own.error});
}

void keep_flushing() {
  auto& own = state();
  for (bool last = false; !last;) {
    {
      std::unique_lock lock(own.mutex);
      last = own.wake.wait_for(lock, flush_period, [&own] { return own.exiting; });
    }
    // Before CUDA 12.3 all threads share a buffer, which unfinished work may hold back until the last flush.
    // And in a process with no context, as one that only asks OpenCL, our calls leave no record either.
    if ((own.status.flags & StatusRecord::not_started) == 0 && !flush_activity(last) && last &&
        own.has_context) {
      own.status.flags |= StatusRecord::taken_over;
    }
    send_status();
  }
  own.flushed.set_value();
}

void finish() {
  auto& own = state();
  if (getpid() != own.pid) return;
  {
    const std::scoped_lock lock(own.mutex);
    own.exiting = true;
  }
  own.wake.notify_one();
  // A signal handler that calls exit may have interrupted this thread within a lock that the flusher needs.
  own.finished = own.flushed.get_future().wait_for(last_flush_deadline) == std::future_status::ready;
}

/// After the program's own exit handlers and globals, which may still close ranges. CUPTI may be gone by
/// then.
[[gnu::destructor]] void close_trace() {
  if (!started || getpid() != state().pid || !state().finished) return;
  send_status();
  channel().end();
}

void announce(std::uint32_t number) {
  trace::DeviceRecord record{number};
  const auto device = static_cast<CUdevice>(number);
  int sms = 0;
  CUuuid uuid{};
  cuda::driver_function<PFN_cuDeviceGetName_v2000>("cuDeviceGetName")(record.name.data(),
                                                                      record.name.size() - 1, device);
  cuda::driver_function<PFN_cuDeviceGetUuid_v11040>("cuDeviceGetUuid_v2")(&uuid, device);
  cuda::driver_function<PFN_cuDeviceGetAttribute_v2000>("cuDeviceGetAttribute")(
      &sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  std::ranges::copy(uuid.bytes, record.uuid.begin());
  record.sm_count = static_cast<std::uint32_t>(sms);
  channel().announce(record);
}

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/, const void* data) {
  auto& own = state();
  const bool launch = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (launch && static_cast<const CUpti_CallbackData*>(data)->callbackSite != CUPTI_API_ENTER) return;
  auto* const context = launch ? static_cast<const CUpti_CallbackData*>(data)->context
                               : static_cast<const CUpti_ResourceData*>(data)->context;
  std::uint32_t device = 0;
  if (cuptiGetDeviceId(context, &device) != CUPTI_SUCCESS) return;
  const std::scoped_lock lock(own.counting);
  const auto [launches, fresh] = own.launches.try_emplace(device);
  own.has_context = true;
  if (fresh) announce(device);
  if (!launch) return;
  // Not with the context: ranks often make one on a GPU that is another's, and would take its counters.
  const auto earlier = launches->second++;
  if (earlier == 0) channel().ask(prepare_counters, device);
  if (earlier == own.launches_before_counters) channel().ask(start_counters, device);
  if (earlier == 0 || earlier == own.launches_before_counters) note_held();
}

CUptiResult start_cupti(Sink sink) {
  CUpti_SubscriberHandle subscriber = nullptr;
  if (const auto status = cuptiSubscribe(&subscriber, on_callback, nullptr); status != CUPTI_SUCCESS) {
    return status;
  }
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  if (const char* const before = std::getenv(counters_variable)) {
    state().launches_before_counters = std::strtoull(before, nullptr, 10);
    for (const auto launch :
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
          CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz}) {
      cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launch);
    }
  }
  return start_activity(sink);
}

void start() {
  auto& own = state();
  if (const auto status = start_cupti([](auto calls, auto work) { channel().send(calls, work); });
      status != CUPTI_SUCCESS) {
    const char* error = "an unknown error";
    cuptiGetResultString(status, &error);
    own.status.flags = StatusRecord::not_started;
    own.status.error = channel().name(error);
  }
  if (records_queries()) own.status.flags |= StatusRecord::all_calls;
  send_status();
  std::thread(keep_flushing).detach();
  started = true;
  std::atexit(finish);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver calls it so.
extern "C" int InitializeInjection() {
  static const bool connected = [] {
    if (!channel().connect()) {
      std::fprintf(stderr,
                   "blocksched_record: process %d cannot reach the recorder, and is not recorded. On several "
                   "nodes, or in a container, put blocksched_record after mpirun, srun or the container's "
                   "command.\n",
                   getpid());
      return false;
    }
    // New threads inherit the mask, and must not take the program's signals.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    start();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return true;
  }();
  return static_cast<int>(connected);
}

extern "C" double blocksched_rehearse(bool on) {
  static std::vector<double> times;
  if (on) {
    const auto keep_times = [](auto /*calls*/, auto work) {
      for (const auto& one : work) times.push_back(static_cast<double>(one.end - one.begin));
    };
    return start_cupti(keep_times) == CUPTI_SUCCESS ? 0 : -1;
  }
  // Turning the records off would leave most of their cost.
  if (cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != CUPTI_SUCCESS ||
      cuptiFinalize() != CUPTI_SUCCESS) {
    return -1;
  }
  if (times.empty()) return 0;
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  times.clear();
  return median;
}

}  // namespace blocksched::recorder
