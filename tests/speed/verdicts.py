"""False alarms, a real 1% and periodic costs in bench compare (17 minutes)."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scipy.stats import mannwhitneyu

from tests.speed.common import CONDITIONS, Figure, bench, output_of
from tests.testing.programs import BUILD

DIFFERENT = ("slower", "faster")
STEPS = Path(__file__).parent / "peers" / "verdict_steps.py"
PYTHON = {**os.environ, "PYTHONPATH": str(BUILD / "python"), "OMP_NUM_THREADS": "1"}


def matmul(rows):
    flags = ["--workload", "matmul", "--vary", f"rows=1000,{rows}", "--budget", "1s"]
    return bench.unchecked("compare", *flags)["comparisons"][0]["verdict"]


def google_benchmark(rows):
    """In about the same time: 10 interleaved repetitions of each, and compare.py's U test."""
    flags = ["--benchmark_repetitions=10", "--benchmark_min_time=0.035", "--benchmark_format=json"]
    flags.append("--benchmark_enable_random_interleaving=true")
    runs = output_of(BUILD / "speed_matmul_suite", *flags, 1000, rows)["benchmarks"]
    a, b = ([run["real_time"] for run in runs if run["name"] == arm] for arm in "AB")
    test = mannwhitneyu(b, a)
    return "same" if test.pvalue >= 0.05 else "slower" if test.statistic > 50 else "faster"


def share(what, counts, *verdicts, peer=None, **target):
    hits = sum(counts[verdict] for verdict in verdicts)
    detail = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    if peer:
        detail += f"; Google Benchmark {sum(peer[v] for v in verdicts)} of {peer.total()}"
    return Figure(what, 100 * hits / counts.total(), detail=detail, **target)


def paired(rows, trials):
    us, them = Counter(), Counter()
    for trial in range(trials):
        us[matmul(rows)] += 1
        if trial % 10 == 0:
            them[google_benchmark(rows)] += 1
    return us, them


def own_arrays(trials):
    return Counter(output_of(sys.executable, STEPS, trials, env=PYTHON))


def periodic(trials):
    """With the default budget. The periods from 2 to 20 take turns."""
    counts = Counter()
    for trial in range(trials):
        flags = ["--workload", f"{STEPS}:periodic", "--set", f"every={2 + trial % 19}"]
        flags += ["--vary", "costly=false,true", "--no-trace", "--no-save", "--json"]
        command = [sys.executable, "-m", "stepbench", "compare", *flags]
        done = subprocess.run(command, env=PYTHON, check=True, capture_output=True)
        counts[json.loads(done.stdout)["comparisons"][0]["verdict"]] += 1
    return counts


def measure(options):
    def trials(usual):
        return options.trials or usual

    for where, background in CONDITIONS.items():
        with background():
            us, them = paired(1010, trials(60))
            yield share(f"a real 1% in 1 s, {where}: % found", us, "slower", peer=them, at_least=95)
            us, them = paired(1000, trials(100))
            yield share(f"identical, {where}: % different", us, *DIFFERENT, peer=them, at_most=1)
            what = f"identical with own arrays, {where}: % different"
            yield share(what, own_arrays(trials(60)), *DIFFERENT, at_most=5)
            what = f"a periodic 10%, {where}: % found"
            yield share(what, periodic(trials(38)), "slower", at_least=95)
