// The tracer's bookkeeping: which launch has which slots, and their way into the file. Not thread-safe.
#pragma once

#include <cstdlib>
#include <map>
#include <random>
#include <sstream>
#include <thread>
#include <tuple>
#include <utility>

#include "context.cuh"
#include "device_side.cuh"
#include "trace_output.h"

namespace blocksched::trace {

struct Planned {
  std::string name;
  Extent extent;
  LaunchRecord record;
  std::uint64_t first_slot = 0;
  std::uint64_t room = 0;  ///< In blocks.
};

/// Blocks that have no record.
struct Losses {
  std::uint64_t dropped = 0;
  std::uint64_t missing = 0;
};

class Ledger {
 public:
  Ledger(const std::string& path, bool with_warps, std::size_t bytes, std::size_t graph_bytes)
      : with_warps_(with_warps),
        capacity_(slots_in(bytes)),
        graph_capacity_(slots_in(graph_bytes)),
        slots_(stream_.zeros<Slot>(capacity_)),
        graph_slots_(stream_.zeros<Slot>(graph_capacity_)),
        graph_used_(stream_.zeros<unsigned long long>(1)),
        states_(stream_.zeros<ReplayState>(max_groups)),
        sizes_(mapped_words()),
        clocks_(measure_clocks(stream_)),
        output_(path, header()) {
    cudaFuncAttributes attributes{};  // Loads the kernel now, and not within a capture.
    check(cudaFuncGetAttributes(&attributes, claim_kernel()), "load the tracer's kernel");
  }
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  /// A graph may be replayed after the tracer has gone, so the memory that it writes is never freed.
  ~Ledger() {
    if (groups_.empty()) return;
    std::ignore =
        std::tuple(graph_slots_.release(), graph_used_.release(), states_.release(), sizes_.release());
  }

  [[nodiscard]] const std::string& path() const { return output_.path(); }
  [[nodiscard]] void* context() const { return context_; }
  [[nodiscard]] const Losses& losses() const { return losses_; }

  Area plan(Planned launch, cudaStream_t stream) {
    if (current_device() != device_) {
      throw std::runtime_error("blocksched: " + launch.name +
                               " is launched on another GPU than its tracer's");
    }
    const auto key = stream_key(stream);
    launch.record.stream =
        streams_.try_emplace(key, static_cast<std::uint32_t>(streams_.size())).first->second;
    auto status = cudaStreamCaptureStatusNone;
    unsigned long long capture = 0;
    check(cudaStreamGetCaptureInfo(stream, &status, &capture), "ask whether the stream is being captured");
    if (status == cudaStreamCaptureStatusNone) {
      return add(plain_, std::move(launch), slots_.get(), capacity_, nullptr);
    }

    const auto index = group_of(capture, launch.record.stream, stream);
    launch.record.flags |= LaunchRecord::replayed;
    const auto area = add(groups_[index], std::move(launch), graph_slots_.get(), graph_capacity_ - head_slots,
                          &states_.get()[index].start);
    sizes_.get()[index] = static_cast<std::uint32_t>(groups_[index].slots);
    return area;
  }

  void flush() {
    // The caller may have launched in a context of its own on this GPU.
    if (const auto* const own = current_context();
        own != nullptr && own != context_ && current_device() == device_) {
      check(cudaDeviceSynchronize(), "wait for the traced kernels");
    }
    const auto entered = enter(context_);
    if (!entered) throw std::runtime_error("blocksched: the tracer's context is gone");
    check(cudaDeviceSynchronize(), "wait for the traced kernels");
    const Group launches = std::exchange(plain_, {});
    write(launches, stream_.take(slots_.get(), launches.slots).data());
    if (!groups_.empty()) write_replays();
    output_.flush();
  }

  void end() { output_.end(); }

 private:
  static constexpr std::size_t max_groups = 65'536;

  /// Launches whose slots follow each other.
  struct Group {
    std::vector<Planned> launches;
    std::uint64_t slots = 0;
  };

  static int current_device() {
    int device = 0;
    check(cudaGetDevice(&device), "find a GPU");
    return device;
  }

  static std::uint64_t slots_in(std::size_t bytes) {
    return std::clamp<std::uint64_t>(bytes / sizeof(Slot), head_slots, no_room - 1);
  }

  static const void* claim_kernel() { return reinterpret_cast<const void*>(claim_slots<Claim>); }

  static Memory<std::uint32_t> mapped_words() {
    void* address = nullptr;
    check(cudaHostAlloc(&address, max_groups * sizeof(std::uint32_t), cudaHostAllocMapped),
          "allocate pinned memory");
    return {static_cast<std::uint32_t*>(address), Free{cudaFreeHost}};
  }

  /// One handle stands for a stream of each thread.
  static std::pair<cudaStream_t, std::thread::id> stream_key(cudaStream_t stream) {
    return {stream, stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id()};
  }

  static Area add(Group& group, Planned launch, Slot* slots, std::uint64_t capacity,
                  const std::uint32_t* replay) {
    launch.first_slot = group.slots;
    launch.room = launch.extent.blocks_in(capacity - group.slots);
    group.slots += launch.extent.slots_for(launch.room);
    const auto& added = group.launches.emplace_back(std::move(launch));
    return added.extent.area(slots + added.first_slot, added.room, replay);
  }

