"""One Python workload goes through each command, and each must tell the same about it."""

import inspect
import json
import re
import subprocess
import sys

import pytest

import stepbench
from tests.python.support import checked, finding
from tests.testing.programs import check_result, codes

WORKLOADS = """
import stepbench
from stepbench import _session
from stepbench.frameworks.base import Framework

class Broken(Framework):
    name = title = "json"

    def in_use(self):
        return True

    def profile(self, request):
        raise RuntimeError("no licence")

def count(n=20_000):
    for _ in range(n):
        pass

@stepbench.setup
def with_broken_profiler(n=1000):
    _session.FRAMEWORKS = (Broken(),)
    return lambda: count(n)
"""
QUICK = ("--warmup", 2, "--traced-iters", 5)
FEW = {"warmup": 2, "iters": 10, "traced_iters": 2}


@pytest.fixture(autouse=True)
def workloads(tmp_path):
    (tmp_path / "work.py").write_text(WORKLOADS)


def count(n):
    for _ in range(n):
        pass


@pytest.mark.parametrize(
    "command",
    [
        "run --iters 5",
        "run --iters 5 --processes 2 --spread 1ms",
        "latency --iters 5",
        "latency --iters 5 --rate 1000 --concurrency 2",
        "latency --iters 5 --sweep n=10,20",
        "compare --vary n=10,20 --budget 100ms",
    ],
)
def test_a_finding_made_in_python_reaches_every_command(python_bench, command):
    workload = ("--workload", "work.py:with_broken_profiler")
    result = python_bench.result(*command.split(), *workload, *QUICK)
    assert "no licence" in finding(result, "no_framework_ops")["message"]


def test_a_saved_runs_finding_reaches_its_comparison(python_bench):
    python_bench("--workload", "work.py:with_broken_profiler", *QUICK, "--iters", 5, "--out", "run")
    assert "no_framework_ops" in codes(python_bench.result("compare", "run", "run"))


@pytest.mark.hardware
@pytest.mark.parametrize("processes", [1, 3])
def test_a_function_fills_the_step_however_many_processes_ran(python_bench, perf_events, processes):
    flags = ("--warmup", 2, "--iters", 10, "--traced-iters", 400, "--spread", "1ms")
    result = python_bench.result("--workload", "work.py:count", *flags, "--processes", processes)
    assert len(result["steps"]) == 400 * processes
    running = sum(step["wall_ns"] for step in result["steps"]) - result["ledger_ns"]["preempted"]
    for kind in ("functions", "libraries"):
        sampled = sum(each["self_ns"] for each in result["sampling"][kind])
        assert sampled == pytest.approx(running, rel=0.25)


@pytest.mark.hardware
def test_a_comparison_says_which_row_grew(perf_events):
    result = checked(stepbench.compare(lambda: count(5000), lambda: count(50_000), budget=0.6))
    rows = [row for row in result["comparisons"][0]["rows"] if row["name"] != "preempted"]
    assert rows[0]["name"] == "python"
    assert rows[0]["after_ns"] > 3 * rows[0]["before_ns"]


@pytest.mark.parametrize(
    ("command", "only_on_the_command_line"),
    [
        ("run", ""),
        ("analyze", ""),
        ("whatif", "change"),
        ("latency", "model shape input sweep"),
        ("compare", "vary build program junit step rules unit column row decimal cumulative"),
    ],
)
def test_every_measuring_flag_is_a_keyword(python_bench, command, only_on_the_command_line):
    others = "version workload set mode batch pipeline threads data device config"
    others += (
        f" out overwrite no-save detail json markdown benchmark-json {only_on_the_command_line}"
    )
    flags = set(re.findall(r"^  --([a-z0-9-]+)", python_bench(command, "--help").stdout, re.M))
    keywords = {flag.removeprefix("no-").replace("-", "_") for flag in flags - set(others.split())}
    assert len(keywords) >= 4
    assert keywords <= set(inspect.signature(getattr(stepbench, command)).parameters)


def test_keywords_and_flags_give_the_same_settings(python_bench):
    flags = "--warmup 1 --iters 8 --trace-steps 2,3 --trace-cap 1MiB --no-gpu-wait --no-gpu-trace"
    by_flags = python_bench.result("--workload", "work.py:count", *flags.split())
    by_keywords = stepbench.run(
        int, 1, 8, trace_steps=(2, 3), trace_cap=2**20, gpu_wait=False, no_gpu_trace=True, ops=False
    )
    assert by_flags["settings"]["no_gpu_wait"] is True
    assert checked(by_keywords)["settings"] == by_flags["settings"]


def test_a_wrong_keyword_or_value_is_named():
    with pytest.raises(TypeError, match="did you mean 'processes'"):
        stepbench.run(int, proceses=2)
    with pytest.raises(stepbench.InputError, match="max_time: expected one value"):
        stepbench.run(int, max_time=(1, 2))
    with pytest.raises(stepbench.InputError, match="cupti: 'missing.so' is not a file"):
        stepbench.run(int, cupti="missing.so")


def run_script(tmp_path, body, *flags):
    header = (
        "import os, stepbench\n"
        "def step(): open(f'{os.getpid()}.pid', 'w').close()\n"
        f"options = dict(processes=3, spread=0.001, **{FEW})\n"
    )
    (tmp_path / "script.py").write_text(header + body)
    return subprocess.run([sys.executable, *flags, "script.py"], capture_output=True, text=True)


@pytest.mark.parametrize("guard", ["", "if __name__ == '__main__': "])
def test_a_script_repeats_its_step_in_fresh_processes(tmp_path, guard):
    done = run_script(tmp_path, f"{guard}print(stepbench.run(step, **options).to_json())")
    assert done.returncode == 0, done.stderr
    result = check_result(json.loads(done.stdout))
    assert [process["n"] for process in result["processes"]] == [10, 10, 10]
    assert result["stats"]["ci_scope"] == "processes"
    assert len(list(tmp_path.glob("*.pid"))) == 3


def test_a_fresh_process_does_not_repeat_a_scripts_other_measurements(tmp_path):
    earlier = f"stepbench.run(int, **{FEW})\n"
    done = run_script(tmp_path, earlier + "stepbench.run(step, **options)")
    assert 'put them under `if __name__ == "__main__":`' in done.stderr
    assert len(list(tmp_path.glob("*.pid"))) == 1


def test_a_step_that_no_other_process_can_load_is_refused_before_it_runs():
    calls = []
    with pytest.raises(stepbench.InputError, match="top level of a file"):
        stepbench.run(lambda: calls.append(1), processes=2)
    assert not calls


def test_fresh_processes_run_inside_the_scripts_with_blocks_and_with_its_flags(tmp_path):
    body = """
import tempfile
with tempfile.NamedTemporaryFile() as file:
    def read():
        assert False, "python -O leaves this out"
        open(file.name).close()
    print(len(stepbench.run(read, **options).to_dict()["processes"]))
"""
    done = run_script(tmp_path, body, "-O")
    assert done.stdout == "3\n", done.stderr


def test_other_threads_run_and_ctrl_c_works_while_a_fresh_process_is_awaited(tmp_path):
    body = """
import signal, threading, time

def interrupt_when_the_second_process_has_run():
    while len([name for name in os.listdir() if name.endswith(".pid")]) < 2:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_when_the_second_process_has_run, daemon=True).start()
    try:
        stepbench.run(step, **{**options, "processes": 1000})
    except KeyboardInterrupt as error:
        print(len(error.partial_result.samples_ns))
"""
    done = run_script(tmp_path, body)
    assert 10 <= int(done.stdout) < 1000, done.stderr
