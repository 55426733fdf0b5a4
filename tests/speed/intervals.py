"""How often the interval of --processes 10 covers the long-run median (3 minutes).

There are 40 trials alone, and 40 with the neighbour.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from tests.speed.common import CONDITIONS, Figure, bench

# Each trial is idle for 99% of its 18 s, so trials overlap. They start out of step with each other.
STAGGER_S = 1.47


def trial(number):
    time.sleep(number * STAGGER_S)
    return bench.unchecked(
        "--workload", "matmul", "--warmup", 20, "--iters", 100, "--processes", 10
    )


def measure(options):
    trials = options.trials or 40
    for condition, background in CONDITIONS.items():
        with background(), ThreadPoolExecutor(trials) as pool:
            results = list(pool.map(trial, range(trials)))
        truth = median(p["median_ns"] for result in results for p in result["processes"])
        intervals = [result["stats"]["median_ci_ns"] for result in results]
        covered = sum(low <= truth <= high for low, high in intervals)
        widths = [50 * (high - low) / truth for low, high in intervals]
        detail = f"{covered} of {trials}"
        yield Figure(f"{condition}: % covered", 100 * covered / trials, at_least=90, detail=detail)
        yield Figure(f"{condition}: median half-width, %", median(widths), at_most=8)
