#include "bench/recorder/injected/activity.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "bench/recorder/injected/channel.h"
#include "kernels/cuda/driver.h"

namespace blocksched::recorder {
namespace {

using trace::WorkKind;
using trace::WorkRecord;

// CUPTI keeps a buffer until all of its work has ended, so small ones lose less in a crash.
constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
constexpr std::size_t most_buffers = 2048;
constexpr std::size_t ready_buffers = 8;

// Frameworks make several of these for each launch. They only read a variable, which takes a tenth of the
// time that recording them does.
[[maybe_unused]] constexpr std::array queries{
    "cudaGetDevice",         "cudaGetLastError",           "cudaPeekAtLastError",
    "cudaStreamIsCapturing", "cudaStreamGetCaptureInfo",   "cuCtxGetCurrent",
    "cuCtxGetDevice",        "cuDevicePrimaryCtxGetState", "cuStreamIsCapturing",
    "cuStreamGetCaptureInfo"};
constexpr bool can_choose_calls = CUPTI_API_VERSION >= 24;

struct State {
  std::mutex pooling;  ///< Of the next two.
  std::vector<std::uint8_t*> zeroed;
  std::size_t buffers = 0;

  std::mutex reading;                                         ///< Of the next five.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> held;  ///< Which thread, and until when.
  std::unordered_map<std::uint64_t, std::uint32_t> call_names;
  std::vector<trace::CallRecord> calls;
  std::vector<WorkRecord> work;
  Sink sink = nullptr;

  std::atomic<std::uint32_t> flushing_thread;
  std::atomic<bool> own_call_seen;
  std::atomic<std::uint64_t> dropped;
};

State& state() {
  static auto& own = *new State{};
  return own;
}

std::uint8_t* fresh_buffer() {
  auto* const buffer = static_cast<std::uint8_t*>(std::aligned_alloc(8, buffer_bytes));
  if (buffer != nullptr) explicit_bzero(buffer, buffer_bytes);  // It also maps the pages.
  return buffer;
}

/// On the program's thread, within a call. Reused buffers spare it the page faults and the zeroing.
void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  auto& own = state();
  const std::scoped_lock lock(own.pooling);
  *buffer = nullptr;
  if (!own.zeroed.empty()) {
    *buffer = own.zeroed.back();
    own.zeroed.pop_back();
  } else if (own.buffers < most_buffers) {
    *buffer = fresh_buffer();
    ++own.buffers;
  }
  *bytes = *buffer == nullptr ? 0 : buffer_bytes;
  *most_records = 0;
}

/// cudaMemcpy_ptds_v7000 and cuMemAlloc_v2 are cudaMemcpy and cuMemAlloc to their callers. Empty for no call.
std::string_view plain_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const char* text = nullptr;
  const std::string_view name =
      cuptiGetCallbackName(domain, id, &text) == CUPTI_SUCCESS && text != nullptr ? text : "";
  return name.substr(0, std::min(name.find("_v"), name.find("_pt")));
}

std::uint32_t call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const auto [known, fresh] = state().call_names.try_emplace(std::uint64_t{domain} << 32U | id);
  if (fresh) known->second = channel().name(plain_name(domain, id));
  return known->second;
}

CUptiResult enable_calls() {
#if CUPTI_API_VERSION >= 24
  // One by one: a call that is turned off again keeps half of its cost.
  constexpr CUpti_CallbackId most_calls = 2048;
  const bool with_queries = records_queries();
  for (const auto& [domain, enable] :
       {std::pair{CUPTI_CB_DOMAIN_RUNTIME_API, &cuptiActivityEnableRuntimeApi},
        std::pair{CUPTI_CB_DOMAIN_DRIVER_API, &cuptiActivityEnableDriverApi}}) {
    for (CUpti_CallbackId id = 1; id < most_calls; ++id) {
      const auto name = plain_name(domain, id);
      // The runtime itself asks a kernel's name before each launch, for the profiler's sake.
      if (!name.starts_with("cu") || name == "cuKernelGetName") continue;
      if (!with_queries && std::ranges::count(queries, name) > 0) continue;
      if (const auto status = enable(id, 1); status != CUPTI_SUCCESS) return status;
    }
  }
  return CUPTI_SUCCESS;
#else
  const auto status = cuptiActivityEnable(CUPTI_ACTIVITY_KIND_RUNTIME);
  return status == CUPTI_SUCCESS ? cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER) : status;
#endif
}

void add_call(CUpti_CallbackDomain domain, const CUpti_ActivityAPI& call) {
  auto& own = state();
  if (call.threadId == own.flushing_thread) {
    own.own_call_seen = true;
  } else if (call.start != 0) {
    // One with no end is still under way on another thread as the program exits.
    const auto end = std::max(call.start, call.end == 0 ? now_ns() : call.end);
    auto begin = call.start;
    for (const auto& [thread, until] : own.held) {
      if (thread != call.threadId || until < begin || until > end) continue;
      own.calls.push_back({begin, until, channel().name(trace::held_call), thread});
      begin = until;
    }
    own.calls.push_back(
        {begin, end, call_name(domain, call.cbid), call.threadId, call.correlationId, call.returnValue});
  }
}

