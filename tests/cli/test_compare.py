"""bench compare, and Google Benchmark in both directions."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.testing.programs import BUILD, codes

PLANTED = ["compare", "--workload", "planted", "--budget", "1s"]


def test_a_planted_difference_is_found_in_its_row_and_its_op(planted):
    flags = ["--vary", "input_us=50,150,50", "--fail-if-slower", "10%"]
    result = planted.result(*PLANTED, *flags, status=3)
    slower, same = result["comparisons"]
    assert (slower["verdict"], slower["confidence"]) == ("slower", 0.995)
    assert slower["ratio"] == pytest.approx(1.5, 0.05)
    assert (slower["rows"][0]["name"], slower["ops"][0]["name"]) == ("input", "load")
    assert same["verdict"] in ("same", "inconclusive")
    assert slower["processes"] >= 3
    assert [arm["parameters"]["input_us"] for arm in result["arms"]] == [50, 150, 50]


def test_two_configs_are_compared(planted, tmp_path):
    for name, op_us in (("a.json", 350), ("b.json", 150)):
        (tmp_path / name).write_text(json.dumps({"workload": "planted", "set": {"op_us": op_us}}))
    table = planted(
        "compare", "--vary", "config=a.json,b.json", "--budget", "1s", "--markdown"
    ).stdout
    assert "| config=a.json |" in table and "faster" in table


def test_two_builds_are_compared_each_in_its_own_process(bench, planted, tmp_path):
    shutil.copy(planted.path, tmp_path / "old")
    # The same program, with another cost built in.
    slower = tmp_path / "new"
    slower.write_text(f'#!/bin/sh\nexec "{planted.path}" "$@" --arm-set=0=op_us=250\n')
    slower.chmod(0o755)
    [comparison] = bench.result(*PLANTED, "--vary", "program=old,new")["comparisons"]
    assert comparison["verdict"] == "slower" and comparison["ratio"] == pytest.approx(1.5, 0.05)
    assert "bench_main" in bench.error(*PLANTED, "--vary", "program=old,true")


def test_pipelines_are_compared_by_the_mean_with_the_cache_filled(bench):
    flags = ["--workload", "mnist_mlp", "--vary", "pipeline=naive,cache+prefetch", "--budget", "1s"]
    result = bench.result("compare", *flags)
    assert result["comparisons"][0]["statistic"] == "mean"
    assert "read and decompress" not in [op["name"] for op in result["arms"][1]["ops"]]
    assert result["arms"][1]["input"]["cache_fill"]["step_ns"] > 0
    stage = result["comparisons"][0]["stages"][0]
    assert (stage["name"], stage["after_ns"]) == ("read and decompress", 0)


def test_faults_in_an_arm_reach_the_user(planted):
    assert "'op_us'" in planted.error(*PLANTED, "--vary", "op_uz=1,2")
    missing = ["--workload", "mnist_mlp", "--data", "nowhere", "--vary", "batch=1,2"]
    assert "nowhere" in planted.error("compare", *missing)
    failed = planted.result(*PLANTED, "--vary", "throw_at=-1,30", status=1)
    assert failed["error"] == "planted failure"


def test_saved_runs_fail_the_gate_only_on_clear_evidence(planted):
    for name, op_us in (("old", 150), ("near", 160), ("far", 350)):
        planted(
            "--workload",
            "planted",
            "--set",
            f"op_us={op_us}",
            "--warmup",
            5,
            "--iters",
            100,
            "--out",
            name,
        )
    gate = ["--fail-if-slower", "3%"]
    near = planted.result("compare", "old", "near/result.json", *gate)
    assert near["comparisons"][0]["verdict"] == "inconclusive"
    assert {"single_runs", "settings_differ"} <= set(codes(near))
    assert (
        planted.result("compare", "old", "far", *gate, status=3)["comparisons"][0]["verdict"]
        == "slower"
    )


def test_workloads_join_a_google_benchmark_suite_and_its_json_is_compared(bench, tmp_path):
    flags = [
        "--benchmark_filter=loader|matmul",
        "--benchmark_repetitions=2",
        "--benchmark_min_time=0.02",
    ]
    suite = [BUILD / "benchmark_suite", *flags, "--benchmark_format=json"]
    text = subprocess.run(suite, capture_output=True, text=True, check=True).stdout
    runs = {run["name"]: run for run in json.loads(text)["benchmarks"]}
    loader = runs["loader/manual_time"]
    assert (
        loader["input_ns"] == pytest.approx(loader["real_time"], 0.2) and loader["real_time"] > 1e6
    )
    assert runs["matmul/rows:100/manual_time_median"]["host_ops_ns"] > 0
    assert "did you mean 'rows'" in runs["matmul/rowz:100/manual_time"]["error_message"]
    assert "plain" not in runs

    (tmp_path / "suite.json").write_text(text)
    result = bench.result("compare", "suite.json", "suite.json")
    assert [comparison["ratio"] for comparison in result["comparisons"]] == [1, None, 1]


@pytest.mark.full
def test_google_benchmarks_own_compare_script_reads_our_export(planted, tmp_path):
    means = []
    for name, op_us in (("a.json", 150), ("b.json", 350)):
        flags = ["--set", f"op_us={op_us}", "--warmup", 5, "--iters", 50, "--benchmark-json"]
        (tmp_path / name).write_text(text := planted("--workload", "planted", *flags).stdout)
        means.append(json.loads(text)["benchmarks"][0]["real_time"])
    script = Path("/usr/share/benchmark/compare.py")
    command = [sys.executable, script, "-d", "diff.json", "benchmarks", "a.json", "b.json"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    change = json.loads((tmp_path / "diff.json").read_text())[0]["measurements"][0]["time"]
    assert change == pytest.approx(means[1] / means[0] - 1)
