"""bench compare OLD NEW on folders of runs, and on sides that failed. The times are synthetic."""

import gzip
import json
import shutil

import pytest

from tests.testing.programs import ROOT

GATE = ["--fail-if-slower", "10%"]


@pytest.fixture
def save(bench, tmp_path):
    """Writes a result whose steps all take `ms`, into a run folder or a .json file."""
    template = bench.unchecked("--workload", "empty", "--warmup", 0, "--iters", 40, "--no-trace")

    def write(place, ms, **changes):
        path = tmp_path / place if place.endswith(".json") else tmp_path / place / "result.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        stats = template["stats"] | {"median_ns": ms * 1e6, "mean_ns": ms * 1e6}
        result = template | {"samples_ns": [ms * 1e6] * 40, "stats": stats}
        path.write_text(json.dumps(result | changes))

    return write


def ratios(result):
    names = [result["arms"][pair["first"]]["name"] for pair in result["comparisons"]]
    return {
        name.removesuffix(" (old)"): pair["ratio"]
        for name, pair in zip(names, result["comparisons"], strict=True)
    }


def test_two_folders_are_paired_by_name_and_what_one_lacks_is_listed(bench, save):
    for place, ms in {"small": 1, "cpu/large": 10, "kept.json": 2, "a|<b>": 3}.items():
        save(f"old/{place}", ms)
    for place, ms in {"small": 5, "cpu/large": 10, "kept": 2, "added": 4}.items():
        save(f"new/{place}", ms)
    result = bench.result("compare", "old", "new", *GATE, status=3)
    assert ratios(result) == {"small": 5, "cpu/large": 1, "kept": 1}
    assert [(left["name"], left["side"], left["median_ns"]) for left in result["unpaired"]] == [
        ("a|<b>", "old", 3e6),
        ("added", "new", 4e6),
    ]
    report = bench("compare", "old", "new", "--out", "new/compared").stdout
    assert "only in old" in report and "only in new" in report and "5.00× the time" in report
    table = bench("compare", "old", "new", "--markdown", "--no-save").stdout
    assert "| a\\|&lt;b&gt; | 3.00 ms | missing |" in table and "compared" not in table


def test_time_stamped_folders_are_named_by_workload_and_parameters(bench, save):
    for second, (rows, ms) in enumerate([(100, 1), (200, 2), (100, 1)]):
        save(f"old/empty-20250101-12000{second}", ms, parameters={"rows": rows, "seed": 1})
    for suffix, rows, ms in [("", 200, 2), ("-2", 100, 3)]:
        save(f"new/empty-20250202-090000{suffix}", ms, parameters={"rows": rows, "added": True})
    result = bench.result("compare", "old", "new", *GATE, status=3)
    assert ratios(result) == {"empty rows=100": 3, "empty rows=200": 1}
    assert len(result["arms"][0]["processes"]) == 2  # the repeats


def test_a_job_is_one_side_and_fails_with_any_of_its_ranks(bench, save, tmp_path):
    for place, ms in {"old/rank-0": 1, "old/rank-1": 2, "new/rank-0": 2, "new/rank-1": 1}.items():
        save(place, ms, settings={"world_size": 2})
    assert ratios(bench.result("compare", "old", "new", *GATE)) == {"empty": 1}
    save("new/rank-1", 1, complete=False, error="out of memory")
    assert "rank-1: out of memory" in bench("compare", "old", "new", *GATE, status=3).stderr
    shutil.rmtree(tmp_path / "new/rank-1")
    assert "only 1 of 2 ranks" in bench("compare", "old", "new", *GATE, status=3).stderr


