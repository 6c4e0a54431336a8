// Programs that tracer_test.cpp runs: `tracer_cases CASE FILE` traces one case into the file.
#include <dlfcn.h>

#include <blocksched/tracer.cuh>
#include <functional>
#include <map>
#include <thread>
#include <vector>

namespace {

using blocksched::Probe;
using blocksched::Records;
using blocksched::Tracer;
using blocksched::trace::check;
using blocksched::trace::cycles64;

__device__ unsigned flat_thread() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ unsigned flat_block() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }

__device__ std::uint64_t spin(std::uint64_t length) {
  const auto start = cycles64();
  auto now = start;
  while (now - start < length) now = cycles64();
  return now - start;
}

/// Each warp spins for a time of its own, and notes it. Only the spin is traced, so that nothing else is in
/// its duration. The second round writes over the first, which has filled the caches.
__global__ void planted(unsigned unit, unsigned* spun, Probe probe) {
  const unsigned warp = flat_thread() / 32;
  const unsigned warps = (blockDim.x * blockDim.y * blockDim.z + 31) / 32;
  const std::uint64_t length = std::uint64_t{unit} * (1 + (flat_block() + warp) % 5);
  std::uint64_t lasted = 0;
#pragma unroll 1
  for (int round = 0; round < 2; ++round) {
    BLOCKSCHED_TRACE(probe);
    const auto start = cycles64();
    spin(length);
    lasted = cycles64() - start;
  }
  spun[flat_block() * warps + warp] = static_cast<unsigned>(lasted);
}

__global__ void wait(std::uint64_t length, Probe probe) {
  BLOCKSCHED_TRACE(probe);
  spin(length);
}

/// In each warp, the last lane to leave has spun 20,000 cycles.
__global__ void divergent(int way, unsigned* out, Probe probe) {
  BLOCKSCHED_TRACE(probe);
  const unsigned lane = threadIdx.x % 32;
  const bool stays = lane == blockIdx.x % 32;
  if (way == 0) {
    if (!stays) return;
    spin(20'000);
  } else if (way == 1) {
    if (!stays) return;
    __syncthreads();
    spin(20'000);
    __syncthreads();
  } else if (way == 2) {
    if (lane >= 16) return;
    *out = __shfl_sync(UINT32_MAX, static_cast<unsigned>(spin(20'000)), 0);
  } else {
    // A lane leaves at each step, and those that stay give way to it.
    const auto start = cycles64();
    for (unsigned step = 0;; ++step) {
      if (!stays && lane == step) return;
      if (cycles64() - start >= 20'000) return;
      __syncwarp(__activemask());
      *static_cast<volatile unsigned*>(out) = step;
    }
  }
}

__global__ void untraced(Probe /*probe*/) {}

__global__ void other_work(std::uint64_t length) { spin(length); }

/// In block N only warp N lasts.
__global__ void one_long_warp(std::uint64_t length, Probe probe) {
  BLOCKSCHED_TRACE(probe);
  if (threadIdx.x / 32 == blockIdx.x) spin(length);
}

unsigned* words(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(unsigned)), "allocate");
  return static_cast<unsigned*>(memory);
}

cudaStream_t new_stream(int priority = 0) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority), "make a stream");
  return stream;
}

/// Writes what each warp spun beside the trace, in the order of the records.
void plant(const std::string& file) {
  Tracer tracer(file, {Records::warps});
  std::ofstream truth(file + ".spun");
  unsigned* const spun = words(1 << 20);
  const std::vector<blocksched::LaunchConfig> shapes{
      {64, 1}, {64, 32}, {2000, 100}, {{9, 7}, {10, 7}}, {{5, 4, 3}, {7, 3, 5}}, {300, 1024}};
  for (const auto& shape : shapes) {
    for (const unsigned unit : {200U, 2000U, 20'000U}) {
      tracer.launch("planted", planted, shape, unit, spun);
      std::vector<unsigned> own(std::size_t{shape.grid.x} * shape.grid.y * shape.grid.z *
                                ((shape.block.x * shape.block.y * shape.block.z + 31) / 32));
      check(cudaMemcpy(own.data(), spun, own.size() * sizeof(unsigned), cudaMemcpyDeviceToHost), "copy");
      for (const auto one : own) truth << one << '\n';
    }
  }
  cudaFree(spun);
}

void diverge(const std::string& file) {
  Tracer tracer(file, {Records::warps});
  unsigned* const out = words(1);
  for (int way = 0; way < 4; ++way) {
    tracer.launch("way " + std::to_string(way), divergent, {4000, 96}, way, out);
  }
  tracer.close();
  cudaFree(out);
}

void launch_from_threads(const std::string& file) {
  Tracer tracer(file);
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int number = 0; number < 8; ++number) {
    threads.emplace_back([&tracer, number] {
      auto* const stream = number % 2 == 0 ? new_stream() : cudaStreamPerThread;
      for (int launch = 0; launch < 250; ++launch) {
        tracer.launch("thread " + std::to_string(number), wait,
                      {10U + static_cast<unsigned>(number), 64, 0, stream}, 50'000U);
        if (number == 0 && launch % 100 == 50) tracer.flush();
      }
    });
  }
  for (auto& thread : threads) thread.join();
}

/// "first", and then "left" beside "right".
cudaGraphExec_t forked_graph(Tracer& tracer, cudaStream_t stream) {
  auto* const side = new_stream();
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaEventCreate(&event);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  tracer.launch("first", wait, {20, 64, 0, stream}, 2000U);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(side, event);
  tracer.launch("left", wait, {30, 32, 0, stream}, 100'000U);
  wait<<<dim3(5, 8), 96, 0, side>>>(100'000, tracer.probe("right", wait, {{5, 8}, 96, 0, side}));
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(stream, event);
  check(cudaStreamEndCapture(stream, &graph), "capture");
  check(cudaGraphInstantiate(&exec, graph, 0), "instantiate");
  return exec;
}

void replay(const std::string& file, std::size_t graph_bytes) {
  auto* const stream = new_stream();
  Tracer tracer(file, {Records::blocks, 1 << 20, graph_bytes});
  auto* const graph = forked_graph(tracer, stream);
  for (int count = 0; count < 100; ++count) {
    cudaGraphLaunch(graph, stream);
    if (count == 49) tracer.flush();
  }
  tracer.close();
  cudaGraphLaunch(graph, stream);
}

void overfill(const std::string& file) {
  Tracer tracer(file, {Records::warps, std::size_t{101} * 80, 0});
  tracer.launch("too many", wait, {1000, 256}, 100U);
  tracer.launch("no room", wait, {10, 256}, 100U);
  tracer.flush();
  tracer.launch("room again", wait, {10, 256}, 100U);
}

void misuse(const std::string& file) {
  Tracer tracer(file);
  wait<<<5000, 64>>>(100, tracer.probe("more blocks", wait, {10, 64}));
  wait<<<10, 1024>>>(100, tracer.probe("more warps", wait, {10, 64}));
  tracer.launch("no line", untraced, {10, 64});
  tracer.launch("cannot launch", wait, {10, 2048}, 100U);
  if (cudaGetLastError() == cudaSuccess) throw std::runtime_error("the failed launch left no error");
  wait<<<10, 64>>>(100, Probe{});
  tracer.launch("sound", wait, {10, 64}, 100U);
}

void outlast_the_counter(const std::string& file) {
  Tracer tracer(file, {Records::warps});
  tracer.launch("long", one_long_warp, {2, 64}, 4'500'000'000U);
}

/// So much shared memory that an SM holds one block, and the number of SMs.
std::pair<std::size_t, unsigned> whole_sms() {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0), "describe the GPU");
  for (const auto* const kernel :
       {reinterpret_cast<const void*>(wait), reinterpret_cast<const void*>(other_work)}) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(gpu.sharedMemPerBlockOptin)),
          "opt in");
  }
  return {gpu.sharedMemPerBlockOptin, static_cast<unsigned>(gpu.multiProcessorCount)};
}

