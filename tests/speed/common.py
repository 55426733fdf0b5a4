"""What the benchmarks share."""

import contextlib
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.testing.programs import BUILD, FRAMEWORKS_PYTHON, ROOT, Program

bench = Program(BUILD / "bench", ROOT)


@dataclass
class Figure:
    what: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self):
        """None for a figure that has no target."""
        if self.at_most is not None:
            return bool(self.value <= self.at_most)
        return None if self.at_least is None else bool(self.value >= self.at_least)

    def __str__(self):
        bound = f"<= {self.at_most:g}" if self.at_most is not None else f">= {self.at_least}"
        target = "" if self.met is None else f"{'met' if self.met else 'MISSED'} {bound}"
        return f"{self.what:<58} {self.value:>9.4g}  {target:<15} {self.detail}".rstrip()


def data_folder():
    if not os.environ.get("STEPBENCH_TEST_DATA"):
        raise SystemExit("this benchmark needs STEPBENCH_TEST_DATA")
    return Path(os.environ["STEPBENCH_TEST_DATA"])


def output_of(*command, **options):
    """The JSON that a command prints."""
    words = [str(word) for word in command]
    return json.loads(subprocess.run(words, check=True, capture_output=True, **options).stdout)


def peer(script, *arguments, **options):
    """Runs tests/speed/peers/SCRIPT with the frameworks' Python."""
    path = Path(__file__).parent / "peers" / script
    return output_of(FRAMEWORKS_PYTHON, path, *arguments, **options)


def peer_environment():
    """One in which stepbench can be imported, and each framework has one thread."""
    threads = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")
    return {**os.environ, **dict.fromkeys(threads, "1"), "PYTHONPATH": str(BUILD / "python")}


def python_peer(script, *arguments, **options):
    return peer(script, *arguments, env=peer_environment(), **options)


def cost_of(*command):
    """A command's wall time in seconds and its peak resident memory in bytes."""
    # GNU time, as a child of this process would inherit its peak.
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *map(str, command)],
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024


def micro(pattern):
    """The benchmarks of micro.cpp that match, by name."""
    flags = [
        f"--benchmark_filter={pattern}",
        "--benchmark_min_time=0.02",
        "--benchmark_format=json",
    ]
    runs = output_of(BUILD / "speed_micro", *flags)["benchmarks"]
    return {run["name"].split("/")[0]: run for run in runs}


def neighbour():
    """Two bursty memory-streaming threads, for as long as the context lasts."""
    return subprocess.Popen([BUILD / "speed_neighbour"], stdin=subprocess.PIPE)


CONDITIONS = {"alone": contextlib.nullcontext, "with a neighbour": neighbour}
