"""bench latency beside a bare ONNX Runtime loop, queueing theory and MLPerf LoadGen."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.speed.common import Figure, bench, output_of
from tests.testing import onnx_models
from tests.testing.programs import BUILD, ROOT

NEEDS = ["install_onnxruntime", "venv_install full loadgen"]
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


def measure(options):
    with tempfile.TemporaryDirectory() as folder:
        for batch in (1, 128):
            yield beside_bare_loop(onnx_models.mlp(Path(folder)), batch, options.trials or 15)

    product = ["latency", "--workload", "matmul", "--set", "rows=5000", "--warmup", 50]
    service = bench.unchecked(*product, "--duration", "300ms")["stats"]["mean_ns"]
    for load in (0.3, 0.6, 0.8):
        rate = load * 1e9 / service
        result = bench.unchecked(*product, "--rate", rate, "--duration", "3s")
        latency = result["latency"]
        # Pollaczek and Khinchine's formula, which is M/D/1's where the service time is constant.
        mean, deviation = latency["service"]["mean_ns"], latency["service"]["stddev_ns"]
        busy = rate * mean / 1e9
        theory = busy * mean * (1 + (deviation / mean) ** 2) / (2 * (1 - busy))
        what = f"{load:.0%} load: mean queueing / theory"
        yield Figure(
            what, latency["queueing"]["mean_ns"] / theory, detail=f"at a real load of {busy:.0%}"
        )

        if load == 0.6:
            theirs = loadgen("Server", round(mean), rate)
            for name, key in (("p50", "median_ns"), ("p90", "p90_ns"), ("p99", "p99_ns")):
                ours = result["stats"][key]
                detail = f"{ours / 1000:.0f} µs against {theirs[name] / 1000:.0f} µs"
                yield Figure(
                    f"{load:.0%} load: {name} / LoadGen's", ours / theirs[name], detail=detail
                )

    empty = ["latency", "--workload", "empty", "--warmup", 100, "--duration", "200ms"]
    for scenario, flags, extra in (("SingleStream", [], []), ("Server", ["--rate", 2000], [2000])):
        ours = bench.unchecked(*empty, "--trace-cap", "4MiB", *flags)["stats"]["median_ns"]
        theirs = loadgen(scenario, 0, *extra)["p50"]
        detail = f"{ours:.0f} ns against {theirs} ns"
        yield Figure(
            f"{scenario}: an empty query / LoadGen's", ours / theirs, at_most=1, detail=detail
        )
