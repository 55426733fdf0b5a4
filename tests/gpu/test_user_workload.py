"""A user's workload that uses CUDA and says nothing about it, on the stand-in GPU."""

import json

import pytest

from tests.testing.outputs import hidden
from tests.testing.programs import BUILD, codes

RUN = "--workload", "queue", "--warmup", 1, "--iters", 3, "--pacing", "step"
KERNEL_NS = 2_000_000


@pytest.fixture
def user(on_stand_in):
    return on_stand_in("cuda_user_bench")


def test_a_driver_that_the_first_call_loads_is_waited_for_in_that_call(user):
    result = user.result(*RUN)
    assert min(result["warmup"]["samples_ns"] + result["samples_ns"]) >= KERNEL_NS
    assert all(step["device_busy_ns"] >= KERNEL_NS for step in result["steps"])
    assert "scale(float*, int)" in [op["name"] for op in result["ops"]]
    assert result["gpu"]["spans"][0]["name"] == "scale"


def test_the_timeline_has_an_arrow_from_each_launch(user, tmp_path):
    user(*RUN, "--out", "run", "--save-cupti", "raw")
    events = json.loads((tmp_path / "run" / "trace.json").read_text())["traceEvents"]
    assert sum(event["ph"] == "f" for event in events) == 4  # the traced pass has a call more
    assert (tmp_path / "raw").read_bytes().startswith(b"stepbench CUPTI capture")


def test_a_cupti_can_be_named(user):
    file = BUILD / "stand_in" / "cupti" / "libcupti.so.13"
    traced_by = user.result(*RUN, "--cupti", file, without=["cupti"])["gpu"]["traced_by"]
    assert traced_by == f"{hidden(str(file.parent))}/{file.name}"


def test_an_untraceable_gpu_reads_not_measured(user):
    assert "GPU time not measured" in user(*RUN, "--no-save", faults="taken").stdout
    result = user.result(*RUN, faults="taken")
    assert result["device"] is result["steps"][0]["device_busy_ns"] is None
    assert "gpu_not_traced" in codes(result)


def test_dropped_records_are_reported_without_being_asked_for(user):
    assert "dropped_gpu_records 2" in user(*RUN, "--no-save", faults="drop_every=2").stdout


def test_a_cold_start_has_the_loading_of_kernels_in_its_ledger(user):
    result = user.result("--workload", "queue", "--cold-start", faults="load_us=5000")
    assert result["what_if"] == []  # later calls load nothing
    assert len(result["steps"]) == 1
    assert result["ledger_ns"]["compile"] >= 5_000_000


def test_fresh_processes_pool_their_device_time(user):
    result = user.result(*RUN, "--processes", 2, "--spread", "1ms")
    assert result["gpu"]["spans"][0]["count"] == len(result["steps"]) == 6
    assert result["gpu"]["spans"][0]["device_ns"] == result["ledger_ns"]["device_ops"]


def test_a_rank_that_cannot_trace_makes_as_many_steps_as_one_that_can(user):
    job = {"RANK": "1", "WORLD_SIZE": "2"}
    assert user.result(*RUN, faults="taken", env=job)["traced_pass"]["steps"] == 3


def test_a_query_under_load_ends_when_the_device_has_finished(user):
    result = user.result("latency", *RUN, "--scenario", "server", "--rate", 100)
    assert min(result["samples_ns"]) >= KERNEL_NS
    assert result["device"] is None


def test_every_report_names_the_pace_and_gives_the_device_time(user, tmp_path):
    run = "--workload", "queue", "--warmup", 5, "--iters", 20
    printed = user(*run, "--out", "run").stdout
    assert "median 2.00 ms at loop pace" in printed
    assert "device time median 2.00 ms" in printed
    assert "at loop pace" in user(*run, "--no-save", "--markdown").stdout
    assert "at loop pace" in (tmp_path / "run/report.html").read_text()


def test_a_gate_fails_on_results_of_unlike_paces(user):
    user(*RUN, "--out", "step")
    user(*RUN[:-2], "--out", "loop")
    done = user("compare", "step", "loop", "--no-save", "--fail-if-slower", "5%", status=3)
    assert "loop pace cannot be compared with step pace" in done.stderr


def test_the_injection_does_not_start_the_driver_from_within_its_start(on_stand_in):
    """The stand-in complains of that, and OnStandIn fails on any complaint."""
    done = on_stand_in("bench")("record", "--json", "--no-save", "--", BUILD / "cuda_user_program")
    assert json.loads(done.stdout)["device"]["kernels"] == 3
