"""bench latency beside a bare ONNX Runtime loop, queueing theory and MLPerf LoadGen."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from tests.speed.common import Figure, bench, output_of
from tests.testing import onnx_models
from tests.testing.programs import BUILD, ROOT, Program

NEEDS = ["install_onnxruntime", "venv_install full loadgen"]
SERVICE_NS = 300_000  # as in fixed_service.cpp
RUNTIME = ROOT / ".deps/onnxruntime/lib"


def loadgen(*arguments):
    return output_of(sys.executable, Path(__file__).parent / "peers/loadgen.py", *arguments)


def beside_bare_loop(model, batch, trials):
    bare = [
        BUILD / "speed_bare_onnx",
        RUNTIME / "libonnxruntime.so",
        model,
        "x",
        "dense2",
        batch,
        784,
    ]
    preload = os.environ | {"LD_PRELOAD": str(RUNTIME / "libstdc++.so.6")}
    flags = [
        "--model",
        model,
        "--batch",
        batch,
        "--warmup",
        20,
        "--duration",
        "100ms",
        "--trace-cap",
        "4MiB",
    ]
    pairs = [
        (bench.unchecked("latency", *flags)["stats"]["median_ns"], output_of(*bare, env=preload))
        for _ in range(trials)
    ]
    detail = " against ".join(f"{median(side) / 1000:.1f} µs" for side in zip(*pairs, strict=True))
    ratio = median(ours / theirs for ours, theirs in pairs)
    return Figure(f"MLP at batch {batch}: single / bare C loop", ratio, at_most=1.03, detail=detail)


def under_load(load):
    rate = load * 1e9 / SERVICE_NS
    flags = ["--workload", "fixed", "--warmup", 5, "--rate", rate, "--duration", "3s"]
    return Program(BUILD / "speed_fixed_service", ROOT).unchecked("latency", *flags)


def queueing_over_theory(load):
    theory = load * SERVICE_NS / (2 * (1 - load))
    return under_load(load)["latency"]["queueing"]["mean_ns"] / theory


def beside_loadgen(trials):
    pairs = [
        (under_load(0.6)["stats"], loadgen("Server", SERVICE_NS, 0.6e9 / SERVICE_NS))
        for _ in range(trials)
    ]
    for name, key in (("p50", "median_ns"), ("p90", "p90_ns"), ("p99", "p99_ns")):
        ours, theirs = median(a[key] for a, _ in pairs), median(b[name] for _, b in pairs)
        detail = f"{ours / 1000:.0f} µs against {theirs / 1000:.0f} µs"
        yield Figure(f"60% load: {name} / LoadGen's", ours / theirs, detail=detail)


def measure(options):
    with tempfile.TemporaryDirectory() as folder:
        for batch in (1, 128):
            yield beside_bare_loop(onnx_models.mlp(Path(folder)), batch, options.trials or 61)

    for load in (0.3, 0.6, 0.8):
        low, ratio, high = quantiles(queueing_over_theory(load) for _ in range(options.trials or 5))
        detail = f"quartiles {low:.2f} and {high:.2f}"
        yield Figure(f"{load:.0%} load: mean queueing / M/D/1", ratio, detail=detail)
    yield from beside_loadgen(options.trials or 5)

    empty = ["latency", "--workload", "empty", "--warmup", 100, "--duration", "200ms"]
    for scenario, flags, extra in (("SingleStream", [], []), ("Server", ["--rate", 2000], [2000])):
        ours = bench.unchecked(*empty, "--trace-cap", "4MiB", *flags)["stats"]["median_ns"]
        theirs = loadgen(scenario, 0, *extra)["p50"]
        detail = f"{ours:.0f} ns against {theirs} ns"
        yield Figure(
            f"{scenario}: an empty query / LoadGen's", ours / theirs, at_most=1, detail=detail
        )
