"""Samples survive whatever a Python step does."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.testing.outputs import saved

FAULTY = """
import ctypes, itertools, os, signal, sys, time
import stepbench

def waits_for_ever():
    time.sleep(3600)

def ignores_exceptions():
    while True:
        try:
            time.sleep(3600)
        except BaseException:
            pass

def hangs_after_sigterm():
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(3600)

FAULTS = {
    "segfault": lambda: ctypes.string_at(0),
    "abort": os.abort,
    "hang": waits_for_ever,
    "stubborn": ignores_exceptions,
    "both": hangs_after_sigterm,
    "chdir": lambda: os.chdir("/"),
    "fork": lambda: os.wait() if os.fork() else sys.exit(0),
    "raise": lambda: 1 / 0,
}

@stepbench.setup
def step(fault="", at=50, only_in_worker=False):
    calls = itertools.count()
    armed = not only_in_worker or os.path.exists("first")
    if only_in_worker:
        open("first", "w").close()

    def call():
        if next(calls) == at and armed:
            FAULTS.get(fault, lambda: os.kill(os.getpid(), getattr(signal, fault)))()
        time.sleep(0.0002)

    return call
"""
RUN = ["--workload", "faulty.py:step", "--warmup", 5, "--iters", 100, "--out", "run"]
LOOP = """
with stepbench.Profiler(steps=(60, 89), out="run", {options}) as profiler:
    for _ in profiler.iterate(range(100)):
        call()
"""


@pytest.fixture(autouse=True)
def faulty(in_own_folder):
    Path("faulty.py").write_text(FAULTY)


def script(fault, body, *flags):
    source = f"import faulty, stepbench\ncall = faulty.step({fault!r})\n{body}"
    command = [sys.executable, *flags, "-c", source]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("fault", "samples", "cause"),
    [
        ("segfault", 45, "SIGSEGV"),
        ("abort", 45, "SIGABRT"),
        ("SIGHUP", 46, "SIGHUP"),
        ("SIGTERM", 46, "SIGTERM"),
        ("both", 45, "SIGTERM"),
    ],
)
def test_bench_saves_the_samples_with_the_cause(python_bench, fault, samples, cause):
    assert python_bench(*RUN, "--set", f"fault={fault}", status=None).returncode != 0
    result = saved("run")
    assert (result["stats"]["n"], result["complete"]) == (samples, False)
    assert cause in result["error"]


@pytest.mark.parametrize("fault", ["chdir", "fork"])
def test_a_step_may_change_directory_or_fork(python_bench, fault):
    python_bench(*RUN, "--set", f"fault={fault}")
    assert list(Path().rglob("result.json")) == [Path("run/result.json")]
    assert saved("run")["stats"]["n"] == 100


@pytest.mark.parametrize(
    ("fault", "place"),
    [("hang", "waits_for_ever (faulty.py:6)"), ("stubborn", "ignores_exceptions (faulty.py:")],
)
def test_a_timeout_names_the_line(python_bench, fault, place):
    python_bench(*RUN, "--set", f"fault={fault}", "--timeout", "300ms", status=1)
    result = saved("run")
    assert (result["stats"]["n"], result["stop_reason"]) == (45, "timeout")
    assert place in result["error"]


def test_a_timeout_is_an_exception_in_a_script():
    body = """
try:
    stepbench.run(call, warmup=5, iters=100, timeout=0.3)
except stepbench.Timeout as error:
    print(len(error.partial_result.samples_ns), error)
