// Programs whose calls, kernels and bytes are known, for blocksched_record. The argument names one.
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

__global__ void nothing() {}

template <int Cycles>
__global__ void spin() {
  for (const long long start = clock64(); clock64() - start < Cycles;) {
  }
}

__global__ void fault(int* nowhere) { *nowhere = 1; }

namespace {

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void launch(int count, unsigned blocks = 1, cudaStream_t stream = nullptr) {
  for (int i = 0; i < count; ++i) nothing<<<blocks, 32, 0, stream>>>();
}

void copies(cudaStream_t stream) {
  std::vector<char> pageable(1 << 20);
  char* pinned = nullptr;
  char* device = nullptr;
  cudaHostAlloc(reinterpret_cast<void**>(&pinned), 1 << 20, 0);
  cudaMalloc(&device, 2 << 20);
  for (int i = 0; i < 3; ++i) cudaMemcpy(device, pageable.data(), 1'000'003, cudaMemcpyHostToDevice);
  cudaMemcpyAsync(device, pinned, 17, cudaMemcpyHostToDevice, stream);
  cudaMemcpy2DAsync(pinned, 512, device, 1024, 100, 50, cudaMemcpyDeviceToHost, stream);
  cudaMemcpyAsync(device + (1 << 20), device, 70'001, cudaMemcpyDeviceToDevice, stream);
  cudaMemsetAsync(device, 0, 4097, stream);
  cudaStreamSynchronize(stream);

  cudaGraph_t captured = nullptr;
  cudaGraphExec_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  launch(10, 5, stream);
  cudaMemcpyAsync(pinned, device, 1 << 20, cudaMemcpyDeviceToHost, stream);
  cudaStreamEndCapture(stream, &captured);
  cudaGraphInstantiate(&graph, captured, 0);
  nvtxRangePushA("graphs");
  for (int i = 0; i < 7; ++i) cudaGraphLaunch(graph, stream);
  nvtxRangePop();
}

void known() {
  nvtxRangePushA("main");  // Before CUDA has started.
  auto* const stream = new_stream();
  copies(stream);
  for (int step = 0; step < 4; ++step) {
    nvtxRangePushA("step");
    launch(25, 3, stream);
    nvtxRangePushA("inner");
    spin<200'000><<<dim3(2, 3), dim3(8, 8), 0, stream>>>();
    nvtxRangePop();
    cudaStreamSynchronize(stream);
    nvtxRangePop();
  }
  std::thread([] {
    nvtxNameOsThreadA(static_cast<unsigned>(gettid()), "worker");
    nvtxRangePushA("work");
    launch(50, 2, new_stream());
    nvtxRangePop();
  }).join();
  if (const pid_t child = fork(); child == 0) {
    _exit(0);
  } else {
    waitpid(child, nullptr, 0);
  }
  cudaDeviceSynchronize();
  nvtxRangePop();
  std::puts("out");
  std::fputs("err\n", stderr);
}

void grids() {
  for (int i = 0; i < 20; ++i) {
    launch(1, 100'000);
    cudaDeviceSynchronize();
    usleep(500);
  }
}

/// Fills every SM's warps for about 50 ms.
void full() {
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, 0);
  const int blocks = gpu.multiProcessorCount * gpu.maxThreadsPerMultiProcessor / 256;
  spin<100'000'000><<<blocks, 256>>>();
  cudaDeviceSynchronize();
  std::printf("%d %d\n", gpu.multiProcessorCount, blocks * 8);
}

void flushed() {
  launch(500);
  cudaDeviceSynchronize();
  usleep(400'000);
}

/// As a second profiler would, which does not ask whether there is a first.
void take_over() {
  flushed();
  void* const cupti =
      dlopen(("libcupti.so." + std::to_string(CUDART_VERSION / 1000)).c_str(), RTLD_NOW | RTLD_NOLOAD);
  using Lend = void (*)(char**, std::size_t*, std::size_t*);
  using Take = void (*)(void*, unsigned, char*, std::size_t, std::size_t);
  reinterpret_cast<int (*)(Lend, Take)>(dlsym(cupti, "cuptiActivityRegisterCallbacks"))(
      [](char** buffer, std::size_t* bytes, std::size_t* records) {
        *buffer = new char[*bytes = 1 << 20]();
        *records = 0;
      },
      [](void*, unsigned, char*, std::size_t, std::size_t) {});
  launch(100);
}

void queries() {
  launch(1);
  for (int i = 0, device = 0; i < 5; ++i) cudaGetDevice(&device);
  cudaSetDevice(-1);
  cudaGetLastError();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> cases{
      {"known", known},
      {"take_over", take_over},
      {"queries", queries},
      {"grids", grids},
      {"full", full},
      {"long", [] { launch(1500, 1'000'000); }},
      {"million", [] { launch(1'000'000); }},
      {"crash", [] { flushed(), std::raise(SIGSEGV); }},
      {"fault", [] { launch(500), fault<<<1, 1>>>(nullptr), launch(5); }},
      {"unfinished",
       [] { launch(500), cudaDeviceSynchronize(), spin<2'000'000'000><<<1, 1>>>(), std::exit(7); }},
      {"reset", [] { launch(500), cudaDeviceReset(), launch(300); }}};
  cases.at(argv[1])();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
