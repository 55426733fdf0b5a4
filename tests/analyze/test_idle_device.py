"""Each cause of an idle device gets its own finding, and no other's."""

import pytest

from tests.testing.made_traces import event, write
from tests.testing.programs import codes

CAUSES = {"launch_bound", "device_starved", "allocator_stall", "tracing_overhead"}


def steps_with(path, before, launch="cudaLaunchKernel"):
    """Each step has the events `before`, over 3 ms, and then 40 kernels of 5 us, 30 us apart."""
    events, lead_us = [], 3000 * bool(before)
    for step in range(4):
        at = (lead_us + 1200) * step
        events.append(event("user_annotation", f"ProfilerStep#{step}", at, lead_us + 1200))
        for category, name in before:
            events.append(event(category, name, at, lead_us, correlation=1000 + step))
        for i in range(40):
            start, graph = at + lead_us + 30 * i, launch == "cudaGraphLaunch"
            link = {"correlation": 50 * step + (1 if graph else 1 + i)}
            events.append(event("cpu_op", "aten::add", start, 28))
            if i == 0 or not graph:
                events.append(event("cuda_runtime", launch, start + 10, 8, **link))
            events.append(event("kernel", "add", start + 20, 5, stream=7, **link))
    return write(path, events)


@pytest.mark.parametrize(
    ("before", "launch", "found"),
    [
        ([], "cudaLaunchKernel", {"launch_bound"}),
        ([], "cudaGraphLaunch", {"device_starved"}),
        ([("cpu_op", "aten::nonzero")], "cudaLaunchKernel", {"device_starved", "launch_bound"}),
        ([("cuda_runtime", "cudaMalloc")], "cudaLaunchKernel", {"allocator_stall", "launch_bound"}),
    ],
)
def test_only_the_gaps_between_launches_are_at_stake_for_launch_bound(
    bench, tmp_path, before, launch, found
):
    result = bench.result("analyze", steps_with(tmp_path / "t", before, launch))
    assert CAUSES & set(codes(result)) == found
    for finding in result["findings"]:
        if finding["code"] == "launch_bound":
            assert any(time in finding["message"] for time in ("(920 µs)", "(900 µs)"))


def test_a_starved_device_names_the_innermost_event_around_the_stretch(bench, tmp_path):
    frames = [("python_function", "train.py(3): step"), ("python_function", "prep.py(8): sort")]
    result = bench.result("analyze", steps_with(tmp_path / "t", frames))
    assert result["device_diagnosis"]["stretches"]["within"] == "prep.py(8): sort"


def test_the_profilers_own_overhead_is_no_cost_of_the_program(bench, tmp_path):
    before = [("cuda_runtime", "cudaEventRecord"), ("overhead", "Activity Buffer Request")]
    result = bench.result("analyze", steps_with(tmp_path / "t", before))
    assert CAUSES & set(codes(result)) == {"tracing_overhead", "launch_bound"}
    assert result["costs"][0]["name"] == "the profiler's own work"
    assert result["baseline_ns"] == pytest.approx(1_200_000)


@pytest.mark.parametrize(("first_marked", "outside"), [(0, True), (1, False)])
def test_late_work_counts_as_outside_unless_earlier_work_fills_the_steps(
    bench, tmp_path, first_marked, outside
):
    """Each kernel runs during the step after its own."""
    events = []
    for step in range(4):
        at, link = 1000 * step, {"correlation": 1 + step}
        if step >= first_marked:
            events.append(event("user_annotation", f"ProfilerStep#{step}", at, 1000))
        events.append(event("cuda_runtime", "cudaLaunchKernel", at, 10, **link))
        events.append(event("kernel", "gemm", at + 1000, 1000, stream=7, **link))
    result = bench.result("analyze", write(tmp_path / "t", events))
    assert ("device_work_outside_steps" in codes(result)) == outside


def test_dropping_a_sync_gains_nothing_where_a_free_waits_for_the_device(bench, tmp_path):
    events = []
    for step in range(4):
        at = 3000 * step
        events += [
            event("user_annotation", f"ProfilerStep#{step}", at, 3000),
            event("cuda_runtime", "cudaFree", at, 1000, correlation=3 * step + 1),
            event("cuda_runtime", "cudaLaunchKernel", at + 1000, 10, correlation=3 * step + 2),
            event("kernel", "gemm", at + 1010, 1980, stream=7, correlation=3 * step + 2),
            event(
                "cuda_runtime", "cudaDeviceSynchronize", at + 1010, 1990, correlation=3 * step + 3
            ),
        ]
    (prediction,) = bench.result("whatif", write(tmp_path / "t", events), "--change", "no_sync")[
        "what_if"
    ]
    assert prediction["speedup"] < 1.01


def launches_only(path, kernel_us, threads=1):
    """Each step lasts 100 us, and its kernel runs after it."""
    events = []
    for step in range(12):
        at, link, thread = 5000 * step, {"correlation": 1 + step}, {"tid": 1 + step % threads}
        events.append(event("user_annotation", f"ProfilerStep#{step}", at, 100) | thread)
        events.append(event("cuda_runtime", "cudaLaunchKernel", at, 10, **link) | thread)
        events.append(event("kernel", "gemm", at + 100, kernel_us, stream=7, **link))
    return write(path, events)


def test_the_gate_does_not_pass_device_work_that_grew_outside_the_steps(bench, tmp_path):
    old, new = launches_only(tmp_path / "old", 2000), launches_only(tmp_path / "new", 4000)
    gate = "--fail-if-slower", "5%", "--no-save"
    assert "from 2.00 ms to 4.00 ms a step" in bench("compare", old, new, *gate, status=3).stderr
    assert "outside its steps" in " ".join(bench("compare", old, old, *gate).stdout.split())


def test_steps_of_two_threads_that_share_a_device_get_no_prediction(bench, tmp_path):
    assert "several threads" in bench.error("whatif", launches_only(tmp_path / "t", 2000, 2))
