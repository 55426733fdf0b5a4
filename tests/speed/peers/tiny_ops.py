"""Steps of many tiny ops with costs planted beside them, and a naive tf.data pipeline.

`tiny_ops.py TASK ARGUMENT…` calls the function TASK below, and prints its result as JSON.
"""

import functools
import json
import runpy
import sys
import time
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

import stepbench

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"
LAYERS, STEPS = 100, 100
SMALL, LARGE = np.eye(16, dtype=np.float32), np.ones((320, 320), np.float32)


def pytorch():
    import torch

    layers = [
        part for _ in range(LAYERS // 2) for part in (torch.nn.Linear(16, 16), torch.nn.Tanh())
    ]
    model, x, large = torch.nn.Sequential(*layers), torch.tensor(SMALL), torch.tensor(LARGE)
    return lambda: model(x).sum().backward(), lambda: large @ large


def tensorflow():
    import tensorflow as tf

    x, large = tf.constant(SMALL), tf.constant(LARGE)

    def chain(y, layers):
        for _ in range(layers):
            y = tf.tanh(y @ x)
        return y

    graph = tf.function(lambda y: chain(y, 3 * LAYERS))
    return lambda: graph(chain(x, 8)).numpy(), lambda: tf.matmul(large, large)


def jax():
    import jax

    x, large = jax.numpy.array(SMALL), jax.numpy.array(LARGE)
    layer, product = jax.jit(lambda y: jax.numpy.tanh(y @ x)), jax.jit(lambda y: y @ y)

    def tiny():
        y = x
        for _ in range(2 * LAYERS):
            y = layer(y)
        y.block_until_ready()

    return tiny, lambda: product(large).block_until_ready()


def onnxruntime():
    import onnx.parser
    import onnxruntime

    def session(x, layers):
        nodes = " ".join(f"p{i} = MatMul(v{i}, v0) v{i + 1} = Tanh(p{i})" for i in range(layers))
        shape = f"float[{len(x)},{len(x)}]"
        text = f"""<ir_version: 8, opset_import: ["": 17]>
                   g ({shape} v0) => ({shape} v{layers}) {{ {nodes} }}"""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = onnx.parser.parse_model(text).SerializeToString()
        made = onnxruntime.InferenceSession(model, options)
        return lambda: made.run(None, {"v0": x})

    return session(SMALL, 4 * LAYERS), session(LARGE, 1)


def python_loop():
    total = 0
    for i in range(20_000):
        total += i


def split_of(parts, steps):
    """Our report on a step of these parts, and their times by a stopwatch, twice.

    The first times are those of the measured steps. The second are of a bare loop, as a control.
    """
    times = defaultdict(list)

    def timed(row):
        start = time.perf_counter_ns()
        parts[row]()
        times[row].append(time.perf_counter_ns() - start)

    def batches():
        while True:
            yield timed("input")

    def step(*_):
        for row in parts:
            if row != "input":
                timed(row)

    workload = stepbench.Workload(step, data=batches() if "input" in parts else None)
    result = stepbench.run(workload, warmup=30, iters=steps, traced_iters=steps).to_dict()
    truth = {row: sum(ns[30 : 30 + steps]) / steps for row, ns in times.items()}
    times.clear()
    for _ in range(30 + steps):
        for row in parts:
            timed(row)
    return result, truth, {row: sum(ns[30:]) / steps for row, ns in times.items()}


def planted(framework, trials):
    """For each trial: our error and the control's, for the replay and for each planted row."""
    tiny, large_op = globals()[framework]()
    packed = zlib.compress(np.random.default_rng(0).integers(0, 16, 100_000, np.uint8).tobytes())
    source, target = np.ones(8 << 20, np.uint8), np.ones(8 << 20, np.uint8)
    costs = {
        "input": lambda: zlib.decompress(packed),
        "python": python_loop,
        "transfer": lambda: np.copyto(target, source),
        "host_ops": large_op,
        "wait": lambda: time.sleep(0.001),
    }
    found = []
    for _ in range(int(trials)):
        alone, truth, control = split_of({"tiny": tiny}, STEPS)
        basis, alone_ns = alone["breakdown_basis"], alone["stats"]["mean_ns"]
        trial = {
            "replay": [basis["replay_error"], control["tiny"] / truth["tiny"] - 1],
            "slowdown": basis["traced_ns"] / alone_ns,
            "rows": {},
        }
        for row, cost in costs.items():
            result, truth, control = split_of({row: cost, "tiny": tiny}, STEPS)
            # The tiny ops have time of their own in some of these rows.
            own_ns = (alone["breakdown_ns"][row] or 0) / alone_ns * truth["tiny"]
            share = truth[row] / result["stats"]["mean_ns"]
            ours = (result["breakdown_ns"][row] - own_ns) / result["stats"]["mean_ns"]
            trial["rows"][row] = ours - share, control[row] / sum(control.values()) - share, share
        found.append(trial)
    return found


def naive_input(folder, trials):
    """For each trial: input's share in a bare loop, in two runs of ours, and in a control."""
    example = runpy.run_path(str(EXAMPLES / "keras_input.py"))
    model = example["mlp"]()
    model.make_train_function()
    dataset = example["digits"](folder, "naive", 128).repeat()

    # Each loop has its own iterator: one that sat idle would have filled a large buffer.
    def bare(batches, steps):
        fetching, start = 0, time.perf_counter_ns()
        for _ in range(steps):
            before = time.perf_counter_ns()
            batch = next(batches)
            fetching += time.perf_counter_ns() - before
            model.train_function([batch])
        return fetching / (time.perf_counter_ns() - start)

    def truth():
        batches = iter(dataset)
        bare(batches, 30)
        return bare(batches, 200)

    def ours(step):
        step = functools.partial(step, iter(dataset))
        result = stepbench.run(step, warmup=30, iters=200, traced_iters=20).to_dict()
        return result["breakdown_ns"]["input"] / result["stats"]["mean_ns"]

    def in_python(batches):
        return model.train_function([next(batches)])

    return [
        [truth(), ours(in_python), ours(model.train_function), truth()] for _ in range(int(trials))
    ]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
