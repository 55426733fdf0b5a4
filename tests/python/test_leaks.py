"""Every file that stepbench writes is safe to post in public."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from tests.testing.outputs import files_with, saved

TOKEN, PASSWORD, USER = "plainlookingword", "Xq7vT2mZp9LkR4wB", "zebediah"
LEAKY = f"""
import os, time
from pathlib import Path
import stepbench

@stepbench.setup
def step(
    hub=os.environ["HUB_ACCESS"],
    source="https://{USER}:{PASSWORD}@files.example.org/a?sig=31415926535",
    data=Path.home() / "datasets" / "digits",
    fails=False,
):
    def call():
        with stepbench.span("GET " + source), stepbench.span(f"read {{data}}/a.npy as {{hub}}"):
            sum(range(20_000))
        sum(range(50_000))
        if fails:
            raise OSError(f"{{hub}} may not open {{data}} on {{os.uname().nodename}}: {PASSWORD}")

    return call
"""
FEW = ["--warmup", 2, "--traced-iters", 30]


@pytest.fixture
def secrets(tmp_path, monkeypatch):
    Path("leaky.py").write_text(LEAKY)
    monkeypatch.setenv("HUB_ACCESS", TOKEN)
    monkeypatch.setenv("HOME", f"/home/{USER}")
    host = [socket.gethostname()] if len(socket.gethostname()) > 8 else []
    return [
        TOKEN,
        PASSWORD,
        USER,
        "31415926535",
        "example.org",
        str(tmp_path),
        tmp_path.name,
        *host,
    ]


@pytest.mark.parametrize(
    "command",
    [
        ["run", "--iters", 20],
        ["run", "--iters", 20, "--set", "fails=true"],
        ["run", "--iters", 20, "--processes", 2, "--spread", "1ms", "--collect", "hotspots"],
        ["latency", "--iters", 20, "--sweep", f"hub={TOKEN},other"],
        ["compare", "--budget", "300ms", "--vary", f"hub={TOKEN},{PASSWORD}"],
    ],
)
def test_no_secret_or_path_is_in_any_file(python_bench, secrets, command):
    workload = f"{Path('leaky.py').absolute()}:step"
    done = python_bench(*command, "--workload", workload, *FEW, "--markdown", status=None)
    Path("runs/printed.md").write_text(done.stdout)
    (folder,) = [each for each in Path("runs").iterdir() if each.is_dir()]
    assert saved(folder)["name"] == "leaky.py:step"
    assert files_with(secrets, "runs") == []


def test_the_search_would_find_a_secret_in_a_packed_timeline(python_bench):
    Path("own.py").write_text("import stepbench\nstep = stepbench.span('a marker')(lambda: 0)\n")
    python_bench("--workload", "own.py:step", "--iters", 5, "--out", "run")
    assert {"report.html", "host.xplane.pb", "trace.json"} <= {
        file for _, file in files_with(["a marker"], "run")
    }


def test_runs_that_differ_in_a_hidden_value_or_in_their_machine_are_told_apart(
    python_bench, secrets
):
    run = ["--workload", "leaky.py:step", "--iters", 10, "--no-trace"]
    for folder, value in (("a", PASSWORD), ("b", PASSWORD), ("c", PASSWORD[::-1])):
        python_bench(*run, "--set", f"hub={value}", "--out", folder)
    shutil.copytree("a", "d")
    elsewhere = saved("a")
    assert elsewhere["machine"]["host"].startswith("hidden-")
    elsewhere["machine"]["host"] = "node-of-an-earlier-release"
    Path("d/result.json").write_text(json.dumps(elsewhere))

    def caveats(other):
        result = python_bench.result("compare", "a", other)
        assert "earlier-release" not in json.dumps(result)
        return {each["code"] for each in result["findings"]} & {
            "settings_differ",
            "machines_differ",
        }

    assert [caveats(other) for other in "bcd"] == [set(), {"settings_differ"}, {"machines_differ"}]


def test_a_recorded_command_keeps_no_secret(bench, secrets):
    words = [
        "-c",
        "sleep 0.05",
        f"--password={TOKEN}",
        "-p",
        PASSWORD,
        f"/home/{USER}/a",
        "--lr",
        "3",
    ]
    bench("record", "--out", "run", "--", "/bin/sh", *words)
    assert saved("run")["source"]["path"].endswith("/a --lr 3")
    assert files_with([*secrets, "/bin/"], "run") == []


def test_an_imported_trace_keeps_no_path_host_or_environment(bench, secrets):
    events = [
        {"ph": "X", "cat": cat, "name": name, "pid": 1, "tid": 1, "ts": start, "dur": length}
        for cat, name, start, length in [
            ("user_annotation", "ProfilerStep#1", 0, 100),
            ("python_function", "/home/someone/train.py(12): step", 5, 90),
            ("cpu_op", "aten::mm", 10, 50),
        ]
    ]
    trace = Path("gpubox17_4242.1700000000.pt.trace.json")
    trace.write_text(json.dumps({"traceEvents": events, "env": dict(os.environ)}))
    bench("analyze", trace.absolute(), "--out", "run")
    assert files_with([*secrets, "someone", "gpubox17"], "run") == []


def test_the_journal_of_a_killed_run_keeps_no_secret(python_bench, secrets):
    Path("leaky.py").write_text(LEAKY.replace("raise OSError(", "os.kill(os.getpid(), 9), ("))
    python_bench("--workload", "leaky.py:step", "--set", "fails=true", "--out", "run", status=-9)
    assert list(Path("run").glob("*.journal")) and files_with(secrets, "run") == []