  /// A new group begins with its claim, in its own stream, so that no stream comes to wait for another.
  std::uint32_t group_of(unsigned long long capture, std::uint32_t number, cudaStream_t stream) {
    if (const auto known = captures_.find({capture, number}); known != captures_.end()) return known->second;
    if (groups_.size() == max_groups) {
      throw std::runtime_error("blocksched: a tracer follows at most 65,536 captured streams");
    }
    const auto index = static_cast<std::uint32_t>(groups_.size());
    Claim claim{graph_slots_.get(),    graph_capacity_,      graph_used_.get(),
                states_.get() + index, sizes_.get() + index, index};
    std::array<void*, 1> arguments{&claim};
    check(cudaLaunchKernel(claim_kernel(), 1, 1, arguments.data(), 0, stream),
          "add the tracer's node to the graph");
    groups_.emplace_back();
    return captures_[{capture, number}] = index;
  }

  void write(const Group& group, const Slot* slots) {
    for (const auto& launch : group.launches) {
      const auto record = Decoder(launch.extent, slots + launch.first_slot, launch.room, clocks_)
                              .write(launch.record, with_warps_, output_.writer(launch.name));
      losses_.dropped += record.dropped * record.launches;
      losses_.missing += record.missing;
    }
  }

  void write_replays() {
    const auto used = std::min<std::uint64_t>(stream_.take(graph_used_.get(), 1).front(), graph_capacity_);
    const auto slots = stream_.take(graph_slots_.get(), used);
    for (std::uint64_t at = 0; at < used && slots[at].entry != 0;) {
      const auto& group = groups_.at(slots[at].entry - 1);
      at += head_slots;
      if (group.slots > used - at) throw std::runtime_error("blocksched: a graph's stamps are damaged");
      write(group, slots.data() + at);
      at += group.slots;
    }
    const auto states = stream_.take(states_.get(), groups_.size());
    for (std::size_t index = 0; index < states.size(); ++index) {
      if (states[index].dropped == 0) continue;
      Group lost = groups_[index];
      for (auto& launch : lost.launches) {
        launch.record.launches = states[index].dropped;
        launch.first_slot = launch.room = 0;
      }
      write(lost, nullptr);
    }
  }

  [[nodiscard]] std::string header() const {
    cudaDeviceProp gpu{};
    check(cudaGetDeviceProperties(&gpu, device_), "describe the GPU");
    std::string name = static_cast<const char*>(gpu.name);
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
    std::ostringstream json;
    json.imbue(std::locale::classic());
    json << R"({"gpu":")" << name << R"(","uuid":")" << std::hex;
    for (const char byte : gpu.uuid.bytes) {
      json << (static_cast<unsigned char>(byte) >> 4U) << (static_cast<unsigned char>(byte) & 15U);
    }
    json << std::dec << R"(","pid":)" << getpid() << R"(,"token":)" << process_token() << R"(,"sm_count":)"
         << gpu.multiProcessorCount << R"(,"warps_per_sm":)" << gpu.maxThreadsPerMultiProcessor / gpu.warpSize
         << R"(,"sms_limited":)" << (sms_limited() ? "true" : "false") << R"(,"mps":)" << mps()
         << R"(,"timer_tick_ns":)" << clocks_.tick_ns << R"(,"sm_clock_mhz":)" << 1e3 * clocks_.cycles_per_ns
         << '}';
    return json.str();
  }

  /// The same for all tracers of a process. Two containers may give two processes one pid.
  static unsigned process_token() {
    static const unsigned token = std::random_device{}();
    return token;
  }

  /// A client sees only its share of the SMs, and nothing but this variable says that there are more.
  static bool sms_limited() {
    const char* const percentage = std::getenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE");
    return percentage != nullptr && std::strtod(percentage, nullptr) < 100;
  }

  /// The driver's word on whether this context is a client, which the environment alone does not decide.
  [[nodiscard]] const char* mps() const {
#if CUDART_VERSION >= 12030
    if (int enabled = 0; cudaDeviceGetAttribute(&enabled, cudaDevAttrMpsEnabled, device_) == cudaSuccess) {
      return enabled != 0 ? "true" : "false";
    }
    static_cast<void>(cudaGetLastError());
#endif
    return "null";
  }

  int device_ = current_device();
  bool with_warps_;
  std::uint64_t capacity_;
  std::uint64_t graph_capacity_;
  SideStream stream_;
  void* context_ = current_context();  ///< Making the stream has given the thread one.
  Memory<Slot> slots_;
  Memory<Slot> graph_slots_;
  Memory<unsigned long long> graph_used_;
  Memory<ReplayState> states_;
  Memory<std::uint32_t> sizes_;
  Clocks clocks_;
  TraceOutput output_;
  Group plain_;
  std::vector<Group> groups_;
  std::map<std::pair<cudaStream_t, std::thread::id>, std::uint32_t> streams_;
  std::map<std::pair<unsigned long long, std::uint32_t>, std::uint32_t> captures_;
  Losses losses_;
};

}  // namespace blocksched::trace
