"""Predicted speed-ups beside those that `compare` then measures on the changed program.

STEPBENCH_PAIRS=WORD runs only the pairs that have that word in their name.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.speed.common import Figure, bench, peer_environment
from tests.testing.programs import BUILD, FRAMEWORKS_PYTHON

NEEDS = ["install_frameworks", "build_python"]
PEERS = Path(__file__).parent / "peers"
PYTHON = [FRAMEWORKS_PYTHON, "-m", "stepbench"]
TORCHRUN = [
    FRAMEWORKS_PYTHON,
    "-m",
    "torch.distributed.run",
    "--master-addr",
    "127.0.0.1",
    "--nproc-per-node",
    2,
    "-m",
    "stepbench",
]
SOURCE = (PEERS / "changed_torch.py").read_text().splitlines()
LINE = next(number for number, text in enumerate(SOURCE, 1) if "the line to remove" in text)


class Pair(NamedTuple):
    name: str
    workload: str
    change: str
    vary: str
    """The parameter that makes the change, with its values before and after."""
    fixed: str = ""

    def command(self):
        if self.name.startswith("C++"):
            return [BUILD / ("bench" if self.workload.startswith("mnist") else "speed_changed")]
        return TORCHRUN if self.name.startswith("gloo") else PYTHON

    def flags(self):
        return [
            "--workload",
            self.workload,
            *(word for each in self.fixed.split() for word in ("--set", each)),
        ]


TORCH, TF, JAX = "changed_torch.py:", "changed_tensorflow.py:fed", "changed_jax.py:train"
PAIRS = [
    Pair("PyTorch, MLP with Adam", TORCH + "dense", "remove=1", "without=-1,1"),
    Pair("PyTorch, a deep block", TORCH + "dense", "speed=0.0:2", "repeats=8,4"),
    Pair("PyTorch, convolutions", TORCH + "convolution", "remove=2", "blocks=3,2"),
    Pair("PyTorch, encoder", TORCH + "encoder", "remove=layers.2+remove=layers.3", "layers=4,2"),
    Pair("PyTorch, an op", TORCH + "logged", "remove=aten::sort", "ranks=true,false"),
    Pair("PyTorch, a line", TORCH + "logged", f"remove=changed_torch.py:{LINE}", "text=true,false"),
    Pair("PyTorch, DataLoader", TORCH + "loaded", "workers=1", "workers=0,1"),
    Pair(
        "PyTorch, DataLoader, meets the CPUs",
        TORCH + "loaded",
        "workers=4",
        "workers=0,4",
        "size=24000",
    ),
    Pair(
        "PyTorch, DataLoader, cheap input", TORCH + "loaded", "workers=2", "workers=0,2", "size=400"
    ),
    Pair(
        "PyTorch, DataLoader, a second worker",
        TORCH + "loaded",
        "workers=2",
        "workers=1,2",
        "size=32000",
    ),
    Pair("PyTorch, DataLoader, fewer workers", TORCH + "loaded", "workers=0", "workers=1,0"),
    Pair(
        "PyTorch, DataLoader, hidden layer",
        TORCH + "loaded",
        "remove=1",
        "without=-1,1",
        "workers=1 size=24000",
    ),
    Pair(
        "PyTorch, DataLoader, hidden stage",
        TORCH + "loaded",
        "remove=sharpen",
        "augment=true,false",
        "workers=1 size=400",
    ),
    Pair(
        "PyTorch, DataLoader, a stage",
        TORCH + "loaded",
        "remove=sharpen",
        "augment=true,false",
        "size=2000",
    ),
    Pair("gloo, a straggler", TORCH + "parallel", "no_straggler", "straggler=true,false"),
    Pair(
        "gloo, hidden by the straggler",
        TORCH + "parallel",
        "remove=aten::topk",
        "checks=true,false",
    ),
    Pair(
        "gloo, meets the other rank",
        TORCH + "parallel",
        "remove=aten::sort",
        "straggler=true,false",
        "checks=true",
    ),
    Pair("gloo, a layer", TORCH + "parallel", "remove=module.1", "without=-1,1", "straggler=false"),
    Pair("tf.data, in the step", TF, "prefetch", "prefetch=false,true"),
    Pair("tf.data, cached", TF, "remove=Map", "cache=false,true"),
    Pair("tf.data, parallel map", TF, "workers=2", "workers=0,2", "prefetch=true side=96"),
    Pair("tf.data, hidden layer", TF, "remove=block3", "layers=4,3", "prefetch=true side=96"),
    Pair(
        "tf.data, cached, meets the model",
        TF,
        "remove=Map",
        "cache=false,true",
        "prefetch=true side=96",
    ),
    Pair("JAX, a block", JAX, "remove=block3", "blocks=4,3"),
    Pair("JAX, a deep block", JAX, "speed=block1:2", "repeats=6,3"),
    Pair("JAX, host work", JAX, "remove=rank", "host_work=true,false"),
    Pair("C++, MLP", "mnist_mlp", "cache", "pipeline=naive,cache"),
    Pair("C++, MLP, meets the input", "mnist_mlp", "prefetch", "pipeline=naive,prefetch"),
    Pair("C++, MLP, both", "mnist_mlp", "cache+prefetch", "pipeline=naive,cache+prefetch"),
    Pair("C++, CNN", "mnist_cnn", "prefetch", "pipeline=cache,cache+prefetch"),
    Pair("C++, two threads", "two_threads", "remove=before", "before=2,0"),
    Pair("C++, two threads, hidden", "two_threads", "remove=own", "own=4,0"),
    Pair("C++, two threads, meets the helper", "two_threads", "remove=own", "own=8,0", "helped=4"),
    Pair("C++, two threads, meets the step", "two_threads", "speed=helped:4", "helped=8,2"),
]


def call(pair, *words):
    command = [str(word) for word in (*pair.command(), *words, *pair.flags())]
    done = subprocess.run(
        command, cwd=PEERS, env=peer_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, f"{pair.name}: {done.stderr}"


def predict(pair, folder):
    """The prediction and its baseline, or the reason why there is none."""
    iters = 2000 if pair.workload == "mnist_mlp" else 200
    call(pair, "run", "--set", pair.vary.partition(",")[0], "--iters", iters, "--out", folder)
    done = bench("whatif", folder, "--change", pair.change, "--json", status=None)
    if done.returncode != 0:
        assert "no prediction" in done.stderr, f"{pair.name}: {done.stderr}"
        return None, done.stderr.strip()
    result = json.loads(done.stdout)
    return result["what_if"][0], result["baseline_ns"]


def measured_speedup(pair, folder):
    call(pair, "compare", "--vary", pair.vary, "--budget", "20s", "--no-trace", "--out", folder)
    result = json.loads(min(folder.rglob("result.json")).read_text())
    return 1 / result["comparisons"][0]["ratio"]


def measure(options):
    pairs = [pair for pair in PAIRS if os.environ.get("STEPBENCH_PAIRS", "") in pair.name]
    errors, widths, held = [], [], 0
    for pair in pairs:
        with tempfile.TemporaryDirectory() as folder:
            made, baseline_ns = predict(pair, Path(folder, "run"))
            if made is None:
                yield Figure(f"{pair.name}: refused", 1, detail=baseline_ns)
                continue
            speedup = measured_speedup(pair, Path(folder, "compared"))
        # The machine's speed drifts between the run and the comparison, so ratios are compared.
        most, least = (baseline_ns / ns for ns in made["range_ns"])
        errors.append(100 * abs(made["speedup"] / speedup - 1))
        widths.append(50 * (made["range_ns"][1] - made["range_ns"][0]) / made["step_ns"])
        held += least <= speedup <= most
        predicted = f"{made['speedup']:.2f} ({least:.2f} to {most:.2f})"
        detail = f"{pair.change}: predicted {predicted}, measured {speedup:.2f}"
        yield Figure(f"{pair.name}: error, %", errors[-1], detail=detail)
    yield Figure(
        f"{len(pairs)} pairs: refused, %", 100 - 100 * len(errors) / len(pairs), at_most=10
    )
    if errors:
        yield Figure("median error, %", median(errors), at_most=5)
        yield Figure("worst error, %", max(errors), at_most=10)
        yield Figure(
            "ranges that hold the measured value, %", 100 * held / len(errors), at_least=90
        )
        yield Figure("median half-width of the ranges, %", median(widths), at_most=10)
