"""Predicted speed-ups beside those of changed programs, on a simulated GPU."""

import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench
from tests.testing import gpu_simulator as simulator
from tests.testing.simulated_pairs import PAIRS


def measure(options):
    errors, held = [], 0
    with tempfile.TemporaryDirectory() as folder:
        for i, (name, job, change, changed) in enumerate(PAIRS):
            trace = simulator.write_trace(job, Path(folder, str(i)))
            workers = ["--recorded-workers", job.workers] if job.workers else []
            made = bench.unchecked("whatif", trace, "--change", change, *workers)["what_if"][0]
            after_ns = simulator.period_ns(changed)
            speedup = simulator.period_ns(job) / after_ns
            errors.append(100 * abs(made["speedup"] / speedup - 1))
            held += made["range_ns"][0] <= after_ns <= made["range_ns"][1]
            detail = f"{change}: predicted {made['speedup']:.3f}, simulated {speedup:.3f}"
            yield Figure(f"{name}: error, %", errors[-1], detail=detail)
    yield Figure(f"{len(errors)} simulated pairs: worst error, %", max(errors), at_most=5)
    yield Figure("ranges that hold the simulated step, %", 100 * held / len(errors), at_least=90)