/// For a second, blocks that share their SM with no other, of this process or any.
void take_whole_sms(const std::string& file) {
  const auto [shared, sms] = whole_sms();
  Tracer tracer(file);
  for (int count = 0; count < 600; ++count) {
    tracer.launch("whole", wait, {count % 100 < 50 ? sms * 3 / 2 : sms * 2 / 5, 32, shared},
                  1'000'000U + 50'000U * static_cast<unsigned>(count % 7));
  }
}

/// One block an SM, alone and then with untraced blocks of a higher priority pushing in.
void push_in(const std::string& file) {
  const auto [shared, sms] = whole_sms();
  auto* const low = new_stream();
  auto* const high = new_stream(-1);
  Tracer tracer(file);
  tracer.launch("alone", wait, {sms * 500, 32, shared, low}, 5000U);
  tracer.flush();
  tracer.launch("crowded", wait, {sms * 500, 32, shared, low}, 5000U);
  for (int count = 0; count < 20; ++count) other_work<<<sms, 32, shared, high>>>(40'000);
}

/// Outlasts many time slices.
void many_waves(const std::string& file) {
  Tracer tracer(file);
  for (int count = 0; count < 10; ++count) tracer.launch("waves", wait, {30'000, 1024}, 200'000U);
}

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* const function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (function == nullptr || reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0) {
    throw std::runtime_error(std::string(name) + " failed");
  }
}

void expect_context(void* wanted) {
  void* current = nullptr;
  call_driver("cuCtxGetCurrent", &current);
  if (current != wanted) throw std::runtime_error("the tracer changed the thread's context");
}

/// Long kernels in a context of the program's own, flushed from it and from a thread that has none.
void use_own_context(const std::string& file) {
  void* own = nullptr;
  call_driver("cuInit", 0U);
  call_driver("cuCtxCreate_v2", &own, 0U, 0);
  auto* const stream = new_stream();
  Tracer tracer(file);
  tracer.launch("own", wait, {10, 64, 0, stream}, 200'000'000U);
  tracer.flush();
  expect_context(own);
  tracer.launch("own", wait, {10, 64, 0, stream}, 200'000'000U);
  std::thread([&tracer] {
    tracer.close();
    expect_context(nullptr);
  }).join();
}

void crash(const std::string& file) {
  Tracer tracer(file);
  tracer.launch("kept", wait, {10, 64}, 100U);
  tracer.flush();
  tracer.launch("lost", wait, {10, 64}, 100U);
  std::_Exit(0);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, std::function<void(const std::string&)>> cases{
      {"planted", plant},
      {"divergent", diverge},
      {"threads", launch_from_threads},
      {"graph", [](const std::string& file) { replay(file, 1 << 20); }},
      {"full_graph", [](const std::string& file) { replay(file, 40'000); }},
      {"full", overfill},
      {"misuse", misuse},
      {"long", outlast_the_counter},
      {"crowded", push_in},
      {"whole_sms", take_whole_sms},
      {"waves", many_waves},
      {"context", use_own_context},
      {"crash", crash}};
  if (argc != 3) return 2;
  cases.at(argv[1])(argv[2]);
  check(cudaDeviceSynchronize(), "finish");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
