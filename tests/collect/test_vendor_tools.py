"""Our steps and spans, as VTune and Nsight Systems hear of them. bench record is the collector."""

import json

import pytest

from tests.testing.programs import BUILD

RUN = "--workload", "planted", "--warmup", 4, "--iters", 7, "--traced-iters", 3, "--sample"


def ranges_heard(bench, tmp_path, without, *flags):
    planted = ["env", "-u", without, BUILD / "planted_bench", *RUN, "--no-save", *flags]
    bench("record", "--out", "run", "--", *planted)
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    return {op["name"]: op["count"] for op in result["ops"]}, result


@pytest.mark.full
def test_itt_gets_a_task_for_each_and_is_paused_outside_the_measured_steps(bench, tmp_path):
    heard, result = ranges_heard(bench, tmp_path, "NVTX_INJECTION64_PATH")
    assert heard == {"step": 7, "load": 7, "work": 7}
    # One stretch until the run starts, and one for the measured steps.
    assert [bool(step["ledger_ns"]["host_ops"]) for step in result["steps"]] == [False, True]


@pytest.mark.usefixtures("nvtx_program")
def test_nvtx_gets_a_range_for_each_and_one_around_the_measured_steps(bench, tmp_path):
    heard, _ = ranges_heard(bench, tmp_path, "INTEL_LIBITTNOTIFY64")
    assert heard == {"measured": 1, "step": 7, "load": 7, "work": 7}
