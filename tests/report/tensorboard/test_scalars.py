"""Our scalars, read by TensorBoard's own reader."""

import json
import signal
import subprocess
import time

import pytest

pytestmark = pytest.mark.full


def scalars(folder):
    """For each tag, its points as (step, value)."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    log = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {tag: [(p.step, p.value) for p in log.Scalars(tag)] for tag in log.Tags()["scalars"]}


def test_a_short_run_has_each_step_time_and_replaces_an_earlier_runs(planted, tmp_path):
    for iters in (30, 10):
        options = ("--warmup", 0, "--iters", iters, "--out", "run", "--overwrite", "--json")
        result = json.loads(planted("--workload", "planted", *options).stdout)
    read = scalars(tmp_path / "run")
    assert read["step_time_ms"] == [
        (step, pytest.approx(ns / 1e6)) for step, ns in enumerate(result["samples_ns"])
    ]
    assert read["calls"] == [(9, 10)]


def test_a_long_run_streams_them_while_it_goes_on(bench, tmp_path):
    folder = tmp_path / "run"
    command = bench.command("--workload", "mnist_mlp", "--warmup", 0, "--iters", 1_000_000)
    with subprocess.Popen([*command, "--out", folder], stdout=subprocess.DEVNULL) as run:
        try:
            deadline, live = time.monotonic() + 60, {}
            while len(live.get("loss", [])) < 3 and time.monotonic() < deadline:
                time.sleep(0.2)
                live = scalars(folder) if folder.exists() else {}
            assert run.poll() is None
        finally:
            run.send_signal(signal.SIGINT)
    assert set(live) == {"loss", "accuracy", "step_time_ms"}
    assert len(live["loss"]) >= 3

    result = json.loads((folder / "result.json").read_text())
    samples, final = result["samples_ns"], scalars(folder)
    assert final["loss"][-1] == (len(samples) - 1, pytest.approx(result["metrics"]["loss"]))
    first = 0
    for last, mean_ms in final["step_time_ms"]:
        covered = samples[first : last + 1]
        assert mean_ms == pytest.approx(sum(covered) / len(covered) / 1e6)
        first = last + 1
    assert first == len(samples)
