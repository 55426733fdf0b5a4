"""A PyTorch training job, with and without stepbench: what it changes, loses and leaks."""

import contextlib
import json
import math
import os
import random
import resource
import subprocess
import tempfile
from pathlib import Path
from statistics import mean, median, stdev

from tests.speed.common import Figure, bench, peer_environment, python_peer
from tests.testing.outputs import files_with, half_written
from tests.testing.programs import FRAMEWORKS_PYTHON

NEEDS = ["install_frameworks", "build_python", "apt_install dataset-fashion-mnist"]

JOB = Path(__file__).parent / "peers" / "training_job.py"
SIGNALS = ["SIGSEGV", "SIGABRT", "SIGHUP", "SIGTERM", "SIGKILL"]


def same_training(folder):
    plain_losses, plain_weights = python_peer(JOB, "losses", "", cwd=folder)
    for way in ("profile", "iterate", "step"):
        losses, weights = python_peer(JOB, "losses", way, cwd=folder)
        differing = sum(a != b for a, b in zip(losses, plain_losses, strict=True))
        what = f"losses and checkpoints that differ, with {way}"
        yield Figure(what, differing + (weights != plain_weights), 0, detail="of 400 and 1")


def pairs_in_turns(folder, places):
    """For each place, a process's times of steps with the profiler and without it."""
    with contextlib.ExitStack() as stack:
        jobs = [
            stack.enter_context(
                subprocess.Popen(
                    [FRAMEWORKS_PYTHON, JOB, "turns", place],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    cwd=folder,
                    env=peer_environment(),
                    text=True,
                )
            )
            for place in places
        ]
        times = {job: [] for job in jobs}
        for job in jobs:
            job.stdout.readline()
        for _ in range(25):
            for job in random.sample(jobs, len(jobs)):
                print(file=job.stdin, flush=True)
                times[job] += json.loads(job.stdout.readline())
        for job in jobs:
            job.communicate()
    return list(times.values())


def percent_slower(what, ratios, target=None):
    error = 200 * stdev(ratios) / math.sqrt(len(ratios))
    return Figure(f"% slower {what}", 100 * (mean(ratios) - 1), target, detail=f"± {error:.2f}")


def slowdown(folder, rounds):
    places = {
        "before": "before the window",
        "after": "after the window",
        "without": "with no profiler",
    }
    plain, *others = zip(
        *(pairs_in_turns(folder, ["without", *places]) for _ in range(rounds)), strict=True
    )

    def step_ns(pairs):
        return median(pair["watched"]["step"] for pair in pairs)

    def with_own_time(pairs):
        added_ns = median(pair["watched"]["own"] - pair["direct"]["own"] for pair in pairs)
        return 1 + added_ns / step_ns(pairs)

    def paired(pairs):
        return median(pair["watched"]["step"] / pair["direct"]["step"] for pair in pairs)

    yield Figure("ms in a step", median(map(step_ns, plain)) / 1e6)
    for (place, name), runs in zip(places.items(), others, strict=True):
        target = None if place == "without" else 0.5
        yield percent_slower(f"{name}, in the wrapper", list(map(with_own_time, runs)), target)
        yield percent_slower(f"{name}, in pairs", list(map(paired, runs)), target)
        # This would also show an effect on the whole process, but it cannot resolve 0.5%.
        apart = [step_ns(ours) / step_ns(theirs) for ours, theirs in zip(runs, plain, strict=True)]
        yield percent_slower(f"{name}, between processes", apart)


def steps_kept(folder):
    """The most of the warm-up and the samples that a run in the folder holds."""
    for journal in list(folder.rglob("*.journal")):
        bench("report", journal.parent)
    results = [json.loads(file.read_text()) for file in folder.rglob("result.json")]
    counts = [
        each["warmup"]["calls"] + each["stats"]["n"] + len(each["set_apart"]) for each in results
    ]
    return max(counts, default=0)


def losses_when_killed(folder, trials):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name, runs in python_peer(JOB, "kills", trials, *SIGNALS, cwd=folder).items():
        broken = sum(len(half_written(folder / run)) for run in runs)
        lost = [max(min(done, 100) - steps_kept(folder / run), 0) for run, done in runs.items()]
        # The step that has just returned may not have been written down yet.
        detail = f"{sum(done < 100 for done in runs.values())} of {trials} while measuring"
        yield Figure(f"{name}: most finished steps lost", max(lost), 1, detail=detail)
        yield Figure(f"{name}: files half written", broken, 0)


def leaks(folder):
    token, password = "plainlookingword", "Xq7vT2mZp9LkR4wB"
    planted = ["--set", f"token={token}", "--set", f"source=s3://me:{password}@bucket/a"]
    workload = ["--workload", f"{JOB}:workload", "--warmup", "5", "--traced-iters", "20", *planted]
    python = [FRAMEWORKS_PYTHON, "-m", "stepbench"]
    for command in (
        [*python, *workload, "--iters", "20", "--collect", "all", "--out", "runs/run"],
        [*python, "latency", *workload, "--iters", "20"],
        [*python, "compare", *workload, "--vary", f"token={token},{password}", "--budget", "2s"],
        [*python, "analyze", folder / "runs" / "run"],
        [*python, "record", "--", FRAMEWORKS_PYTHON, JOB, "losses", f"--api-key={password}"],
    ):
        subprocess.run(command, cwd=folder, env=peer_environment(), capture_output=True, check=True)
    secrets = [token, password, str(folder), str(JOB.parent), str(FRAMEWORKS_PYTHON.parents[1])]
    secrets += [name for name in (os.uname().nodename, str(Path.home())) if len(name) > 5]
    found = files_with(secrets, folder / "runs")
    files = sum(file.is_file() for file in (folder / "runs").rglob("*"))
    yield Figure("planted secrets and paths found", len(found), 0, detail=f"in {files} files")


def growth(folder):
    early, late = python_peer(JOB, "memory", cwd=folder)
    yield Figure("MiB more after a million steps than after 100,000", (late - early) / 2**20, 1)


def measure(options):
    for part, *arguments in (
        [same_training],
        [leaks],
        [losses_when_killed, options.trials or 50],
        [slowdown, max(options.trials or 8, 2)],
        [growth],
    ):
        with tempfile.TemporaryDirectory() as folder:
            yield from part(Path(folder), *arguments)
