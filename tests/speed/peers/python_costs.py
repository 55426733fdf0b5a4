"""Measures the Python package beside bare loops and frameworks: python_costs.py WHAT ROUNDS"""

import json
import runpy
import statistics
import sys
import time
from pathlib import Path

import stepbench

MLP = Path(__file__).resolve().parents[3] / "examples" / "python" / "mlp.py"


def bare_median(step, count):
    clock, times = time.perf_counter_ns, []
    for _ in range(count):
        start = clock()
        step()
        times.append(clock() - start)
    return statistics.median(times)


def our_median(step, count):
    """With the traced pass, which comes after the timed steps, cut short."""
    return stepbench.run(step, warmup=5, iters=count, ops=False, traced_iters=1).median_ns


def paired(ours, theirs, rounds):
    """The median ratio over rounds that take turns to go first, and the two medians."""
    pairs = [(ours(), theirs()) if i % 2 else (theirs(), ours())[::-1] for i in range(rounds)]
    medians = [statistics.median(side) for side in zip(*pairs, strict=True)]
    return [statistics.median(a / b for a, b in pairs), *medians]


def sampler_overhead(step, rounds):
    """By the mean, since a sample falls in only some short steps and the median could miss it."""
    options = {"warmup": 5, "iters": 50, "traced_iters": 50, "ops": False}
    results = [stepbench.run(step, **options).to_dict() for _ in range(rounds)]
    traced = [statistics.mean(each["wall_ns"] for each in result["steps"]) for result in results]
    untraced = [result["stats"]["mean_ns"] for result in results]
    return statistics.median(a / b for a, b in zip(traced, untraced, strict=True)) - 1


def framework(name, rounds):
    step = runpy.run_path(str(MLP))[name]()
    result = stepbench.run(step, warmup=200, iters=200).to_dict()
    waited = (lambda: step().block_until_ready()) if name == "jax" else step

    def theirs():
        bare_median(waited, 5)
        return bare_median(waited, 20)

    return {
        "tracing_overhead": result["tracing_overhead"],
        "headline": paired(lambda: our_median(step, 20), theirs, rounds),
        "sampler": sampler_overhead(step, rounds),
    }


def small_costs(rounds):
    def nothing():
        pass

    no_op = paired(lambda: our_median(nothing, 2000), lambda: bare_median(nothing, 2000), rounds)

    import torch

    def spans(span, count=2000):
        start = time.perf_counter_ns()
        for _ in range(count):
            with span("name"):
                pass
        return (time.perf_counter_ns() - start) / count

    def recorded():
        costs = []
        stepbench.run(lambda: costs.append(spans(stepbench.span)), 1, 2, ops=False, sample=False)
        return costs[-1]

    # Ours while it records, against theirs at its cheapest, with no profiler on.
    span = paired(recorded, lambda: spans(torch.profiler.record_function), rounds)
    return {"span": span, "no_op": no_op}


what, rounds = sys.argv[1], int(sys.argv[2])
print(json.dumps(small_costs(rounds) if what == "small" else framework(what, rounds)))
