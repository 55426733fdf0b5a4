"""Time and memory for ten times the steps, up to a million."""

import tempfile

from tests.speed.common import Figure, bench, cost_of

CAP = 128 * 2**20


def cost(steps):
    """The whole command: measuring, analysing and saving steps of half a microsecond."""
    with tempfile.TemporaryDirectory() as out:
        flags = ["--workload", "matmul", "--set", "rows=1", "--warmup", 5, "--iters", steps]
        return cost_of(*bench.command(*flags, "--out", out))


def measure(options):
    costs = {steps: min(cost(steps) for _ in range(2)) for steps in (10, 10**4, 10**5, 10**6)}
    for steps in (10**5, 10**6):
        seconds, fewer = costs[steps][0], costs[steps // 10][0]
        what = f"time for {steps:,} steps / a tenth of them"
        yield Figure(what, seconds / fewer, at_most=12, detail=f"{seconds:.2f} s")
    used = costs[10**6][1] - costs[10][1]
    what = "memory for a million / (trace cap + 100 bytes a step)"
    yield Figure(what, used / (CAP + 100 * 10**6), at_most=1, detail=f"{used / 2**20:.0f} MiB")
