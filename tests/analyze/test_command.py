"""bench analyze as a command: damaged files, bad input, and what it writes."""

import csv
import gzip
import json
import subprocess

import pytest

from tests.testing.programs import codes

WORKED_EXAMPLE_US = {
    "input": 3000,
    "transfer": 1000,
    "host_ops": 300,
    "launch": 200,
    "device_ops": 3000,
    "wait": 100,
    "unattributed": 2400,
}


def trace_of(*ranges):
    return json.dumps([{"ph": "X", "name": n, "ts": ts, "dur": dur} for n, ts, dur in ranges])


@pytest.mark.parametrize(
    ("name", "counter", "op"),
    [
        ("clean", None, "aten::relu"),
        ("bare_list", None, "aten::relu"),
        ("annotation_over_kernels", None, "aten::relu"),
        ("markup_in_name", None, "</script><b>=SUM(A1)</b>"),
        ("backslashes", "repaired_backslashes", r"C:\users\lib\cuda\__init__.py(7): relu"),
        ("bare_inf", "repaired_numbers", "aten::relu"),
        ("bare_quotes", "repaired_quotes", '{"mode": "fast"}(3): relu'),
        ("control_characters", "repaired_control_characters", "aten::\trelu\nin place"),
        ("cut_short", "cut_short", "aten::relu"),
        ("invalid_utf8", "repaired_utf8", "aten::\ufffd\ufffd\ufffdrelu"),
        ("one_broken_event", "skipped_events", "aten::relu"),
        ("trailing_comma", "repaired_commas", "aten::relu"),
        ("untimed_kernel", "untimed_events", "aten::relu"),
    ],
)
def test_a_damaged_file_gives_the_clean_ledger_and_says_what_was_wrong(
    bench, data, name, counter, op
):
    result = bench.result("analyze", data / "traces" / "damaged" / f"{name}.json")
    assert {row: ns / 1000 for row, ns in result["ledger_ns"].items() if ns} == WORKED_EXAMPLE_US
    assert result["overlap_ns"] == 2_000_000
    assert [key for key, count in result["quality"].items() if count] == [counter] * bool(counter)
    assert op in [entry["name"] for entry in result["ops"]]


def test_the_report_says_where_a_repair_was_made(bench, data):
    assert "line 11, byte" in bench("analyze", data / "traces/damaged/bare_quotes.json").stdout


def test_a_live_runs_trace_gives_back_its_ledgers(bench, tmp_path):
    bench("--workload", "mnist_mlp", "--warmup", 2, "--iters", 8, "--out", "run")
    live = json.loads((tmp_path / "run/result.json").read_text())
    again = bench.result("analyze", "run/trace.json")
    for key in "steps", "ledger_ns", "samples_ns", "ops":
        assert again[key] == live[key]


def test_a_suggested_step_name_works_as_printed(bench, tmp_path):
    (tmp_path / "t").write_text(trace_of(*[(f"it's {i}", 100 * i, 90) for i in range(3)]))
    result = bench.result("analyze", "t")
    assert codes(result) == ["no_step_marks"]
    flag = result["findings"][0]["remedy"].split("use ")[1].split(" (")[0]
    command = f'"{bench.path}" analyze t --no-save --json {flag}'
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["samples_ns"] == [90_000] * 3
    assert "these repeat: it's" in bench.error("analyze", "t", "--step", "other")


def test_names_stay_text_in_csv_and_on_the_terminal(bench, tmp_path):
    names = ["=SUM(A1)", 'a,"b"\nc', "\x1b[2Jwipe"]
    (tmp_path / "t").write_text(trace_of(*[(n, 10 * i, 9 - i) for i, n in enumerate(names)]))
    assert "\x1b" not in bench("analyze", "t", "--out", "run").stdout
    with open(tmp_path / "run/ops.csv", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=SUM(A1)", *names[1:]]
    with open(tmp_path / "run/steps.csv", newline="") as file:
        (step,) = csv.DictReader(file)
    assert (step["wall_ns"], step["host_ops_ns"], step["device_ops_ns"]) == ("27000", "24000", "")


def test_an_xplane_is_read_gzipped_from_a_pipe(bench, data):
    zipped = gzip.compress((data / "traces/cpu/tf_mlp_naive.xplane.pb").read_bytes(), 1)
    command = bench.command("analyze", "-", "--json", "--no-save")
    done = subprocess.run(command, input=zipped, capture_output=True, check=True)
    assert len(json.loads(done.stdout)["steps"]) == 8


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"\x89PNG\r\n", "not a trace"),
        (b'{"lr": 0.1}', "not a trace"),
        (b'{"traceEvents": []}', "no timed events"),
        (b'{"format": 1, "samples_ns": []}', "a result, not a trace"),
        (gzip.compress(b"[" + b" " * 3_000_000), "larger than the limit"),
    ],
    ids=["empty", "image", "other_json", "no_events", "result", "too_large"],
)
def test_what_is_no_trace_exits_2_and_leaves_no_folder(bench, tmp_path, content, message):
    (tmp_path / "input").write_bytes(content)
    error = bench.error("analyze", "input", "--max-size", "1MB")
    assert "input: " in error
    assert message in error
    assert not (tmp_path / "runs").exists()


def test_a_whole_trace_is_not_judged_against_a_step(bench, tmp_path):
    work = [("work", 1000 * step, 900) for step in range(12)]
    marks = [(f"ProfilerStep#{step}", 1000 * step, 1000) for step in range(12)]
    (tmp_path / "old").write_text(trace_of(*marks, *work))
    (tmp_path / "new").write_text(trace_of(*work))
    result = bench.result("compare", "old", "new", "--fail-if-slower", "3%")
    assert result["comparisons"][0]["verdict"] == "inconclusive"
    assert "no_step_marks" in codes(result)
    assert bench.result("compare", "old", "new", "--step", "work")["comparisons"][0]["ratio"] == 1


def test_compare_takes_two_traces_and_says_which_rows_and_ops_changed(bench, tmp_path):
    for name, slow in ("old", 100), ("new", 400):
        ranges = []
        for step in range(12):
            start = 1000 * step
            ranges += [(f"ProfilerStep#{step}", start, 200 + slow + step), ("add", start, 100)]
            ranges += [("load_batch", start + 100, slow)]
        (tmp_path / name).write_text(trace_of(*ranges))
    (comparison,) = bench.result("compare", "old", "new")["comparisons"]
    assert comparison["verdict"] == "slower"
    assert comparison["rows"][0] == {"name": "input", "before_ns": 100_000, "after_ns": 400_000}
    assert comparison["ops"][0]["name"] == "load_batch"
