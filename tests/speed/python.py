"""Python: the explained share of the MLP in four frameworks, and what measuring it costs."""

import os
from pathlib import Path

from tests.speed.common import Figure, output_of
from tests.testing.programs import BUILD, FRAMEWORKS_PYTHON

NEEDS = ["install_frameworks", "build_python"]

ONE_THREAD = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")


def costs(what, rounds):
    script = Path(__file__).parent / "peers" / "python_costs.py"
    env = {**os.environ, **dict.fromkeys(ONE_THREAD, "1"), "PYTHONPATH": str(BUILD / "python")}
    return output_of(FRAMEWORKS_PYTHON, script, what, rounds, env=env)


def measure(options):
    small = costs("small", options.trials or 21)
    for what, key, limit in (
        ("stepbench.span / torch.profiler.record_function", "span", 0.1),
        ("no-op step / between two perf_counter_ns calls", "no_op", 1),
    ):
        ratio, ours, theirs = small[key]
        yield Figure(what, ratio, at_most=limit, detail=f"{ours:.0f} ns, {theirs:.0f} ns")

    for name in "pytorch", "tensorflow", "jax", "onnxruntime":
        found = costs(name, options.trials or 61)
        shares = found["shares"]
        rows = ", ".join(f"{row} {share:.0%}" for row, share in shares.items() if share >= 0.01)
        yield Figure(f"{name}: unattributed share", shares["unattributed"], 0.05, detail=rows)
        ratio, ours, theirs = found["headline"]
        detail = f"{ours / 1e3:.0f} µs, {theirs / 1e3:.0f} µs"
        yield Figure(
            f"{name}: headline's distance from a bare loop", abs(ratio - 1), 0.01, detail=detail
        )
        yield Figure(f"{name}: sampler overhead", found["sampler"], 0.04)
        yield Figure(f"{name}: overhead of the whole traced pass", found["tracing_overhead"])