"""
    assert script("hang", body).stdout.startswith("45 a step took longer")
    assert not Path("runs").exists()


def test_a_timeout_reaches_a_worker_under_load_and_an_arm(python_bench):
    hangs = ["--workload", "faulty.py:step", "--set", "fault=hang", "--timeout", "300ms"]
    load = ["--scenario", "offline", "--concurrency", 2, "--warmup", 2, "--no-trace"]
    served = python_bench.result("latency", *hangs, *load, "--set", "at=1100", status=1)
    compared = python_bench.result("compare", *hangs, "--vary", "at=-1,200", status=1)
    for result in (served, compared):
        assert result["stop_reason"] == "timeout" and "waits_for_ever" in result["error"]


def test_a_further_process_that_crashes_keeps_its_samples(python_bench):
    fault = ["--set", "fault=SIGKILL", "--set", "only_in_worker=true"]
    python_bench(*RUN, *fault, "--processes", 2, "--spread", "1ms", status=1)
    result = saved("run")
    assert [process["n"] for process in result["processes"]] == [100, 45]
    assert "SIGKILL" in result["error"]


@pytest.mark.parametrize("flags", [[], ["-X", "faulthandler"]])
def test_run_saves_under_runs_if_the_process_crashes(flags):
    done = script("segfault", "stepbench.run(call, warmup=5, iters=100)", *flags)
    assert done.returncode == -signal.SIGSEGV
    assert ("Fatal Python error" in done.stderr) == bool(flags)
    (folder,) = Path("runs").iterdir()
    assert saved(folder)["stats"]["n"] == 45 and str(folder) in done.stderr


@pytest.mark.parametrize("fault", ["SIGSEGV", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_loop_ends_by_its_signal_and_keeps_its_samples(python_bench, fault):
    assert script(fault, LOOP.format(options="")).returncode == -getattr(signal, fault)
    if fault == "SIGKILL":
        python_bench("report", "run")
    result = saved("run")
    assert (result["stats"]["n"], result["complete"]) == (21, False) and fault in result["error"]


@pytest.mark.parametrize("first_end", ["SIGTERM", "SIGKILL", "SIGWINCH"])
def test_a_job_that_starts_again_saves_beside_its_earlier_run(monkeypatch, first_end):
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    script(first_end, LOOP.format(options=""))
    earlier = {file: file.read_bytes() for file in Path("run/rank-1").glob("*.j*")}
    assert script("SIGWINCH", LOOP.format(options="")).returncode == 0
    assert saved("run/run-2/rank-1")["complete"]
    assert earlier and all(file.read_bytes() == data for file, data in earlier.items())


def test_an_exception_that_ends_the_script_saves_the_samples():
    assert script("raise", "stepbench.run(call, warmup=5, iters=100)").returncode == 1
    (folder,) = Path("runs").iterdir()
    assert saved(folder)["stats"]["n"] == 45


@pytest.mark.parametrize(("fault", "reason"), [("raise", "error"), ("hang", "timeout")])
def test_a_loop_that_fails_keeps_the_earlier_run(fault, reason):
    script("SIGWINCH", LOOP.format(options=""))
    assert script(fault, LOOP.format(options="overwrite=True, timeout=0.3")).returncode == 1
    (failed,) = Path("run").glob("loop-*")
    assert saved(failed)["stop_reason"] == reason and saved("run")["complete"]


@pytest.mark.parametrize("fault", ["chdir", "fork"])
def test_a_loop_may_change_directory_or_fork(fault):
    assert script(fault, LOOP.format(options="")).returncode == 0
    assert list(Path().rglob("result.json")) == [Path("run/result.json")]
    assert saved("run")["stats"]["n"] >= 29


def test_a_profiler_that_is_never_closed_reports_at_exit():
    script("", 'profiler = stepbench.Profiler(out="run")\nfor _ in range(20): profiler.step()')
    assert saved("run")["stats"]["n"] > 0


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full", "2> >(sleep 20)", "2> >(true)"])
def test_a_loop_needs_no_standard_error(redirect):
    Path("loop.py").write_text(
        "import os, sys, stepbench\n"
        "if 'sleep' in sys.argv[1]: os.write(2, bytes(65536))\n"
        "for _ in stepbench.profile(range(60), steps=(20, 30), out='run'): pass\n"
    )
    command = f"{sys.executable} loop.py '{redirect}' >out.txt {redirect}"
    assert subprocess.run(["bash", "-c", command], timeout=15).returncode == 0
    assert saved("run")["complete"] and Path("out.txt").read_text() == ""


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full"])
def test_bench_needs_no_standard_error_although_the_step_prints(redirect):
    Path("loud.py").write_text("def step(): print('loss')\n")
    command = f"{sys.executable} -m stepbench --workload loud.py:step --iters 9 --json {redirect}"
    done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, check=True)
    assert json.loads(done.stdout)["stats"]["n"] == 9


def test_a_loop_goes_on_if_nothing_can_be_written_and_its_samples_stay(python_bench):
    body = """
import resource
with stepbench.Profiler(steps=(60, 89), out="run") as profiler:
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    for _ in profiler.iterate(range(100)):
        pass
print("finished")
"""
    done = script("", body, "-W", "error")
    assert done.stdout == "finished\n" and "bench report run" in done.stderr
    python_bench("report", "run")
    assert saved("run")["stats"]["n"] >= 29


@pytest.mark.parametrize("command", ["run", "latency", "compare"])
def test_ctrl_c_in_set_up_ends_bench_at_once(python_bench, command):
    Path("slow.py").write_text(
        "import stepbench, time\n@stepbench.setup\n"
        "def step(size=1):\n    open('loading', 'w').close()\n    time.sleep(600)\n"
    )
    flags = ["--vary", "size=1,2"] if command == "compare" else []
    with subprocess.Popen(
        python_bench.command(command, "--workload", "slow.py:step", *flags)
    ) as run:
        while not Path("loading").exists() and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait(20) in (1, -signal.SIGINT)
    assert not list(Path().rglob("*.journal"))


def test_ctrl_c_in_the_set_up_of_latency_is_an_exception():
    body = """
import os, time
@stepbench.setup
def slow():
    os.kill(os.getpid(), 2)
    time.sleep(600)
try:
    stepbench.latency(slow)
except KeyboardInterrupt:
    print("caught")
"""
    assert script("", body).stdout == "caught\n"