def test_a_folder_of_traces_is_one_side_even_with_its_analysis_inside(bench, tmp_path):
    for side in ("old", "new"):
        shutil.copytree(ROOT / "tests/golden/inputs/synthetic_ranks", tmp_path / side)
    bench("analyze", "new", "--out", "new/analysis")
    result = bench.result("compare", "old", "new", *GATE)
    assert ratios(result) == {"old": 1} and len(result["arms"][1]["ranks"]) == 2
    trace = gzip.decompress((tmp_path / "new/rank0.json.gz").read_bytes())
    (tmp_path / "new/rank0.json.gz").write_bytes(gzip.compress(trace[: len(trace) * 9 // 10]))
    assert "cut short" in bench("compare", "old", "new", *GATE, status=3).stderr


@pytest.mark.parametrize("left", [None, "", '{"format": 1, "samples_ns": [1,'])
def test_a_run_that_was_killed_fails_the_gate(bench, save, tmp_path, left):
    for place in ("old/a", "old/b", "new/a"):
        save(place, 1)
    (tmp_path / "new/b").mkdir()
    (tmp_path / "new/logs").mkdir()
    if left is not None:
        (tmp_path / "new/b/result.json").write_text(left)
    message = bench("compare", "old", "new", *GATE, status=3).stderr
    assert "b (new) failed" in message and "logs" not in message


@pytest.mark.parametrize("throw_at", [0, 30])
def test_a_run_that_threw_fails_the_gate_and_is_exported_as_an_error(planted, tmp_path, throw_at):
    run = ["--workload", "planted", "--warmup", 5, "--iters", 50]
    planted(*run, "--out", "good")
    planted(*run, "--set", f"throw_at={throw_at}", "--out", "bad", status=1)
    for sides in (["good", "bad"], ["bad", "good"]):
        [pair] = planted.result("compare", *sides, *GATE, status=3)["comparisons"]
        assert (pair["verdict"], pair["ratio"]) == ("inconclusive", None)
    assert "planted failure" in planted("compare", "good", "bad", "--markdown").stdout
    assert "**Error:**" in planted(*run, "--set", "throw_at=30", "--markdown", status=1).stdout
    (tmp_path / "bad.json").write_text(text := planted("stats", "bad", "--benchmark-json").stdout)
    [exported] = json.loads(text)["benchmarks"]
    assert (exported["error_occurred"], exported["error_message"]) == (True, "planted failure")
    assert "planted failure" in planted("compare", "good", "bad.json", *GATE, status=3).stderr


def test_a_runs_export_holds_its_own_processes(planted, tmp_path):
    flags = ["--warmup", 5, "--iters", 30, "--processes", 3, "--spread", "1ms", "--out", "run"]
    direct = planted("--workload", "planted", *flags, "--benchmark-json").stdout
    again = json.loads(planted("stats", "run", "--benchmark-json").stdout)["benchmarks"]
    assert [(each["name"], each["iterations"]) for each in again] == [("planted", 30)] * 3
    assert again == json.loads(direct)["benchmarks"]


GOOD, FAILED = {"real_time": 100}, {"error_occurred": True, "error_message": "no memory"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            {"benchmarks": [{"name": "a", **GOOD}, {"name": "b", **GOOD}]},
            {"benchmarks": [{"name": "a", **GOOD}, {"name": "b", **GOOD}, {"name": "b", **FAILED}]},
        ),
        (
            {"benchmarks": [{"name": "a", **GOOD}]},
            {"benchmarks": [{"name": "a", **GOOD}, {"name": "b", **FAILED}]},
        ),
        (
            {"results": [{"command": "b", "times": [2, 2], "exit_codes": [0, 0]}]},
            {"results": [{"command": "b", "times": [0.01, 0.01], "exit_codes": [139, 139]}]},
        ),
    ],
)
def test_a_failed_case_in_another_tools_file_fails_the_gate(bench, tmp_path, old, new):
    for side, content in ("old", old), ("new", new):
        (tmp_path / side).mkdir()
        (tmp_path / side / "suite.json").write_text(json.dumps(content))
    for sides in (["old/suite.json", "new/suite.json"], ["old", "new"]):
        done = bench("compare", *sides, *GATE, status=3)
        assert "b (new) failed" in done.stderr and "faster" not in done.stdout
