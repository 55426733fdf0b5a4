"""The page as a file, and `bench report`."""

import json

import pytest

from tests.testing.browser import page_data
from tests.testing.made_traces import twelve_steps
from tests.testing.programs import Program

PLANTED = ("--workload", "planted", "--warmup", 3, "--iters", 20)


@pytest.mark.parametrize(
    "workload",
    [
        ("mnist_mlp",),
        ("mnist_mlp", "--mode", "predict", "--batch", 1, "--pipeline", "prefetch"),
        ("matmul", "--set", "rows=1"),
    ],
)
def test_a_default_runs_page_is_under_500_kb(bench, tmp_path, workload):
    bench("--workload", *workload, "--max-warmup", "500ms", "--max-time", "1s", "--out", "run")
    page = tmp_path / "run" / "report.html"
    assert page.stat().st_size < 500_000
    assert json.loads(page_data(page))["timeline"]["steps_kept"] > 0


def test_it_makes_the_same_page_again(bench, tmp_path):
    bench("analyze", twelve_steps(tmp_path / "trace.json"), "--out", "imported")
    bench("--workload", "mnist_mlp", "--pipeline", "prefetch", "--iters", 20, "--out", "live")
    for run in ("imported", "live"):
        page = tmp_path / run / "report.html"
        first = page.read_text()
        page.unlink()
        assert bench("report", run).stdout == f"{run}/report.html\n"
        assert page.read_text() == first


def test_it_takes_a_result_file_and_writes_where_it_is_told(planted, tmp_path):
    planted(*PLANTED, "--out", "run")
    planted("report", "run/result.json", "--out", "pages/one.html")
    planted("report", "run", "--out", "pages")
    assert page_data(tmp_path / "pages" / "one.html") == page_data(tmp_path / "pages/report.html")

    (tmp_path / "run" / "old.json").write_text(planted(*PLANTED, "--json", "--no-save").stdout)
    assert "no timeline" in planted("report", "run/old.json").stderr
    assert "timeline" not in json.loads(page_data(tmp_path / "run" / "old.html"))


def test_bad_input_is_named_and_the_old_page_stays(planted, tmp_path):
    planted(*PLANTED, "--out", "run")
    page = (tmp_path / "run" / "report.html").read_text()
    assert "one run" in planted.error("report")
    assert "nowhere" in planted.error("report", "nowhere")
    assert "--max-events" in planted.error("report", "run", "--max-events", 0)
    assert "result.json" in planted.error("report", "run", "--out", "run/result.json")
    trace = tmp_path / "run" / "trace.json"
    for damaged in (trace.read_text()[:3000], "no trace"):
        trace.write_text(damaged)
        assert "trace.json" in planted.error("report", "run")
    (tmp_path / "run" / "result.json").write_text("{")
    assert "result.json" in planted.error("report", "run")
    assert (tmp_path / "run" / "report.html").read_text() == page


def test_a_page_that_cannot_be_written_does_not_cost_the_result(planted, tmp_path):
    small_files = Program("prlimit", tmp_path)
    done = small_files("--fsize=60000", *planted.command(*PLANTED, "--out", "run"), status=1)
    assert "report.html" in done.stderr and not (tmp_path / "run" / "report.html").exists()
    assert json.loads((tmp_path / "run" / "result.json").read_text())["stats"]["n"] == 20
