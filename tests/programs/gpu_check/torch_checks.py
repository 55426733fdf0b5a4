"""torch_checks.py CHECK DEVICE: stepbench's Python package beside what PyTorch's users do today.

It prints pairs of our figure and the expected one, as JSON. Each check needs a fresh process.
"""

import json
import statistics
import sys
import time

import torch

import stepbench

REPEATS = 3


def finish(device):
    if device == "cuda":
        torch.cuda.synchronize()


def training_step(width, device):
    layers = [torch.nn.Linear(width, width) for _ in range(4)]
    model = torch.nn.Sequential(*layers).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0)
    batch = torch.rand(width, width, device=device)

    def step():
        optimizer.zero_grad()
        model(batch).sum().backward()
        optimizer.step()

    return step


def bare_ns(step, pacing, steps, device):
    times = []
    finish(device)
    start = time.perf_counter_ns()
    for _ in range(steps):
        step_start = time.perf_counter_ns()
        step()
        if pacing == "step":
            finish(device)
            times.append(time.perf_counter_ns() - step_start)
    finish(device)
    return statistics.median(times) if times else (time.perf_counter_ns() - start) / steps


def paces(device):
    steps = 200 if device == "cuda" else 5
    for what, width in {"host-bound": 64, "device-bound": 2048 if device == "cuda" else 96}.items():
        step = training_step(width, device)
        for pacing in ["loop", "step"] * REPEATS * (4 if what == "host-bound" and steps > 5 else 1):
            result = stepbench.run(step, warmup=20, iters=steps, pacing=pacing, trace=False)
            # A bare loop's figure is a mean.
            ours = result.to_dict()["stats"]["mean_ns" if pacing == "loop" else "median_ns"]
            yield f"{what} at {pacing} pace", ours, bare_ns(step, pacing, steps, device)


def changed_step(device, width, layers=4, item=False, upload=None, graph=False):
    model = torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(layers))).to(device)
    batch, values = torch.rand(width, width, device=device), list(range(20_000))
    source = torch.rand(width, width, pin_memory=upload == "pinned")
    forward = torch.no_grad()(lambda: model(batch).sum())
    if graph:
        forward()
        captured = torch.cuda.CUDAGraph()
        with torch.cuda.graph(captured):
            loss = forward()
        forward = lambda: captured.replay() or loss  # noqa: E731

    def step():
        if width > 64:
            ",".join(map(str, values))  # host work, which the device can hide
        if upload:
            batch.copy_(source, non_blocking=upload == "pinned")
        result = forward()
        return result.item() if item else None

    return step


def gains(device):
    """Speed-ups: as predicted from a run of the first step, and as measured beside the second."""
    wide = 2048 if device == "cuda" else 384
    pairs = {"remove=3": ({"width": wide, "item": True}, {"layers": 3})}
    if device == "cuda":
        pairs["no_sync"] = {"width": wide, "item": True}, {"item": False}
        pairs["pinned"] = {"width": wide, "upload": "pageable"}, {"upload": "pinned"}
        pairs["cuda_graph"] = {"width": 64, "layers": 40, "item": True}, {"graph": True}
    for change, (options, changed) in pairs.items():
        before, after = changed_step(device, **options), changed_step(device, **options | changed)
        try:
            (made,) = stepbench.whatif(stepbench.run(before, warmup=20, iters=200), change).what_if
        except stepbench.InputError as refusal:
            print(refusal, file=sys.stderr)
            made = {"speedup": None}
        compared = stepbench.compare(before, after, budget="2s", trace=False).to_dict()
        yield change, made["speedup"], 1 / compared["comparisons"][0]["ratio"]


def short_kernels(device):
    """do_bench flushes the L2 cache before each call, so we do too."""
    from triton.testing import do_bench

    for elements in (1 << 10, 1 << 20, 1 << 23):
        x = torch.zeros(elements, device=device)
        for _ in range(REPEATS):
            result = stepbench.run(x.neg_, warmup=20, iters=200, cold_l2=True).to_dict()
            timed = result["device_time"]
            if timed["source"] != "events":
                sys.exit(f"no device time from events: {timed['no_events']}")
            expected = do_bench(x.neg_, return_mode="median") * 1e6
            yield f"{elements} floats", timed["stats"]["median_ns"], expected


def profiler_orders(device):
    """Kernels a step, as each profiler counts them after the other. None stands for a finding."""
    step = training_step(64, device)

    def by_torch():
        with torch.profiler.profile() as profile:
            step()
            finish(device)
        on_gpu = [event for event in profile.events() if event.device_type.name == "CUDA"]
        return sum(not event.is_user_annotation for event in on_gpu)

    def by_us():
        # With ops=False, our own tracer takes the place of torch.profiler.
        result = stepbench.run(step, warmup=3, iters=5, ops=False).to_dict()
        if any(finding["code"] == "gpu_not_traced" for finding in result["findings"]):
            return None
        launched = (result["device_diagnosis"] or {}).get("launched")
        return launched["count"] / len(result["steps"]) if launched else 0

    first = by_us()
    second = by_torch()
    yield "torch.profiler after ours", second, first
    yield "ours after torch.profiler", by_us(), second


def afterwards(device):
    """A host-bound step's time after a traced run, beside its time before that."""
    step = changed_step(device, width=64, layers=40, item=True)
    graph = changed_step(device, width=64, layers=40, item=True, graph=device == "cuda")

    def quick_ns():
        graph()  # finalising CUPTI must not break it
        return sorted(bare_ns(step, "loop", 20, device) for _ in range(25))[2]

    before = quick_ns()
    for what, ops in [("our tracer", False), ("torch.profiler", True)] * REPEATS:
        if not stepbench.run(step, warmup=20, iters=50, ops=ops).to_dict()["device"]:
            sys.exit(f"{what} traced no device work")
        yield f"after {what}", quick_ns(), before


if __name__ == "__main__":
    checks = paces, gains, short_kernels, profiler_orders, afterwards
    check = {each.__name__: each for each in checks}[sys.argv[1]]
    keys = "what", "ours", "expected"
    print(json.dumps([dict(zip(keys, pair, strict=True)) for pair in check(sys.argv[2])]))
