"""Our profiles, read by the real XProf."""

import gzip
import json
import re
import subprocess
import sys
import time
import urllib.request

import pytest

from tests.testing.made_traces import twelve_steps

pytestmark = pytest.mark.full

MNIST = ("--workload", "mnist_mlp", "--warmup", 5, "--iters", 30)


def records(table):
    names = [column["id"] for column in table["cols"]]
    return [
        {name: cell["v"] for name, cell in zip(names, row["c"], strict=False)}
        for row in table.get("rows", [])
    ]


class Profile:
    def __init__(self, program, *arguments):
        program(*arguments, "--out", "run", "--overwrite")
        folder = program.folder / "run"
        self.result = json.loads((folder / "result.json").read_text())
        self.files = [str(path) for path in folder.glob("plugins/profile/*/*.xplane.pb")]

    def tool(self, name):
        from xprof.convert.raw_to_tool_data import xspace_to_tool_data

        return json.loads(xspace_to_tool_data(self.files, name, {})[0])

    def checked_steps(self):
        """The overview's steps, which must be ours."""
        steps = records(self.tool("overview_page")[1])
        ours = self.result["steps"]
        times_ns = [step["stepTimeMs"] * 1e6 for step in steps]
        assert times_ns == pytest.approx([step["wall_ns"] for step in ours], abs=0.01)
        return steps

    def verdict(self):
        return self.tool("overview_page")[1]["p"]["input_conclusion"]


@pytest.mark.parametrize("mode", ["train", "predict"])
def test_a_cpu_run_has_our_steps_input_and_ops(bench, mode):
    profile = Profile(bench, *MNIST, "--mode", mode)
    waits_ns = [step["infeedTimeMs"] * 1e6 for step in profile.checked_steps()]
    assert len(waits_ns) == 30
    ours = [step["ledger_ns"]["input"] for step in profile.result["steps"]]
    assert waits_ns == pytest.approx(ours, abs=1.01)

    theirs = {op["operation"]: op for op in records(profile.tool("framework_op_stats")[0])}
    op = next(op for op in profile.result["ops"] if op["name"] == "dense1/matmul")
    assert theirs[op["name"]]["occurrences"] == op["count"]
    assert theirs[op["name"]]["total_self_time"] * 1000 == pytest.approx(op["self_ns"])
    events = profile.tool("trace_viewer")["traceEvents"]
    assert sum(event.get("name") == op["name"] for event in events) == 35


def test_the_naive_pipeline_is_input_bound_and_a_matmul_is_not(bench, data):
    naive = Profile(
        bench, *MNIST, "--mode", "predict", "--pipeline=naive", "--data", data / "mnist"
    )
    assert "HIGHLY input-bound" in naive.verdict()
    # Into the same folder, where XProf has left its cache.
    assert "NOT input-bound" in Profile(bench, "--workload", "matmul", "--iters", 9).verdict()


@pytest.mark.parametrize("iters", [1, 5, 6])
def test_no_step_is_dropped_whatever_their_number_or_the_ops_names(planted, iters):
    steps = ("--workload", "planted", "--warmup", 0, "--iters", iters)
    for name in ("train_op", "IteratorGetNext", "bad \udcff byte"):
        profile = Profile(planted, *steps, "--set", f"op_name={name}")
        for theirs, ours in zip(profile.checked_steps(), profile.result["steps"], strict=True):
            busy_ns = theirs["hostComputeTimeMs"] * 1e6
            assert busy_ns == pytest.approx(ours["ledger_ns"]["host_ops"], abs=1.01)


def test_a_device_trace_has_our_steps_and_kernel_times(bench, tmp_path):
    profile = Profile(bench, "analyze", twelve_steps(tmp_path / "trace.json"))
    kernels_ms = {step["stepnum"]: step["deviceComputeTimeMs"] for step in profile.checked_steps()}
    assert kernels_ms == pytest.approx({str(step): 4 for step in range(100, 112)})


def test_every_real_trace_has_our_steps(bench, data):
    traces = [*data.glob("traces/[cg]pu/*.[gp][zb]"), *data.glob("traces/*/tf1*.json")]
    assert len(traces) > 10
    for trace in traces:
        assert Profile(bench, "analyze", trace).checked_steps(), trace


def test_tensorboard_lists_the_runs_of_its_logdir(planted, tmp_path):
    for _ in range(2):
        planted("--workload", "planted", "--warmup", 1, "--iters", 8)
    runs = sorted(folder.name for folder in (tmp_path / "runs").iterdir())
    command = [sys.executable, "-m", "tensorboard.main", "--logdir", "runs", "--load_fast=false"]
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", "0"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            address = next(filter(None, found))[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def get(path):
                with direct.open(f"{address}/data/{path}", timeout=60) as response:
                    body = response.read()
                return json.loads(gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body)

            deadline = time.monotonic() + 60
            while len(get("runs")) < 2 and time.monotonic() < deadline:
                time.sleep(0.2)
            assert set(get("plugin/profile/runs")) == {f"{run}/stepbench" for run in runs}
            query = f"run={runs[0]}/stepbench&host=host&tag=overview_page"
            assert len(get(f"plugin/profile/data?{query}")[1]["rows"]) == 8
        finally:
            server.kill()
