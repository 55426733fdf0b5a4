"""The measurements whose results are pinned in expected/, and which part of a result is pinned."""

import json
from pathlib import Path

from tests.testing.programs import BUILD, Program

HERE = Path(__file__).parent
EXPECTED = HERE / "expected"

# The cases of programs/fake_clock_runs.cpp.
ON_FAKE_CLOCK = [
    "run_fixed_counts",
    "run_automatic_counts",
    "run_short_warmup",
    "run_batched_calls",
    "run_with_outliers",
    "run_with_periodic_cost",
    "run_failing",
    "compare_slower",
    "compare_same",
    "latency_single",
    "latency_offline",
    "latency_server",
    "latency_overloaded",
    "latency_slo_missed",
    "latency_rate_search",
    "latency_sweep",
]

# Command lines of bench, on the files in inputs/.
ON_FILES = {
    "analyze_pytorch": "analyze recorded_pytorch.json.gz",
    "analyze_pytorch_named_step": "analyze recorded_pytorch.json.gz --step Optimizer.step*",
    "analyze_jax": "analyze recorded_jax.xplane.pb.gz",
    "analyze_onnxruntime": "analyze recorded_onnxruntime.json.gz",
    "analyze_stepbench": "analyze recorded_stepbench.json.gz",
    "analyze_gpu": "analyze synthetic_ranks/rank0.json.gz",
    "analyze_gpu_longer_wall": "analyze synthetic_ranks/rank0.json.gz --wall 12ms",
    "analyze_two_ranks": "analyze synthetic_ranks",
    "compare_traces": "compare synthetic_ranks/rank0.json.gz synthetic_ranks/rank1.json.gz",
    "stats_settling": "stats synthetic_settling.csv.gz",
    "stats_drifting": "stats synthetic_drifting.txt.gz",
    "stats_hyperfine": "stats synthetic_hyperfine.json.gz",
}

NAMES = [*ON_FAKE_CLOCK, *ON_FILES]

# These depend on when, where and how the program ran, or are prose.
UNPINNED_KEYS = {"created", "version", "machine", "notes"}
UNPINNED_FIRST_CALL_KEYS = {"os", "memory_growth_bytes", "causes"}
UNPINNED_FINDINGS = {"debug_build", "busy_machine", "cpu_quota", "frequency_scaling"}


def measure(name):
    if name in ON_FILES:
        return Program(BUILD / "bench", HERE / "inputs").unchecked(*ON_FILES[name].split())
    done = Program(BUILD / "fake_clock_runs", HERE)(name)
    return json.loads(done.stdout)


def pinned(result):
    """The result without what varies, and with only the code of each finding."""
    kept = {key: value for key, value in result.items() if key not in UNPINNED_KEYS}
    codes = [finding["code"] for finding in result["findings"]]
    kept["findings"] = [code for code in codes if code not in UNPINNED_FINDINGS]
    if result["first_call"]:
        first_call = result["first_call"].items()
        kept["first_call"] = {k: v for k, v in first_call if k not in UNPINNED_FIRST_CALL_KEYS}
    for key in "arms", "ranks":
        kept[key] = [pinned(part) for part in result[key]]
    return kept
