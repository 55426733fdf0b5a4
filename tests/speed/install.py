"""The time from the wheel to a first report."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.speed.common import Figure
from tests.testing.programs import BUILD, ROOT

CARD = "--workload", "mnist_mlp", "--warmup", "5", "--iters", "100"


def seconds_of(*command, folder):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def measure(options):
    built = subprocess.check_output([ROOT / "scripts/wheel", "--out", BUILD / "dist"], text=True)
    wheel = Path(built.splitlines()[0])
    trials = []
    for _ in range(options.trials or 5):
        with tempfile.TemporaryDirectory() as folder:
            commands = (
                (sys.executable, "-m", "venv", "."),
                ("bin/pip", "install", "--no-index", "--no-cache-dir", wheel),
                ("bin/bench", *CARD),
            )
            trials.append([seconds_of(*command, folder=folder) for command in commands])
    venv, pip, report = map(statistics.median, zip(*trials, strict=True))
    yield Figure(
        "a new environment, pip install and the first report, in s",
        max(map(sum, trials)),
        at_most=15,
        detail=f"the longest trial; medians {venv:.1f} + {pip:.1f} + {report:.1f} s; "
        f"{wheel.name}, {wheel.stat().st_size / 1e6:.1f} MB",
    )
