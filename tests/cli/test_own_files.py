"""Only files that stepbench wrote are ever replaced, and never an input."""

import shutil

import pytest

from tests.testing.outputs import saved

RUN = ["--workload", "planted", "--warmup", 2, "--iters", 20]
NAMES = ["result.json", "trace.json", "report.html", "steps.csv", "ops.csv", "stacks.folded"]


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", NAMES)
def test_a_users_file_of_the_same_name_is_kept(planted, tmp_path, name):
    planted(*RUN, "--out", "source")
    mine = tmp_path / "mine"
    mine.mkdir()
    (mine / name).write_text('{"mine": true}')
    planted("analyze", "source", "--out", "mine")
    planted(*RUN, "--out", "mine", "--overwrite")
    assert (mine / name).read_text() == '{"mine": true}'
    ours = [file.parent for file in mine.rglob("*.html") if file != mine / name]
    assert "run" in [saved(folder)["kind"] for folder in ours]


@pytest.mark.parametrize(
    "command", [["analyze", "run"], ["stats", "run"], ["compare", "run", "run"]]
)
def test_overwrite_keeps_an_input(planted, tmp_path, command):
    planted(*RUN, "--out", "run")
    before = snapshot(tmp_path / "run")
    folder = planted(*command, "--out", "run", "--overwrite").stderr.split()[-1]
    assert before.items() <= snapshot(tmp_path / "run").items()
    assert saved(tmp_path / folder)["kind"] == command[0]


@pytest.mark.parametrize("fault", ["throw", "segfault"])
def test_a_failed_run_keeps_the_earlier_one(planted, tmp_path, fault):
    planted(*RUN, "--out", "run")
    before = snapshot(tmp_path / "run")
    fails = ["--set", "throw_at=9", "--set", f"fault={fault}"]
    planted(*RUN, *fails, "--out", "run", "--overwrite", status=None)
    assert before.items() <= snapshot(tmp_path / "run").items()
    (failed,) = (tmp_path / "run").glob("planted-*")
    assert saved(failed)["stats"]["n"] == 7


def test_report_keeps_a_users_page(planted, tmp_path):
    planted(*RUN, "--out", "run")
    (tmp_path / "run" / "report.html").write_text("mine")
    assert planted("report", "run").stdout == "run/stepbench-report.html\n"
    assert "not a report" in planted.error("report", "run", "--out", "run/report.html")
    assert (tmp_path / "run" / "report.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["analyze", "collected"])
def test_overwrite_knows_the_files_of_an_earlier_release(planted, tmp_path, data, name):
    shutil.copytree(data / "released" / "4f16da7" / name, tmp_path / "run")
    planted(*RUN, "--no-trace", "--out", "run", "--overwrite")
    assert [file.name for file in (tmp_path / "run").iterdir() if file.name in NAMES[1:]] == [
        "report.html"
    ]
