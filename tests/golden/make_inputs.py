"""Makes the files in inputs/ again: .deps/frameworks/bin/python -m tests.golden.make_inputs

Those named recorded_* come from real profilers on a CPU, with host names, paths and the environment
taken out. Those named synthetic_* are made up here. A new recording has new times, so run
`python -m tests.golden` afterwards.
"""

import gzip
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.testing.made_traces import event

INPUTS = Path(__file__).parent / "inputs"
BENCH = Path(os.environ.get("STEPBENCH_BUILD", "build/release")) / "bench"
STEPS = 6


def save(name, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    path = INPUTS / f"{name}.gz"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0))


def record_pytorch(folder):
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(64, 32), torch.nn.ReLU(), torch.nn.Linear(32, 4))
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    examples = [(torch.rand(64), label % 4) for label in range(8 * (STEPS + 1))]
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=STEPS, repeat=1)
    with torch.profiler.profile(schedule=schedule) as profile:
        for images, labels in torch.utils.data.DataLoader(examples, batch_size=8):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(images), labels).backward()
            optimizer.step()
            profile.step()
    profile.export_chrome_trace(str(folder / "torch.json"))
    trace = json.loads((folder / "torch.json").read_text())
    kept = ("schemaVersion", "displayTimeUnit", "baseTimeNanoseconds", "traceEvents")
    save("recorded_pytorch.json", {key: trace[key] for key in kept})


def record_jax(folder):
    import jax
    from tensorflow.tsl.profiler.protobuf import xplane_pb2

    update = jax.jit(lambda weights: jax.numpy.tanh(weights @ weights))
    weights = update(np.ones((128, 128), np.float32))
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(folder / "jax", profiler_options=options):
        for number in range(STEPS):
            with jax.profiler.StepTraceAnnotation("train", step_num=number):
                weights = update(weights).block_until_ready()
    space = xplane_pb2.XSpace.FromString(next(folder.rglob("*.xplane.pb")).read_bytes())
    planes = [plane for plane in space.planes if plane.lines]
    save("recorded_jax.xplane.pb", xplane_pb2.XSpace(planes=planes).SerializeToString())


def record_onnxruntime(folder):
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [64, 64]) for name in "xy")
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["h"], name="dense"),
        helper.make_node("Softmax", ["h"], ["y"], name="softmax"),
    ]
    ones = np.ones((64, 64), np.float32)
    graph = helper.make_graph(nodes, "model", [x], [y], [numpy_helper.from_array(ones, "w")])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(folder / "onnx")
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    for _ in range(STEPS):
        session.run(None, {"x": ones})
    save("recorded_onnxruntime.json", Path(session.end_profiling()).read_bytes())


def record_stepbench(folder):
    flags = ["--workload", "mnist_mlp", "--pipeline", "prefetch", "--warmup", "3", "--iters", "12"]
    subprocess.run([BENCH, *flags, "--out", folder / "run"], check=True, capture_output=True)
    save("recorded_stepbench.json", (folder / "run" / "trace.json").read_bytes())


def gpu_trace(rank, input_us):
    """Steps of 10 ms: input, a copy, 12 small kernels, a wait, and an all-reduce until 9 ms."""
    events = []

    def launch(call, category, name, at, device_at, device_us, **args):
        link = {"correlation": len(events) + 1}
        events.append(event("cuda_runtime", call, at, 20, **link))
        events.append(
            event(category, name, device_at, device_us, device=0, stream=7, **link, **args)
        )

    for step in range(STEPS):
        start = 10_000 * step
        events += [
            event("user_annotation", f"ProfilerStep#{step}", start, 10_000),
            event("user_annotation", "enumerate(DataLoader)#_Iter.__next__", start, input_us),
            event("cpu_op", "aten::copy_", start + input_us, 60),
        ]
        at = start + input_us
        copy = "Memcpy HtoD (Pinned -> Device)"
        launch("cudaMemcpyAsync", "gpu_memcpy", copy, at + 10, at + 40, 1100, bytes=1 << 22)
        for op in range(12):
            at = start + input_us + 1200 + 250 * op
            events.append(event("cpu_op", f"aten::op{op % 3}", at, 200))
            launch("cudaLaunchKernel", "kernel", f"kernel{op % 3}", at + 150, at + 180, 30 + step)
        events.append(event("cuda_runtime", "cudaStreamSynchronize", at + 200, 400))
        at += 800
        events.append(event("cpu_op", "c10d::allreduce_", at, 50))
        name = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
        launch("cudaLaunchKernel", "kernel", name, at + 10, at + 60, start + 9000 - at - 60)
    world = {"backend": "nccl", "rank": rank, "world_size": 2}
    return {"schemaVersion": 1, "distributedInfo": world, "traceEvents": events}


def make_timings():
    jitter = random.Random(1)
    settling = [round(2 + 6 * 0.8**call + 0.05 * jitter.random(), 4) for call in range(80)]
    rows = [f"{call},{ms},{1 / (call + 1):.4f}\n" for call, ms in enumerate(settling)]
    save("synthetic_settling.csv", "".join(["step,time_ms,loss\n", *rows]).encode())
    drifting = [f"{500 + 4 * call + 10 * jitter.random():.1f} us\n" for call in range(80)]
    save("synthetic_drifting.txt", "".join(drifting).encode())
    seconds = [round(0.1 + 0.002 * jitter.random(), 6) for _ in range(30)]
    save("synthetic_hyperfine.json", {"results": [{"command": "predict", "times": seconds}]})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for record in record_pytorch, record_jax, record_onnxruntime, record_stepbench:
            record(Path(scratch))
    save("synthetic_ranks/rank0.json", gpu_trace(0, input_us=1000))
    save("synthetic_ranks/rank1.json", gpu_trace(1, input_us=3000))
    make_timings()
