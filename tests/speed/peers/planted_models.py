"""Trains a real architecture on synthetic data, as it is or with one cost planted in it."""

import inspect
import itertools
import json
import sys
import time
import timeit
import zlib
from pathlib import Path
from statistics import mean, median

import numpy as np
import torch

import stepbench

sys.path.append(str(Path(__file__).resolve().parents[3]))
from tests.testing import torch_models

WARMUP, ITERS = 3, 15
MATRIX = torch.ones(256, 256)
RECORD = zlib.compress(np.random.default_rng(0).integers(16, size=100_000, dtype=np.uint8).data)


def seconds_of(function, calls=5):
    """A median, since one pause among these few calls would shrink the cost that is planted."""
    return median(timeit.repeat(function, number=1, repeat=calls + 1)[1:])


def plant_in_layer(model, step, seconds, times_ns):
    """Matrix products, in one of several like blocks."""
    layer = model.module.get_submodule(model.a_layer)
    count, forward = round(seconds / seconds_of(lambda: MATRIX @ MATRIX, 50)), layer.forward

    def slow_forward(x):
        start = time.perf_counter_ns()
        for _ in range(count):
            MATRIX @ MATRIX
        y = forward(x)
        times_ns.append(time.perf_counter_ns() - start)
        return y

    layer.forward = slow_forward
    return stepbench.Workload(step), model.a_layer


def plant_in_line(model, step, seconds, times_ns):
    """Python in a library, which the user's line calls."""
    table = {str(key): [key] for key in range(200)}
    count = round(seconds / seconds_of(lambda: json.dumps(table, indent=1), 50))

    def slow_step():
        step()
        start = time.perf_counter_ns()
        json.dumps([table] * count, indent=1)
        times_ns.append(time.perf_counter_ns() - start)

    line = inspect.getsourcelines(slow_step)[1] + 3
    return stepbench.Workload(slow_step), f"planted_models.py:{line}"


def plant_in_stage(model, step, seconds, times_ns):
    """Decompression, in the second of three transforms."""
    count = round(seconds / seconds_of(lambda: zlib.decompress(RECORD), 50))

    class Decode:
        def __call__(self, x):
            start = time.perf_counter_ns()
            for _ in range(count):
                zlib.decompress(RECORD)
            times_ns.append(time.perf_counter_ns() - start)
            return x

    class Records(torch.utils.data.IterableDataset):
        def __init__(self):
            self.transforms = [torch.nn.ReLU(), Decode(), torch.neg]

        def __iter__(self):
            for x in itertools.repeat(MATRIX):
                for transform in self.transforms:
                    x = transform(x)
                yield x

    return stepbench.Workload(step, data=torch.utils.data.DataLoader(Records())), "Decode"


def planted_trial(name, plant):
    """The cost takes half as long as the step without it. The truth is from a stopwatch."""
    model, times_ns = getattr(torch_models, name)(), []
    step = torch_models.training_step(model)
    workload, expected = plant(model, step, seconds_of(step, 3) / 2, times_ns)
    result = stepbench.run(workload, warmup=WARMUP, iters=ITERS).to_dict()
    truth_ns = mean(times_ns[WARMUP : WARMUP + ITERS])
    costs = [cost for cost in result["costs"] if cost["name"].endswith(expected)]
    return {
        "first": costs[:1] == result["costs"][:1],
        "error": sum(cost["ns"] for cost in costs) / truth_ns - 1,
        "share": truth_ns / result["stats"]["mean_ns"],
    }


def planted(name, count):
    plants = {"layer": plant_in_layer, "line": plant_in_line, "stage": plant_in_stage}
    return {
        kind: [planted_trial(name, plant) for _ in range(int(count))]
        for kind, plant in plants.items()
    }


def default(name):
    model = getattr(torch_models, name)()
    step = torch_models.training_step(model)
    start = time.perf_counter()
    result = stepbench.run(step)
    str(result)
    seconds, figures = time.perf_counter() - start, result.to_dict()
    return {
        "seconds": seconds,
        "coverage": figures.get("layer_coverage"),
        "flops_over_paper": figures.get("compute", {"flops": 0})["flops"] / model.flops,
    }


if __name__ == "__main__":
    print(json.dumps({"planted": planted, "default": default}[sys.argv[1]](*sys.argv[2:])))
