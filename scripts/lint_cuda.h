// What nvcc includes unasked, so that clang-tidy can read the probes without a toolkit that clang knows.
#pragma once
#pragma clang system_header

#define __CUDACC__
#include <cuda_runtime_api.h>

#include <__clang_cuda_builtin_vars.h>

__device__ unsigned long long atomicAdd(unsigned long long* address, unsigned long long value);
__device__ unsigned __activemask();
__device__ unsigned __shfl_sync(unsigned mask, unsigned value, int lane);
__device__ void __syncwarp(unsigned mask);
__device__ void __threadfence();
__device__ long long clock64();
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void* stream = 0);
extern "C" unsigned cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void* stream = 0);
template <class T>
cudaError_t cudaMalloc(T** address, size_t bytes);
