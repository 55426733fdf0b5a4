"""A C++ step that ends the process, hangs or forks."""

import fcntl
import json
import signal
import threading

import pytest

from tests.testing.outputs import saved

RUN = ["--workload", "planted", "--warmup", 5, "--iters", 100, "--set", "throw_at=50"]


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ("segfault", -signal.SIGSEGV, "SIGSEGV"),
        ("overflow", -signal.SIGSEGV, "SIGSEGV"),
        ("exit", 0, "exited"),
    ],
)
def test_the_samples_before_a_crash_are_saved_and_printed(planted, tmp_path, fault, status, cause):
    done = planted(*RUN, "--set", f"fault={fault}", "--out", "run", "--json", status=status)
    result = saved(tmp_path / "run")
    assert (result["stats"]["n"], result["complete"]) == (45, False) and cause in result["error"]
    assert json.loads(done.stdout) == result
    assert not list(tmp_path.rglob("*.journal"))


def test_a_crash_under_no_save_writes_nothing(planted, tmp_path):
    result = planted.result(*RUN, "--set", "fault=segfault", status=-signal.SIGSEGV)
    assert result["stats"]["n"] == 45 and not list(tmp_path.iterdir())


def test_report_recovers_a_killed_run_and_a_gate_fails_on_it(planted, tmp_path):
    planted(*RUN, "--set", "throw_at=-1", "--out", "old")
    planted(*RUN, "--set", "fault=kill", "--out", "new", status=-signal.SIGKILL)
    assert "SIGKILL" in planted("compare", "old", "new", "--fail-if-slower", "50%", status=3).stderr
    assert planted("report", "new").stdout == "new/report.html\n"
    result = saved(tmp_path / "new")
    assert (result["stats"]["n"], result["complete"]) == (45, False)
    assert not list(tmp_path.rglob("*.journal"))


def test_report_waits_for_a_killed_process_that_is_still_ending(planted, tmp_path):
    planted(*RUN, "--set", "fault=kill", "--out", "run", status=-signal.SIGKILL)
    with next(tmp_path.rglob("*.journal")).open("r+b") as journal:
        fcntl.lockf(journal, fcntl.LOCK_EX)
        threading.Timer(0.3, journal.close).start()
        planted("report", "run")
    first = saved(tmp_path / "run")["findings"][0]
    assert (first["code"], first["stake_ns"]) == ("incomplete", 0)


def test_a_timeout_ends_a_step_that_hangs_and_says_where(planted, tmp_path):
    done = planted(*RUN, "--set", "fault=hang", "--timeout", "300ms", "--out", "run", status=1)
    result = saved(tmp_path / "run")
    assert (result["stats"]["n"], result["stop_reason"]) == (45, "timeout")
    assert "pause" in result["error"] and "planted_bench" in result["error"]
    assert "timeout of 300 ms" in done.stderr


def test_a_timeout_is_for_one_step_and_not_for_the_run(planted):
    result = planted.result("--workload", "planted", "--iters", 4000, "--timeout", "500ms")
    assert result["complete"] and sum(result["samples_ns"]) > 0.5e9


def test_a_forked_child_that_returns_from_the_step_saves_nothing(planted, tmp_path):
    planted(*RUN, "--set", "fault=fork", "--out", "run")
    assert list(tmp_path.rglob("result.json")) == [tmp_path / "run" / "result.json"]
    assert saved(tmp_path / "run")["stats"]["n"] == 100


@pytest.mark.parametrize(("fault", "reason"), [("segfault", "error"), ("hang", "timeout")])
def test_a_comparison_keeps_the_turns_of_a_worker_that_dies(planted, fault, reason):
    arms = ["--workload", "planted", "--set", f"fault={fault}", "--vary", "throw_at=-1,300"]
    result = planted.result("compare", *arms, "--warmup", 5, "--timeout", "300ms", status=1)
    assert result["stop_reason"] == reason
    assert result["arms"][0]["stats"]["n"] == result["arms"][1]["stats"]["n"] > 20


def test_a_load_keeps_its_queries(planted, tmp_path):
    load = ["--workload", "planted", "--warmup", 5, "--iters", 100, "--rate", 1000]
    fault = ["--set", "fault=segfault", "--set", "throw_at=135"]
    planted("latency", *load, *fault, "--out", "run", status=-signal.SIGSEGV)
    result = saved(tmp_path / "run")
    assert (result["latency"]["scenario"], result["stats"]["n"]) == ("server", 30)
