"""bench run: its files, its terminal output, and how it stops."""

import json
import os
import pty
import signal
import subprocess
import time

import pytest

from tests.testing.programs import check_result, codes, drifts, share

QUICK = ["--workload", "matmul", "--warmup", 3, "--iters", 30]


def on_terminal(program, *arguments, **env):
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"} | env
    command = program.command(*arguments, "--no-save")
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        text = b""
        try:
            while piece := os.read(ours, 4096):
                text += piece
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return text.decode()


def test_the_main_command_reports_and_saves_a_run(bench, tmp_path):
    report = bench("--workload", "mnist_mlp", "--warmup", 5, "--iters", 100).stdout
    for word in [
        "median",
        "p90",
        "examples/s",
        "first call",
        "host_ops",
        "synthetic",
    ]:
        assert word in report
    [folder] = (tmp_path / "runs").iterdir()
    result = check_result(json.loads((folder / "result.json").read_text()))
    assert ("no interval, since" if drifts(result) else "95% interval") in report
    assert (len(result["warmup"]["samples_ns"]), len(result["steps"])) == (5, 100)
    assert [step["wall_ns"] for step in result["steps"]] == result["samples_ns"]
    assert result["stats"]["p99_ns"] is result["device"] is result["ledger_ns"]["python"] is None
    assert share(result, "host_ops") > 0.5
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    phases = [event["args"]["phase"] for event in events if event.get("cat") == "step"]
    assert phases == ["warmup"] * 5 + ["measured"] * 100


def test_no_save_writes_nothing_and_runs_never_share_a_folder(bench, tmp_path):
    bench(*QUICK, "--no-save")
    assert not list(tmp_path.iterdir())
    bench(*QUICK), bench(*QUICK)
    assert len(list((tmp_path / "runs").iterdir())) == 2


def test_an_earlier_run_is_kept_unless_overwrite_is_given(bench, tmp_path):
    bench(*QUICK, "--out", "kept")
    before = (tmp_path / "kept/result.json").read_bytes()
    assert "--overwrite" in bench.error(*QUICK, "--out", "kept")
    assert (tmp_path / "kept/result.json").read_bytes() == before
    bench(*QUICK, "--out", "kept", "--overwrite")
    assert (tmp_path / "kept/result.json").read_bytes() != before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--workload", "mnist_mpl"], "'mnist_mlp'"),
        (["--workload", "matmul", "--set", "row=5"], "'rows'"),
        (["--workload", "matmul", "--set", "rows"], "KEY=VALUE"),
        (["--workload", "matmul", "--iters", 0], "iters"),
        (["--workload", "matmul", "--warmup", -1], "warmup"),
        (["--workload", "matmul", "--iters", "many"], "--iters"),
        (["--workload", "matmul", "--itres", 5], "'--iters'"),
        (["--workload", "mnist_mlp", "--data", "nowhere"], "nowhere"),
        (["--workload", "matmul", "--iters", 10**8, "--out", "/proc/nowhere"], "/proc/nowhere"),
        (["comprae"], "'compare'"),
    ],
)
def test_bad_usage_exits_2_names_the_cause_and_leaves_nothing(bench, tmp_path, arguments, named):
    assert named in bench.error(*arguments)
    assert not list(tmp_path.iterdir())


def test_a_users_workload_gets_the_whole_command_line(planted):
    assert "op_us=150" in planted("list").stdout
    result = planted.result(
        "--workload", "planted", "--set", "op_us=50", "--warmup", 2, "--iters", 20
    )
    assert result["metrics"] == {"calls": 22}
    assert min(step["ledger_ns"]["input"] for step in result["steps"]) == pytest.approx(50e3, 0.1)


def test_a_throwing_step_exits_1_with_the_samples_so_far(planted):
    flags = ["--workload", "planted", "--set", "throw_at=12", "--warmup", 2, "--iters", 50]
    result = planted.result(*flags, status=1)
    assert (len(result["samples_ns"]), result["error"]) == (10, "planted failure")
    assert planted.result(*flags, "--set", "throw_at=0", status=1)["stats"]["median_ns"] is None


def test_ctrl_c_saves_the_samples_so_far(planted, tmp_path):
    flags = ["--workload", "planted", "--set", "op_us=2000", "--warmup", 0, "--iters", 10**6]
    with subprocess.Popen(planted.command(*flags, "--out", tmp_path / "run")) as process:
        while not (tmp_path / "run").exists():
            time.sleep(0.05)
        time.sleep(1)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 1
    result = check_result(json.loads((tmp_path / "run/result.json").read_text()))
    assert result["samples_ns"] and not result["complete"] and "incomplete" in codes(result)


def test_colour_and_progress_are_for_terminals_only(planted):
    flags = ["--workload", "planted", "--set", "op_us=10000", "--warmup", 0, "--iters"]
    shown = on_terminal(planted, *flags, 80)
    assert "\x1b[1m" in shown and "measuring" in shown
    assert "\x1b[1m" not in on_terminal(planted, *flags, 2, NO_COLOR="1")
    piped = planted(*flags, 80, "--no-save")
    assert "\x1b" not in piped.stdout + piped.stderr


@pytest.mark.parametrize("columns", [40, 60, 80])
def test_the_report_fits_a_narrow_terminal(planted, columns):
    flags = [
        "--workload",
        "planted",
        "--set",
        "op_name=" + "long" * 40,
        "--warmup",
        1,
        "--iters",
        40,
    ]
    report = planted(*flags, "--no-save", env={"COLUMNS": str(columns)}).stdout
    assert max(map(len, report.splitlines())) <= columns
    assert "host_ops" in report


def test_batching_and_a_cold_cache_are_recorded(bench):
    flags = ["--workload", "empty", "--warmup", 100, "--max-time", "50ms"]
    assert "batched" in bench(*flags, "--no-save").stdout
    cold = bench.result(*flags, "--cold-cache")
    assert cold["settings"]["cold_cache"] and cold["calls_per_sample"] == 1
    assert cold["stats"]["median_ns"] < 1e6  # evicting takes milliseconds


def test_fresh_processes_give_an_interval_across_them(bench):
    result = bench.result(*QUICK, "--processes", 3, "--spread", "100ms")
    assert [process["n"] for process in result["processes"]] == [30, 30, 30]
    assert (result["stats"]["ci_scope"], len(result["steps"])) == ("processes", 90)