template <class Activity>
WorkRecord& add_work(const Activity& one, WorkKind kind, std::uint64_t amount, std::uint32_t name) {
  const bool timed = one.start != 0 && one.end >= one.start;
  return state().work.emplace_back(WorkRecord{.begin = timed ? one.start : 0,
                                              .end = timed ? one.end : 0,
                                              .amount = amount,
                                              .name = name,
                                              .correlation = one.correlationId,
                                              .stream = one.streamId,
                                              .graph = one.graphId,
                                              .device = static_cast<std::uint16_t>(one.deviceId),
                                              .kind = kind});
}

void add_kernel(const CUpti_ActivityKernel9& kernel) {
  const auto blocks = static_cast<std::uint64_t>(std::int64_t{kernel.gridX} * kernel.gridY * kernel.gridZ);
  auto& work = add_work(kernel, WorkKind::kernel, blocks,
                        channel().name(kernel.name == nullptr ? "(unknown)" : kernel.name, true));
  work.block_size = static_cast<std::uint16_t>(kernel.blockX * kernel.blockY * kernel.blockZ);
  work.cluster_size = static_cast<std::uint16_t>(kernel.clusterX * kernel.clusterY * kernel.clusterZ);
}

template <class Copy>
void add_copy(const Copy& copy) {
  const auto add = [&copy](WorkKind kind, std::string name, std::uint8_t host_memory = 0) {
    if (host_memory == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) name += ", pageable";
    add_work(copy, kind, copy.bytes, channel().name(name));
  };
  switch (copy.copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      add(WorkKind::to_device, "host to device", copy.srcKind);
      break;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      add(WorkKind::to_host, "device to host", copy.dstKind);
      break;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      add(WorkKind::on_host, "host to host");
      break;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      add(WorkKind::to_peer, "device to peer");
      break;
    default:
      add(WorkKind::on_device, "device to device");
  }
}

/// These versions of the records are those of CUDA 12.0. Later ones only add fields at the end.
void add(const CUpti_Activity* record) {
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME:
      add_call(CUPTI_CB_DOMAIN_RUNTIME_API, *reinterpret_cast<const CUpti_ActivityAPI*>(record));
      break;
    case CUPTI_ACTIVITY_KIND_DRIVER:
      add_call(CUPTI_CB_DOMAIN_DRIVER_API, *reinterpret_cast<const CUpti_ActivityAPI*>(record));
      break;
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      add_kernel(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      add_copy(*reinterpret_cast<const CUpti_ActivityMemcpy5*>(record));
      if (const auto outer = reinterpret_cast<const CUpti_ActivityMemcpy5*>(record)->runtimeCorrelationId) {
        state().work.back().correlation = outer;
      }
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      add_copy(*reinterpret_cast<const CUpti_ActivityMemcpyPtoP4*>(record));
      break;
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto& fill = *reinterpret_cast<const CUpti_ActivityMemset4*>(record);
      add_work(fill, WorkKind::set, fill.bytes, channel().name("memset"));
      break;
    }
    default:
      break;
  }
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t bytes,
                 std::size_t used) {
  auto& own = state();
  {
    const std::scoped_lock lock(own.reading);
    for (CUpti_Activity* record = nullptr;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
      add(record);
    }
    if (!own.calls.empty() || !own.work.empty()) own.sink(own.calls, own.work);
    own.calls.clear();
    own.work.clear();
  }
  if (bytes != buffer_bytes) return;  // An earlier profiler lent it.
  std::memset(buffer, 0, bytes);
  const std::scoped_lock lock(own.pooling);
  own.zeroed.push_back(buffer);
}

}  // namespace

CUptiResult start_activity(Sink sink) {
  auto& own = state();
  own.sink = sink;
  for (; own.buffers < ready_buffers; ++own.buffers) own.zeroed.push_back(fresh_buffer());
  std::uint8_t yes = 1;
  std::size_t size = sizeof yes;
  for (const auto status :
       {cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &yes),
        cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM),
        cuptiActivityRegisterTimestampCallback(now_ns),
        cuptiActivityRegisterCallbacks(lend_buffer, take_buffer)}) {
    if (status != CUPTI_SUCCESS) return status;
  }
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    if (const auto status = cuptiActivityEnable(kind); status != CUPTI_SUCCESS) return status;
  }
  return enable_calls();
}

bool records_queries() { return !can_choose_calls || std::getenv(all_calls_variable) != nullptr; }

bool flush_activity(bool all) {
  // CUPTI lets a second profiler replace the callbacks without a word. It shows when a call of ours goes
  // missing.
  auto& own = state();
  own.flushing_thread = thread_id();
  own.own_call_seen = false;
  static const auto ask = cuda::driver_function<PFN_cuDriverGetVersion_v2020>("cuDriverGetVersion");
  int version = 0;
  const bool called = ask != nullptr && ask(&version) == CUDA_SUCCESS;
  cuptiActivityFlushAll(all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
  own.dropped += dropped;
  return !called || own.own_call_seen || dropped > 0;
}

std::uint32_t dropped_activity() {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(state().dropped, UINT32_MAX));
}

void note_held() {
  const std::scoped_lock lock(state().reading);
  state().held.emplace_back(thread_id(), now_ns());
}

}  // namespace blocksched::recorder
