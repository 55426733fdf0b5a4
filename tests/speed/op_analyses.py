"""Hot spots beside perf record, and allocations beside heaptrack.

A tool's overhead is the step time under it over the step time without it, in alternating runs.
"""

import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from tests.speed.common import Figure, output_of
from tests.testing.programs import BUILD

NEEDS = ["apt_install linux-perf|linux-tools-generic heaptrack"]

STEPS = 3000
MLP = [BUILD / "bench", "--workload", "mnist_mlp", "--pipeline", "cache", "--no-save", "--json"]
NAIVE = [*MLP, "--pipeline", "naive"]


def text_of(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def step_ns(*command, **options):
    text = text_of(*command, **options)
    return float(re.search(r'"median_ns": ?([\d.e+]+)', text)[1])


def overheads(trials, run, analysis, tool, folder):
    ours, theirs = [], []
    for _ in range(trials):
        result = output_of(*run, "--iters", 500, "--traced-iters", 500, "--collect", analysis)
        ours.append(1 + result["tracing_overhead"])
        theirs.append(
            step_ns(*tool, *run, "--iters", 500, cwd=folder) / step_ns(*run, "--iters", 500)
        )
    return statistics.median(ours), statistics.median(theirs)


def last_name(symbol):
    """Without template arguments and parameters, which the two tools abridge differently."""
    symbol = symbol.replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)", "", symbol)) != symbol:
        symbol = shorter
    return symbol.split()[-1]


def hotspot_gap(folder):
    ours = {}
    result = output_of(*MLP, "--iters", 1, "--traced-iters", 3 * STEPS, "--collect", "hotspots")
    for op in result["collected"]["ops"]:
        for function in op["hotspots"]["functions"]:
            name = last_name(function["name"])
            ours[name] = ours.get(name, 0) + function["self_ns"]
    text_of(
        "perf",
        "record",
        "-q",
        "-operf.data",
        "--",
        *MLP,
        "--no-trace",
        "--iters",
        3 * STEPS,
        cwd=folder,
    )
    theirs = {}
    report = text_of("perf", "report", "-iperf.data", "--stdio", "--sort", "symbol", cwd=folder)
    for share, kind, symbol in re.findall(
        r"^ +([\d.]+)%\s+\[(.)\] (.*?)(?:\s+-\s+-)?\s*$", report, re.M
    ):
        name = "[kernel]" if kind == "k" else last_name(symbol)
        theirs[name] = theirs.get(name, 0) + float(share)
    total = sum(ours.values())
    gaps = {n: abs(100 * ours.get(n, 0) / total - theirs.get(n, 0)) for n in {*ours, *theirs}}
    return max(gaps.items(), key=lambda item: item[1])


def heaptrack_allocations(steps, folder):
    """In a whole process. The difference between two lengths leaves its set-up out."""
    for old in Path(folder).glob("heap.*"):
        old.unlink()
    run = [BUILD / "speed_allocations", steps]
    text_of("heaptrack", "-o", "heap", *run, cwd=folder)
    report = text_of("heaptrack_print", next(Path(folder).glob("heap.*")), cwd=folder)
    return int(re.search(r"calls to allocation functions: (\d+)", report)[1])


def measure(options):
    trials = options.trials or 9
    with tempfile.TemporaryDirectory() as folder:
        name, gap = hotspot_gap(folder)
        yield Figure("largest gap to perf record's shares, in points", gap, at_most=5, detail=name)
        perf = ["perf", "record", "-q", "-operf.data", "--call-graph", "dwarf", "--"]
        ours, theirs = overheads(trials, MLP, "hotspots", perf, folder)
        detail = f"{ours:.3f} against {theirs:.3f}"
        yield Figure(
            "step under hotspots / under perf record", ours / theirs, at_most=1, detail=detail
        )

        theirs = heaptrack_allocations(2000, folder) - heaptrack_allocations(1000, folder)
        ours = int(text_of(BUILD / "speed_allocations", 1000, "--count"))
        detail = f"{ours} against {theirs}"
        yield Figure(
            "allocations that differ from heaptrack's", abs(ours - theirs), at_most=0, detail=detail
        )
        ours, theirs = overheads(trials, NAIVE, "memory", ["heaptrack", "-o", "heap"], folder)
        detail = f"{ours:.3f} against {theirs:.3f}"
        yield Figure("step under memory / under heaptrack", ours / theirs, at_most=1, detail=detail)
