"""Python steps on the stand-in GPU. The frameworks are CPU builds, dressed up as using a device."""

import threading
import time
from types import SimpleNamespace

import jax
import pytest
import torch

import stepbench
from tests.python.stand_in import MS, SIDE_STREAM, launch
from tests.testing.programs import check_result

QUICK = {"warmup": 5, "iters": 20, "sample": False}


def run(step, **options):
    return check_result(stepbench.run(step, **{**QUICK, **options}).to_dict())


def half_hidden():
    time.sleep(0.005)
    launch(10 * MS)


def test_a_plain_step_is_timed_at_both_paces():
    at_loop, at_step = (run(half_hidden, ops=False, pacing=each) for each in ("loop", "step"))
    assert at_loop["pace"]["boundaries"] == "events"
    assert at_loop["stats"]["median_ns"] == pytest.approx(10 * MS, rel=0.001)
    assert at_step["stats"]["min_ns"] >= 15 * MS
    assert at_loop["device_time"]["stats"]["median_ns"] == pytest.approx(10 * MS, rel=0.001)


def test_two_short_kernels_are_compared_with_one_call():
    result = stepbench.compare(lambda: launch(4000), lambda: launch(3000), budget="300ms")
    (comparison,) = result.to_dict()["comparisons"]
    assert comparison["device"]["verdict"] == "faster"
    assert comparison["device"]["ratio"] == pytest.approx(0.75, abs=0.02)
    assert "device time" in str(result)


def test_a_loop_runs_ahead_under_its_profiler():
    with stepbench.Profiler((12, 16), save=False, quiet=True, ops=False, sample=False) as profiler:
        while profiler.result is None:
            half_hidden()
            profiler.step()
    result = check_result(profiler.result.to_dict())
    assert result["stats"]["median_ns"] == pytest.approx(10 * MS, rel=0.001)
    assert {step["device_launched_ns"] for step in result["steps"]} == {10 * MS}


def test_other_python_threads_run_while_the_harness_waits():
    done = threading.Event()
    naps = []

    def nap():
        while not done.wait(0.001):
            naps.append(time.monotonic())

    thread = threading.Thread(target=nap)
    thread.start()
    run(lambda: launch(100 * MS), warmup=1, iters=3, trace=False, pacing="step")
    done.set()
    thread.join()
    assert len(naps) > 50


def test_something_else_than_a_stream_is_refused():
    with pytest.raises(stepbench.InputError, match="expected a CUDA stream"):
        stepbench.use_stream("default")


def stream(handle):
    return SimpleNamespace(cuda_stream=handle, device=SimpleNamespace(index=0))


def test_the_streams_of_pytorch_are_followed_without_a_wait_of_its_own(monkeypatch):
    synchronised = []
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 1)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: stream(0))
    monkeypatch.setattr(torch.cuda, "set_stream", lambda _: None)
    monkeypatch.setattr(torch.cuda, "synchronize", synchronised.append)

    def step():
        launch(5 * MS)
        torch.cuda.set_stream(stream(SIDE_STREAM))
        launch(10 * MS, SIDE_STREAM)
        torch.cuda.set_stream(stream(0))

    result = run(step, ops=False)
    assert result["gpu"]["waited_for"] == "named"
    assert result["stats"]["median_ns"] == pytest.approx(10 * MS, rel=0.001)
    assert not synchronised


class Pending:
    """As an array of JAX's: ready some time after the one before it."""

    free = 0.0

    def __init__(self):
        self.ready = Pending.free = max(Pending.free, time.monotonic()) + 0.01

    def block_until_ready(self):
        time.sleep(max(self.ready - time.monotonic(), 0))


@pytest.fixture
def jax_on_gpu(monkeypatch):
    jax.numpy.zeros(1)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    yield
    Pending.free = 0.0


def dispatch():
    time.sleep(0.005)
    return Pending()


@pytest.mark.usefixtures("jax_on_gpu")
def test_jax_on_a_device_is_timed_in_blocks_and_honours_the_options():
    at_loop = run(dispatch, ops=False)
    assert at_loop["pace"]["boundaries"] == "blocks"
    assert 9 * MS < at_loop["stats"]["median_ns"] < 14 * MS
    assert run(dispatch, ops=False, pacing="step")["stats"]["min_ns"] >= 15 * MS
    assert run(dispatch, ops=False, gpu_wait=False)["stats"]["median_ns"] < 9 * MS
    untraced = run(dispatch, gpu_trace=False)
    assert any("JAX's profiler" in note for note in untraced["notes"])


@pytest.mark.usefixtures("jax_on_gpu")
def test_a_loop_in_jax_is_waited_for_only_at_the_ends_of_its_blocks():
    waited = []

    class Watched(Pending):
        def block_until_ready(self):
            waited.append(index)
            super().block_until_ready()

    with stepbench.Profiler((30, 49), save=False, quiet=True, ops=False, sample=False) as profiler:
        for index in range(50):  # noqa: B007 - Watched reads it
            time.sleep(0.005)
            profiler.step(Watched())
    assert waited == [7, 8, 28, 29, 49]
    assert 9 * MS < profiler.result.to_dict()["stats"]["median_ns"] < 14 * MS
