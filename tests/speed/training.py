"""mnist_mlp's training step on one thread, beside PyTorch, JAX and the core's peak."""

import subprocess
from pathlib import Path
from statistics import median

from tests.speed.common import Figure, bench, micro
from tests.testing.programs import FRAMEWORKS_PYTHON

NEEDS = ["install_frameworks"]

# The products alone: two with the first layer's weights, three with the second's.
FLOP = 2 * 128 * (2 * 784 * 128 + 3 * 128 * 10)


def start(framework):
    script = Path(__file__).parent / "peers" / "mlp_step.py"
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [FRAMEWORKS_PYTHON, script, framework], stdin=pipe, stdout=pipe, text=True
    )


def step_ns(peer):
    print(file=peer.stdin, flush=True)
    return float(peer.stdout.readline())


def measure(options):
    with start("torch") as torch, start("jax") as jax:
        step_ns(torch), step_ns(jax)
        rounds = []
        for _ in range(options.trials or 9):
            ours = bench.unchecked("--workload", "mnist_mlp", "--warmup", 20, "--iters", 200)
            peak = micro("fma_peak")["fma_peak"]
            ideal = FLOP / peak["flop"] * peak["real_time"]
            rounds.append((ours["stats"]["median_ns"], step_ns(torch), step_ns(jax), ideal))

    ours, *others = (median(column) / 1000 for column in zip(*rounds, strict=True))
    targets = [("PyTorch eager / ours", 2), ("JAX jit / ours", 1), ("share of the FMA peak", 0.65)]
    for column, ((what, target), theirs) in enumerate(zip(targets, others, strict=True), 1):
        ratio = median(each[column] / each[0] for each in rounds)
        yield Figure(what, ratio, at_least=target, detail=f"{theirs:.0f} µs against {ours:.0f} µs")
