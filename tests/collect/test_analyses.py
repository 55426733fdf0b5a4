"""Each analysis of ops finds its planted case."""

import json
import os
import shutil
import subprocess

import pytest

from tests.testing.programs import BUILD, Program, analysis_of, check_result, codes

QUICK = "--warmup", 3, "--iters", 10
SAMPLED = "--warmup", 3, "--max-time", "2s"  # a fixed count would bound the traced pass too


@pytest.fixture
def cases(tmp_path):
    return Program(BUILD / "analyses_bench", tmp_path)


def message(result, code):
    return next(finding["message"] for finding in result["findings"] if finding["code"] == code)


def test_a_hot_function_is_named_with_its_callers(cases, tmp_path):
    text = cases("--workload", "hot", *SAMPLED, "--collect", "hotspots", "--out", "run").stdout
    result = check_result(json.loads((tmp_path / "run" / "result.json").read_text()))
    functions = analysis_of(result, "compute", "hotspots")["functions"]
    assert [function["name"] for function in functions[:2]] == ["planted::hot", "planted::cool"]
    assert functions[0]["share"] == pytest.approx(0.75, abs=0.08)
    assert analysis_of(result, "other", "hotspots")["functions"][0]["name"] == "planted::cool"
    assert "planted::hot" in message(result, "hot_function") and "planted::hot" in text

    lines = [line.rsplit(" ", 1) for line in (tmp_path / "run/stacks.folded").open()]
    stack = max(lines, key=lambda line: int(line[1]))[0]
    assert stack.startswith("compute;") and stack.endswith(";planted::caller;planted::hot")
    samples = sum(op["hotspots"]["samples"] for op in result["collected"]["ops"])
    assert sum(int(count) for _, count in lines) == samples


@pytest.mark.hardware
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two CPUs")
def test_a_contended_lock_an_oversubscribed_pool_and_uneven_shares_are_told_apart(cases):
    result = cases.result("--workload", "threading", *SAMPLED, "--collect", "threading")
    assert "locked" in message(result, "lock_contention")
    assert "crowded" in message(result, "oversubscribed")
    assert "uneven" in message(result, "thread_imbalance")
    locked = analysis_of(result, "locked", "threading")
    assert locked["cores"] < 1.1 < locked["threads"]


def test_a_streaming_op_is_memory_bound_and_a_dense_product_compute_bound(cases):
    result = cases.result("--workload", "streaming", *QUICK, "--collect", "hpc")
    stream, dense = (analysis_of(result, name, "hpc") for name in ("stream", "dense"))
    assert (stream["bound"], dense["bound"]) == ("memory", "compute")
    assert dense["flops"] == result["collected"]["steps"] * 2 * 128**3
    assert dense["share_of_roof"] == pytest.approx(dense["gflops"] / dense["peak_gflops"])


def test_page_faults_are_counted_exactly_through_the_counters_path(cases):
    result = cases.result(
        "--workload", "faults", *QUICK, "--traced-iters", 200, "--collect", "memory-access"
    )
    faults = [
        analysis_of(result, op, "memory_access")["page_faults"]
        for op in ("fresh pages", "no pages")
    ]
    assert faults == [pytest.approx(200 * 100, rel=0.001), pytest.approx(0, abs=2)]
    assert "fresh pages" in message(result, "page_faults")


def test_a_counter_has_a_figure_or_a_reason(cases):
    result = cases.result("--workload", "hot", *QUICK, "--collect", "uarch,memory-access")
    reasons = result["collected"]["not_measured"]
    for analysis, figure in ("uarch", "instructions"), ("memory_access", "cache_misses"):
        assert (analysis_of(result, "compute", analysis)[figure] is None) == (figure in reasons)


@pytest.mark.hardware
def test_hardware_counters_agree_with_perf_stat(cases):
    arguments = "--workload", "hot", "--warmup", 1, "--iters", 1, "--traced-iters", 2000
    result = cases.result(*arguments, "--collect", "uarch")
    if "instructions" in result["collected"]["not_measured"] or not shutil.which("perf"):
        pytest.skip("there are no hardware counters, or no perf")
    plain = cases.command("--workload", "hot", "--warmup", 1, "--iters", 2000, "--no-save")
    stat = subprocess.run(
        ["perf", "stat", "-x,", "-e", "instructions:u", *plain], capture_output=True, text=True
    )
    ours = sum(op["uarch"]["instructions"] for op in result["collected"]["ops"])
    assert ours == pytest.approx(int(stat.stderr.splitlines()[-1].split(",")[0]), rel=0.15)


@pytest.mark.parametrize("workload", ["leak", "no_leak"])
def test_allocations_are_exact_and_only_a_leak_is_a_finding(cases, workload):
    result = cases.result(
        "--workload", workload, *QUICK, "--traced-iters", 40, "--collect", "memory"
    )
    assert analysis_of(result, "temporaries", "memory") == {
        "allocations": 40 * 51,
        "bytes": 40 * 80_000,
        "net_bytes": 40 * 30_000,
        "peak_bytes": 30_000,
        "retained_bytes": 0,
    }
    assert result["collected"]["heap"]["allocations_per_step"] == 52
    assert ("memory_leak" in codes(result)) == (workload == "leak")
    if workload == "leak":
        assert "keeper allocates 4.00 KiB" in message(result, "memory_leak")


def test_the_analyses_add_steps_that_never_enter_the_headline(bench):
    result = bench.result(
        "--workload", "mnist_mlp", *QUICK, "--traced-iters", 30, "--collect", "all"
    )
    assert (result["stats"]["n"], result["traced_pass"]["steps"]) == (10, 30)
    assert analysis_of(result, "dense1/matmul", "hpc")["flops"] == 30 * 2 * 128 * 784 * 128
    assert "memory_leak" not in codes(result)


def test_a_wrong_name_or_no_tracing_is_refused(bench):
    assert "'hotspots'?" in bench.error("--workload", "empty", "--collect", "hotspot")
    assert "tracing off" in bench.error("--workload", "empty", "--collect", "hpc", "--no-trace")


def test_threads_that_end_early_or_sleep_are_not_taken_for_a_hot_function_or_a_lock(cases):
    result = cases.result("--workload", "free_threads", *SAMPLED, "--collect", "hotspots,threading")
    assert "lock_contention" not in codes(result)
    top = analysis_of(result, "brief", "hotspots")["functions"][0]
    assert top["name"].startswith("(not sampled") and top["share"] > 0.3


def test_a_step_that_overflows_the_cap_gives_a_reason_and_no_zeros(cases):
    result = cases.result(
        "--workload", "many", *QUICK, "--collect", "memory", "--trace-cap", "1MiB"
    )
    assert "--trace-cap" in result["collected"]["not_measured"]["memory"]
    assert result["collected"]["ops"] == [] and result["traced_pass"] is None
    assert result["quality"]["steps_without_ledger"] == 10 - len(result["steps"])
    assert result["collected"]["heap"]["allocations_per_step"] == 200 * 52
