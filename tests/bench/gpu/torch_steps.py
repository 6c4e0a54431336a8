"""Trains a small network, plainly or under torch.profiler, and prints what it saw as JSON."""

import contextlib
import json
import statistics
import sys
import time

import torch
from torch import nn
from torch.profiler import ProfilerActivity, profile


def train():
    torch.manual_seed(0)
    layers = [layer for _ in range(4) for layer in (nn.Linear(1024, 1024), nn.LayerNorm(1024), nn.GELU())]
    network = nn.Sequential(*layers).cuda()
    optimizer = torch.optim.Adam(network.parameters())
    batch = torch.randn(512, 1024).cuda()
    for _ in range(100):
        with torch.cuda.nvtx.range("step"):
            with torch.cuda.nvtx.range("forward"):
                loss = network(batch).square().mean()
            with torch.cuda.nvtx.range("backward"):
                loss.backward()
            optimizer.step()
            optimizer.zero_grad()
    torch.cuda.synchronize()


def time_a_launch():
    x, times = torch.zeros(1024, device="cuda"), []
    for _ in range(21):
        start = time.perf_counter_ns()
        for _ in range(1000):
            x.add_(1)
        torch.cuda.synchronize()
        times.append((time.perf_counter_ns() - start) / 1000)
    return statistics.median(times)


profiled = sys.argv[1:] == ["profiled"]
with profile(activities=[ProfilerActivity.CUDA]) if profiled else contextlib.nullcontext() as profiler:
    train()
    seen = {"launch_ns": time_a_launch()}
if profiled:
    events = [one for one in profiler.profiler.kineto_results.events() if one.device_type().name == "CUDA"]
    kernels = [one for one in events if not one.name().startswith(("Memcpy", "Memset"))]
    seen |= {"kernels": len(kernels), "kernel_ns": sum(one.duration_ns() for one in kernels)}
print(json.dumps(seen))
