"""Twenty benchmarks, for the `bench` fixture and for pytest-benchmark's alike.

Each step does a piece of NumPy or Python work 20 times. The one that slower.txt names does it 21
times, and so is 5% slower.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest


def work_of(kind, scale):
    random = np.random.default_rng(0)
    x = random.random((64 * scale, 64), np.float32)
    weights = random.random((64, 64), np.float32)
    out, values = np.empty_like(x), x.ravel()
    records = [{"id": i, "label": f"class {i % 10}"} for i in range(20 * scale)]
    text = "the quick brown fox jumps over the lazy dog " * 10 * scale
    return {
        "matmul": lambda: np.matmul(x, weights, out=out),
        "softmax": lambda: np.divide(np.exp(x, out=out), out.sum(1, keepdims=True), out=out),
        "sort": lambda: np.sort(values),
        "json": lambda: json.loads(json.dumps(records)),
        "tokenize": lambda: [len(word) for word in re.findall(r"\w+", text)],
    }[kind]


KINDS = "matmul", "softmax", "sort", "json", "tokenize"
NAMES = [f"{kind}-{scale}" for kind in KINDS for scale in (1, 2, 4, 8)]


@pytest.fixture(params=NAMES)
def step(request):
    kind, scale = request.param.split("-")
    work = work_of(kind, int(scale))
    repeats = 21 if Path(__file__).with_name("slower.txt").read_text() == request.param else 20

    def run():
        for _ in range(repeats):
            work()

    return run


def test_ours(bench, step):
    bench(step)


def test_peer(benchmark, step):
    benchmark(step)
