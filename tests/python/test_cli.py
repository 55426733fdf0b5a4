import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.testing.programs import ROOT, Program, check_result

QUICK = ("--warmup", 1, "--iters", 5, "--traced-iters", 2)

WORKLOADS = """
import argparse, pathlib, sys, time
import stepbench
from neighbour import SCALE

argparse.ArgumentParser().parse_args()
print("chatter")

def step(delay=0.0):
    time.sleep(delay)

@stepbench.setup
def prepared(batch=4, fast=False, limit=None, data=pathlib.Path("default")):
    figures = {"batch": batch * SCALE, "fast": fast, "limit": limit or -1, "data": len(data.name)}
    return stepbench.Workload(abs, data=[1, 2], metrics=lambda: figures)

def inner():
    raise ValueError("planted")

def failing():
    inner()

def leaving():
    sys.exit(0)

def needy(size):
    pass

def marking():
    pathlib.Path("started").touch()

number = 3
"""


@pytest.fixture(autouse=True)
def workloads(tmp_path):
    folder = tmp_path / "my models"
    folder.mkdir()
    (folder / "train.py").write_text(WORKLOADS)
    (folder / "neighbour.py").write_text("SCALE = 10")
    (folder / "broken.py").write_text("def step(:")


def workload(function):
    return "--workload", f"my models/train.py:{function}"


def test_a_function_in_a_file_is_measured_and_its_prints_stay_out_of_the_json(python_bench):
    done = python_bench(*workload("step"), "--set", "delay=0.002", *QUICK, "--json", "--out", "run")
    result = check_result(json.loads(done.stdout))
    assert result["parameters"] == {"delay": 0.002}
    assert min(result["samples_ns"]) > 2e6
    assert "chatter" in done.stderr


def test_set_up_takes_typed_parameters(python_bench):
    given = "--batch", 7, "--set", "fast=true", "--set", "limit=12", "--data", "a/bc"
    metrics = python_bench.result(*workload("prepared"), *given, *QUICK)["metrics"]
    assert metrics == {"batch": 70, "fast": 1, "limit": 12, "data": 2}
    assert python_bench.result(*workload("prepared"), *QUICK)["metrics"]["limit"] == -1


def test_the_users_exception_is_shown_with_its_own_traceback(python_bench):
    done = python_bench(*workload("failing"), *QUICK, "--no-save", status=1)
    frames = [line.split()[-1] for line in done.stderr.splitlines() if line.startswith("  File")]
    assert frames == ["failing", "inner"]
    assert done.stderr.endswith("bench: ValueError: planted\n")
    assert "SystemExit" in python_bench(*workload("leaving"), "--no-save", status=1).stderr
    assert "SyntaxError" in python_bench("--workload", "my models/broken.py:step", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--workload", "absent.py:step"), "no file"),
        (("--workload", "my models/train.py"), "name the function too"),
        (workload("stpe"), "did you mean 'step'"),
        (workload("number"), "not a function"),
        (workload("needy"), "parameters need defaults"),
        ((*workload("step"), "--set", "dealy=1"), "did you mean 'delay'"),
        ((*workload("prepared"), "--batch", "many"), "many"),
    ],
)
def test_bad_input_is_named(python_bench, arguments, message):
    assert message in python_bench.error(*arguments)


def test_ctrl_c_keeps_the_samples_so_far(python_bench, tmp_path):
    arguments = *workload("marking"), "--warmup", 0, "--iters", 10**8, "--no-trace", "--json"
    process = subprocess.Popen(python_bench.command(*arguments), stdout=subprocess.PIPE)
    while process.poll() is None and not (tmp_path / "started").exists():
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate(timeout=60)[0])
    assert result["stop_reason"] == "interrupted" and result["samples_ns"]


def test_the_native_program_says_where_python_workloads_run(bench):
    assert "scripts/bench" in bench.error(*workload("step"))


def test_the_script_runs_python_workloads_in_the_active_environment(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "own"], check=True)
    (tmp_path / "where.py").write_text("import sys\nprint(sys.prefix)\nstep = int")
    (tmp_path / "config.json").write_text('{"workload": "where.py:step"}')
    script = Program(ROOT / "scripts" / "bench", tmp_path)
    plain = {"VIRTUAL_ENV": "", "CONDA_PREFIX": "", "PYTHONPATH": ""}
    own = {**plain, "VIRTUAL_ENV": str(tmp_path / "own")}
    assert f"{tmp_path}/own\n" in script("--workload", "where.py:step", *QUICK, env=own).stderr
    assert ".venv\n" in script("--config", "config.json", *QUICK, env=plain).stderr


def test_ranks_run_equal_counts_and_save_apart(python_bench, tmp_path):
    def start(rank):
        slurm = {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": "2", "SLURM_JOB_ID": "77"}
        command = python_bench.command(*workload("step"), "--set", f"delay={rank / 500}")
        return subprocess.Popen(command, env={**os.environ, **slurm})

    assert [process.wait(60) for process in [start(0), start(1)]] == [0, 0]
    (job,) = (tmp_path / "runs").iterdir()
    for rank in 0, 1:
        result = json.loads((job / f"rank-{rank}" / "result.json").read_text())
        counts = result["warmup"]["calls"], len(result["samples_ns"]), len(result["steps"])
        assert counts == (20, 100, 100)
        assert result["settings"]["rank"] == rank


def test_compare_starts_fresh_pythons(python_bench):
    arguments = *workload("step"), "--vary", "delay=0.001,0.004", "--budget", "1.5s"
    (comparison,) = python_bench.result("compare", *arguments)["comparisons"]
    assert comparison["ratio"] > 1.3 and comparison["processes"] >= 3
    failed = python_bench(
        "compare", "--vary", f"workload={workload('failing')[1]},matmul", status=1
    )
    assert "in inner" in failed.stderr


def test_latency_takes_a_python_workload(python_bench):
    load = "--scenario", "offline", "--concurrency", 2, "--set", "delay=0.001"
    result = python_bench.result("latency", *workload("step"), *load, *QUICK)
    assert result["latency"]["concurrency"] == 2 and len(result["samples_ns"]) == 5
