"""torch_overhead.py TRACER DEVICE: a PyTorch step's time, untraced and then under one tracer.

TRACER is "torch" (torch.profiler as it comes), "torch-gpu-only", or the file of our switch.
"""

import ctypes
import json
import statistics
import sys
import time

import torch

STEPS = 300


def make_step(device):
    layers = torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)
    model = torch.nn.Sequential(*layers).to(device)
    optimizer = torch.optim.Adam(model.parameters())
    pixels = torch.rand(128, 784, device=device)
    labels = torch.randint(10, (128,), device=device)

    def step():
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(pixels), labels).backward()
        optimizer.step()
        if device == "cuda":
            torch.cuda.synchronize()

    return step


def median_ns(step):
    times = []
    for _ in range(STEPS):
        start = time.perf_counter_ns()
        step()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times[STEPS // 3 :])


def traced_ns(tracer, step):
    """The step's time, and how many kernels the tracer saw."""
    if tracer.startswith("torch"):
        only_gpu = [torch.profiler.ProfilerActivity.CUDA] if tracer == "torch-gpu-only" else None
        with torch.profiler.profile(activities=only_gpu) as profile:
            time_ns = median_ns(step)
        on_gpu = torch.autograd.DeviceType.CUDA
        return time_ns, sum(event.device_type == on_gpu for event in profile.events())
    ours = ctypes.CDLL(tracer)
    if ours.start_tracing() != 0:
        sys.exit(1)
    return median_ns(step), ours.stop_tracing()


def main(tracer, device):
    step = make_step(device)
    untraced = median_ns(step)
    traced, kernels = traced_ns(tracer, step)
    print(json.dumps({"untraced_ns": untraced, "traced_ns": traced, "kernels": kernels}))


if __name__ == "__main__":
    main(*sys.argv[1:])
