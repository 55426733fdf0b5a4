"""bench record, on programs that were not written for it."""

import collections
import json
import signal
import subprocess
import sys

import pytest

from tests.gpu.conftest import stand_ins
from tests.testing.programs import BUILD, FRAMEWORKS_PYTHON, ROOT, analysis_of, check_result, codes

ITT_SCRIPT = """
import ittapi
from ittapi import collection_control as itt
def work(name, times):
    for _ in range(times):
        with ittapi.task(name):
            with ittapi.task("inner"):
                sum(range(20000))
work("first", 2)
itt.resume()
work("second", 3)
itt.pause()
work("paused", 4)
itt.resume()
work("second", 2)
with ittapi.event("an event"), ittapi.overlapped_task("overlapped"):
    pass
itt.detach()
itt.resume()
work("detached", 6)
"""


@pytest.fixture
def record(bench, tmp_path):
    def run(*arguments, status=0, env=None):
        done = bench("record", "--out", "run", "--overwrite", *arguments, status=status, env=env)
        result = check_result(json.loads((tmp_path / "run" / "result.json").read_text()))
        return {**result, "stdout": done.stdout}

    return run


def counts(result):
    return {op["name"]: op["count"] for op in result["ops"]}


def test_nvtx_ranges_become_an_ordinary_run_folder(record, nvtx_program, bench, tmp_path):
    result = record("--step", "iteration", "--", nvtx_program)
    assert result["stats"]["n"] == 10 and result["stdout"].startswith("done\n")
    for name in "compute", "registered", "across threads", "wide é€":
        assert counts(result)[name] == 10
    assert analysis_of(result, "compute", "hotspots")["functions"][0]["name"] == "crunch"
    files = {path.name for path in (tmp_path / "run").iterdir()}
    assert files >= {"result.json", "trace.json", "report.html", "plugins", "stacks.folded"}
    assert '"helper"' in (tmp_path / "run" / "trace.json").read_text()
    assert bench.result("analyze", "run")["steps"] == result["steps"]


def test_without_a_step_it_suggests_one_and_a_wrong_one_loses_nothing(record, nvtx_program):
    result = record("--step", "iteraton", "--", nvtx_program)
    assert len(result["steps"]) == 1 and counts(result)["compute"] == 10
    assert "--step was ignored" in " ".join(result["notes"])
    assert (
        "--step 'iteration'" in result["findings"][codes(result).index("no_step_marks")]["remedy"]
    )


def test_it_follows_forks_and_execs_and_passes_the_status_on(record, nvtx_program):
    result = record("--", "sh", "-c", f"'{nvtx_program}' fork 7; exit $?", status=7)
    assert (result["complete"], result["error"]) == (False, "sh exited with status 7")
    assert counts(result)["in a child"] == counts(result)["compute"] == 10
    assert analysis_of(result, "in a child", "hotspots")["functions"][0]["name"] == "crunch"


