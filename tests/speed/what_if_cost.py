"""The time and memory of `whatif` with no change, beside `analyze` of the same trace."""

import statistics
import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench, cost_of, data_folder
from tests.testing import gpu_simulator as simulator


def costs(command, trace, trials):
    runs = [cost_of(*bench.command(command, trace, "--no-save")) for _ in range(trials)]
    return [statistics.median(each) for each in zip(*runs, strict=True)]


def beside_analyze(name, trace, trials):
    (time, memory), (other_time, other_memory) = (
        costs(each, trace, trials) for each in ("whatif", "analyze")
    )
    yield Figure(
        f"{name}: time", time / other_time, at_most=3, detail=f"{time:.2f} s, {other_time:.2f} s"
    )
    yield Figure(
        f"{name}: memory",
        memory / other_memory,
        at_most=3,
        detail=f"{memory / 2**20:.0f} MiB, {other_memory / 2**20:.0f} MiB",
    )
    return time


def measure(options):
    trials = options.trials or 5
    for name in "2021_v100_resnet50_train", "a100_cuda_graphs":
        yield from beside_analyze(name, data_folder() / f"traces/gpu/kineto_{name}.json.gz", trials)
    for what, sizes in {
        "steps": [(50, 25), (50, 250)],
        "events in a step": [(1200, 1), (12_000, 1)],
    }.items():
        times = []
        for ops, steps in sizes:
            with tempfile.TemporaryDirectory() as folder:
                trace = simulator.write_trace(
                    simulator.Job(ops=ops, item="end"), Path(folder), steps, 0
                )
                times.append(
                    (
                        yield from beside_analyze(
                            f"simulated, {steps} x {52 * ops:,} events", trace, trials
                        )
                    )
                )
        yield Figure(f"ten times the {what}: time", times[1] / times[0], at_most=12)
