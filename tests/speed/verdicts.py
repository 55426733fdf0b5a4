"""False alarms and a real 1% in bench compare, beside Google Benchmark (20 minutes)."""

from collections import Counter

from scipy.stats import mannwhitneyu

from tests.speed.common import CONDITIONS, Figure, bench, output_of
from tests.testing.programs import BUILD


def ours(rows):
    flags = ["--workload", "matmul", "--vary", f"rows=1000,{rows}", "--budget", "2s"]
    return bench.unchecked("compare", *flags)["comparisons"][0]["verdict"]


def google_benchmark(rows):
    """In about the same time: 10 interleaved repetitions of each, and compare.py's U test."""
    flags = ["--benchmark_repetitions=10", "--benchmark_min_time=0.07", "--benchmark_format=json"]
    flags.append("--benchmark_enable_random_interleaving=true")
    runs = output_of(BUILD / "speed_matmul_suite", *flags, 1000, rows)["benchmarks"]
    a, b = ([run["real_time"] for run in runs if run["name"] == arm] for arm in "AB")
    test = mannwhitneyu(b, a)
    return "same" if test.pvalue >= 0.05 else "slower" if test.statistic > 50 else "faster"


def measure(options):
    trials = options.trials or 100
    for condition, background in CONDITIONS.items():
        for rows in (1000, 1010):
            us, them = Counter(), Counter()
            with background():
                for trial in range(trials):
                    us[ours(rows)] += 1
                    if trial % 5 == 0:
                        them[google_benchmark(rows)] += 1

            def figure(what, *verdicts, us=us, them=them, where=f"{rows}, {condition}", **target):
                count, theirs = (sum(side[v] for v in verdicts) for side in (us, them))
                detail = f"{count} of {trials}; Google Benchmark {theirs} of {them.total()}"
                return Figure(
                    f"rows=1000,{where}: % {what}", 100 * count / trials, detail=detail, **target
                )

            if rows == 1000:
                yield figure("called different", "slower", "faster", at_most=5)
            else:
                yield figure("called slower", "slower", at_least=90)
                yield figure("called faster", "faster", at_most=0)