def test_what_was_recorded_survives_a_crash(record, nvtx_program):
    result = record("--step", "iteration", "--", nvtx_program, "crash", status=128 + signal.SIGKILL)
    assert result["stats"]["n"] == 7 and result["quality"]["unfinished_ranges"] == 2
    assert not result["complete"] and "signal 9" in result["error"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_goes_on_to_the_program(bench, nvtx_program, tmp_path, number):
    command = bench.command("record", "--out", "run", "--", nvtx_program, "wait")
    default_interrupt = ["env", "--default-signal=INT"]
    with subprocess.Popen(
        default_interrupt + command, cwd=tmp_path, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"done\n"
        process.send_signal(number)
        process.communicate()
    assert process.returncode == 128 + number
    assert counts(json.loads((tmp_path / "run" / "result.json").read_text()))["compute"] == 10


def test_a_full_log_ends_the_recording_and_says_so(record, nvtx_program):
    script = f"for i in 1 2 3 4 5 6; do '{nvtx_program}'; done"
    result = record("--trace-cap", "64KiB", "--step", "iteration", "--", "sh", "-c", script)
    assert result["quality"]["dropped_ranges"] > 0 and 30 < result["stats"]["n"] < 60
    assert counts(result)["compute"] == result["stats"]["n"]


def test_arguments_and_standard_input_reach_the_program_untouched(bench):
    words = ["--json", "[a,b]", "--", "", "$HOME"]
    script = 'printf "<%s>" "$@"; cat'
    done = bench("record", "--no-save", "--", "sh", "-c", script, "sh", *words, stdin="typed")
    assert done.stdout.startswith("".join(f"<{word}>" for word in words) + "typed")


def test_bad_usage_exits_2_and_leaves_no_folder(bench, tmp_path):
    assert "No such file" in bench.error("record", "--", "no-such-program")
    assert "give a command" in bench.error("record")
    assert "bench run" in bench.error("record", "--collect", "memory", "--", "true")
    assert not list(tmp_path.iterdir())


def test_a_program_that_never_resumes_gives_an_empty_result(record):
    assert "paused throughout" in record("--start-paused", "--", "true")["notes"][0]


@pytest.mark.full
def test_pypis_ittapi_pauses_resumes_and_detaches(record):
    later = {"second": 5, "an event": 1, "overlapped": 1}
    result = record("--", sys.executable, "-c", ITT_SCRIPT)
    assert counts(result) == {**later, "first": 2, "inner": 7}
    result = record("--start-paused", "--step", "second", "--", sys.executable, "-c", ITT_SCRIPT)
    assert counts(result) == {"second": 5, "inner": 5} and result["stats"]["n"] == 5


@pytest.mark.full
@pytest.mark.parametrize("script", ["torch_cnn.py", "tensorflow_convolution.py"])
def test_onednns_primitives_have_the_counts_that_it_prints(record, script):
    env = {"ONEDNN_VERBOSE": "1", "TF_ENABLE_ONEDNN_OPTS": "1", "ONEDNN_ITT_TASK_LEVEL": "2"}
    path = ROOT / "examples" / "record" / script
    steps = ("--step", "step") if script == "torch_cnn.py" else ()
    result = record(*steps, "--", FRAMEWORKS_PYTHON, path, env=env)
    lines = [line.split(",") for line in result["stdout"].splitlines() if ",exec,cpu," in line]
    printed = collections.Counter(fields[fields.index("cpu") + 1] for fields in lines)
    assert {"convolution", "eltwise", "reorder"} <= set(printed)
    assert {kind: counts(result).get(kind) for kind in printed} == printed


@pytest.mark.full
def test_time_in_reorders_is_a_finding(record):
    script = ROOT / "examples" / "record" / "torch_cnn.py"
    result = record("--step", "step", "--", FRAMEWORKS_PYTHON, script)
    assert result["stats"]["n"] == 20 and "reorders" in codes(result)


def test_cudas_driver_loads_it_and_the_kernels_are_in_the_ledger(record):
    result = record("--", BUILD / "cuda_user_program", env=stand_ins())
    assert result["device"]["kernels"] == 3 and result["ledger_ns"]["device_ops"] >= 6_000_000
    result = record("--", BUILD / "cuda_user_program", env=stand_ins("taken"))
    assert result["device"] is None and "was not measured" in " ".join(result["notes"])


def test_a_range_that_another_thread_ends_is_no_threads_work(record, nvtx_program):
    result = record("--step", "iteration", "--", nvtx_program)
    (across,) = [op for op in result["ops"] if op["name"] == "across threads"]
    assert (across["category"], across["count"]) == ("group", 10)


@pytest.mark.full
def test_itt_marks_without_an_end_spoil_no_other_task(record, tmp_path):
    itt, source = ROOT / ".deps" / "ittapi", ROOT / "tests" / "programs" / "itt_marks.c"
    libraries = [itt / "lib" / "libittnotify.a", "-ldl", "-pthread"]
    program = tmp_path / "itt_marks"
    subprocess.run(["cc", "-I", itt / "include", source, *libraries, "-o", program], check=True)
    result = record("--", program)
    assert counts(result) == {"loop": 600, "tick": 600, "work": 600}
    assert next(op["total_ns"] for op in result["ops"] if op["name"] == "tick") == 0
    assert result["quality"]["unfinished_ranges"] == 600
