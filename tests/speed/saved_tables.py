"""False alarms in tables of 20 pairs of saved runs, and finding a doubling (3 minutes)."""

import json
import random
import tempfile
from pathlib import Path

from tests.speed.common import CONDITIONS, Figure
from tests.testing.programs import BUILD, Program

PAIRS = 20
RUNS = 60


def verdicts(bench, name, runs):
    """Of one table, in which each run of `runs` takes the next place."""
    for place, run in enumerate(runs):
        link = bench.folder / name / ("old", "new")[place % 2] / f"{place // 2:02}"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(bench.folder / run)
    result = bench.unchecked("compare", f"{name}/old", f"{name}/new")
    return [pair["verdict"] for pair in result["comparisons"]]


def measure(options):
    """The tables are drawn from one pool of runs, so they are not independent."""
    tables = options.trials or 100
    draw = random.Random(1)
    for condition, background in CONDITIONS.items():
        with tempfile.TemporaryDirectory() as folder:
            bench = Program(BUILD / "bench", Path(folder))
            with background():
                for run in range(RUNS + 5):
                    rows = 4000 if run < RUNS else 8000
                    flags = "--set", f"rows={rows}", "--no-trace", "--out", run
                    bench("--workload", "matmul", *flags)
            files = (bench.folder / str(run) / "result.json" for run in range(RUNS))
            medians = [json.loads(file.read_text())["stats"]["median_ns"] for file in files]
            alarms = found = 0
            for table in range(tables):
                runs = [str(run) for run in draw.sample(range(RUNS), 2 * PAIRS)]
                alarms += bool({"slower", "faster"} & set(verdicts(bench, f"same{table}", runs)))
                runs[1] = str(RUNS + table % 5)
                found += verdicts(bench, f"doubled{table}", runs)[0] == "slower"
        detail = f"{tables} tables from {RUNS} runs, {max(medians) / min(medians):.2f}x apart"
        share = 100 / tables
        yield Figure(f"{condition}: % with a false alarm", share * alarms, at_most=1, detail=detail)
        yield Figure(f"{condition}: % where twice the work is found", share * found, detail=detail)
