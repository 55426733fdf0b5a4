"""The gate on a suite of 20 benchmarks beside the noisy neighbour, and pytest-benchmark's."""

import os
import re
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.speed.common import Figure, neighbour
from tests.testing.programs import BUILD
from tests.testing.repositories import Repository

NEEDS = ["build_python"]
SUITE = Path(__file__).parent / "peers" / "gate_suite.py"
FIELDS = "min", "median"


def pytest_in(repository, *flags):
    """What it prints, and its time in seconds."""
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    env = os.environ | one_thread | {"PYTHONPATH": str(BUILD / "python")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "pytest", "-p", "stepbench.pytest_plugin", "-rf", *flags]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=repository.path, env=env, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return done.stdout + done.stderr, time.perf_counter() - start


def ours(repository):
    """The benchmarks that fail the gate, and its time."""
    flags = "--bench-against", "main", "--bench-fail-if-slower", "2%"
    output, seconds = pytest_in(repository, "-k", "test_ours", *flags)
    assert "The gate " in output, output
    return set(re.findall(r"^FAILED \S+\[(.+?)\]", output, re.M)), seconds


def peer(repository, save):
    """For each statistic, the benchmarks that fail against the last saved run."""
    flags = ["-k", "test_peer", "--benchmark-disable-gc", "--benchmark-warmup=on"]
    flags += ["--benchmark-warmup-iterations=20", *(["--benchmark-autosave"] if save else [])]
    if (repository.path / ".benchmarks").exists():
        flags += ["--benchmark-compare", "--benchmark-compare-fail", *(f"{f}:2%" for f in FIELDS)]
    output, _ = pytest_in(repository, *flags)
    return {f: set(re.findall(rf"\[(\S+?)\] .*Field '{f}' has failed", output)) for f in FIELDS}


def figures(who, unchanged, slowed, judged):
    """`slowed` has the planted name and the failures of each trial."""
    false = sum(map(bool, unchanged))
    yield Figure(
        f"{who}: unchanged suites that fail, of 50",
        50 * false / len(unchanged),
        at_most=1 if judged else None,
        detail=f"{false} of {len(unchanged)}",
    )
    caught = sum(name in failed for name, failed in slowed)
    alone = sum(failed == {name} for name, failed in slowed)
    others = sum(bool(failed - {name}) for name, failed in slowed)
    yield Figure(
        f"{who}: 5% slower is caught and named",
        caught / len(slowed),
        at_least=0.95 if judged else None,
        detail=f"{caught} of {len(slowed)}; it alone in {alone}; others too in {others}",
    )


def measure(options):
    trials = options.trials or 50
    names = runpy.run_path(str(SUITE))["NAMES"]
    unchanged, slowed, seconds, peer_unchanged, peer_slowed = [], [], [], [], []
    with tempfile.TemporaryDirectory() as folder, neighbour():
        repository = Repository(Path(folder))
        files = {"test_suite.py": SUITE.read_text(), "slower.txt": ""}
        repository.commit(files | {".gitignore": ".*\n__pycache__\n"})
        peer(repository, save=True)
        for trial in range(trials):
            name = names[7 * trial % len(names)]
            with_peer = trial % 5 == 0  # its outcome varies little, and each trial takes a minute
            repository.write({"slower.txt": ""})
            unchanged.append(ours(repository)[0])
            if with_peer:
                peer(repository, save=True)
                peer_unchanged.append(peer(repository, save=True))
            repository.write({"slower.txt": name})
            if with_peer:
                peer_slowed.append((name, peer(repository, save=False)))
            failed, took = ours(repository)
            slowed.append((name, failed))
            seconds.append(took)
            print(
                f"trial {trial}: {unchanged[-1]}; {name}: {failed}, {took:.0f} s", file=sys.stderr
            )
    yield from figures("stepbench", unchanged, slowed, True)
    detail = f"the median is {statistics.median(seconds):.0f} s"
    yield Figure("stepbench: the longest of those gates, in s", max(seconds), 60, detail=detail)
    for field in FIELDS:
        yield from figures(
            f"pytest-benchmark by {field}",
            [each[field] for each in peer_unchanged],
            [(name, each[field]) for name, each in peer_slowed],
            False,
        )
