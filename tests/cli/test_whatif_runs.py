"""Predictions for the built-in workloads, by each way in."""

import shlex

import pytest

NAIVE = ["--workload", "mnist_mlp", "--pipeline", "naive", "--batch", 64]


def test_the_printed_command_proves_a_prediction(bench):
    bench(*NAIVE, "--warmup", 20, "--iters", 200, "--out", "run")
    result = bench.result("whatif", "run", "--change", "cache")
    (made,) = result["what_if"]
    assert made["step_ns"] == pytest.approx(result["predicted_step_ns"]["cache"])
    assert (
        made["proof"]
        == "bench compare --workload mnist_mlp --set batch=64 --vary pipeline=naive,cache"
    )
    assert (
        made["proof"] in bench("whatif", "run", "--change", "cache", env={"COLUMNS": "100"}).stdout
    )
    compared = bench.result(*shlex.split(made["proof"])[1:], "--budget", "1s")
    assert compared["comparisons"][0]["verdict"] == "faster"
    assert compared["arms"][0]["what_if"][0]["speedup"] > 1.2


@pytest.mark.parametrize(
    "command", [["run", "--iters", 50, "--processes", 2], ["latency", "--duration", "0.3s"]]
)
def test_merged_runs_and_latency_predict_too(bench, command):
    result = bench.result(*command, *NAIVE)
    best = result["what_if"][0]
    assert result["baseline_ns"] == pytest.approx(result["stats"]["mean_ns"])
    assert best["step_ns"] * best["speedup"] == pytest.approx(result["baseline_ns"])
    assert best["speedup"] > 1.2


def test_a_run_without_a_trace_is_refused(bench):
    bench(*NAIVE, "--iters", 20, "--no-trace", "--out", "run")
    assert "--no-trace" in bench.error("whatif", "run")
