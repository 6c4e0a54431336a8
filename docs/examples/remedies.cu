// A launch-bound and a dispatch-bound loop, each before and after its remedy. It prints the loop's time in
// ns.
//
//   remedies launches    remedies graph    remedies blocks 32    remedies blocks 128
#include <chrono>
#include <iostream>
#include <string>

__global__ void relax(float* x) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = 0.5F * x[i] + 1;
}

int main(int argc, char** argv) {
  constexpr unsigned values = 1U << 25;
  const std::string mode = argc > 1 ? argv[1] : "launches";
  const unsigned threads = argc > 2 ? static_cast<unsigned>(std::stoul(argv[2])) : 128;
  float* x = nullptr;
  cudaStream_t stream = nullptr;
  cudaMalloc(&x, values * sizeof(float));
  cudaStreamCreate(&stream);
  cudaMemsetAsync(x, 0, values * sizeof(float), stream);

  const auto step = [&] {
    if (mode == "blocks") {
      relax<<<values / threads, threads, 0, stream>>>(x);
      return;
    }
    for (int i = 0; i < 200; ++i) relax<<<8, threads, 0, stream>>>(x);
  };
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t graph = nullptr;
  if (mode == "graph") {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    step();
    cudaStreamEndCapture(stream, &captured);
    cudaGraphInstantiate(&graph, captured, 0);
  }

  cudaStreamSynchronize(stream);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 500; ++i) {
    if (graph != nullptr) {
      cudaGraphLaunch(graph, stream);
    } else {
      step();
    }
    cudaStreamSynchronize(stream);
  }
  std::cout << std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() << '\n';
  if (cudaPeekAtLastError() != cudaSuccess) std::cerr << cudaGetErrorString(cudaPeekAtLastError()) << '\n';
  return cudaPeekAtLastError() == cudaSuccess ? 0 : 1;
}
