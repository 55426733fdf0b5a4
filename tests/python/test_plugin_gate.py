"""pytest --bench-against."""

import json
import os
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest

from tests.python.projects import TESTS, model, project, pytest_command, run_pytest, with_path
from tests.testing.programs import check_result

GATE = "--bench-against", "main", "--bench-fail-if-slower", "50%"


def result_in(folder):
    return check_result(json.loads((folder / "result.json").read_text()))


@pytest.mark.parametrize("workers", [0, 2])
def test_an_uncommitted_slow_down_fails_its_own_test(tmp_path, workers):
    repository = project(tmp_path / "a project", {"src/model.py": model(), "test_a.py": TESTS})
    repository.write({"src/model.py": model(5)})
    before = repository.contents()
    files = [f"--bench-out={tmp_path}/out", f"--bench-markdown={tmp_path}/a.md"]
    files += [f"--junitxml={tmp_path}/a.xml", "-n", workers]
    files += ["-p", "no:benchmark"]  # which has git refresh the index
    env = with_path(repository.path / "src")
    output = run_pytest(repository.path, *GATE, *files, status=1, env=env)

    assert "1 failed, 3 passed" in output and "FAILED test_a.py::test_forward" in output
    assert repository.contents() == before
    result = result_in(tmp_path / "out")
    assert result["gate"] == {"limit": 0.5, "passed": False}
    commit = repository.git("rev-parse", "HEAD")
    assert [side["git"] for side in result["suite"]["sides"]] == [
        {"commit": commit, "dirty": dirty} for dirty in (False, True)
    ]
    summary = (tmp_path / "a.md").read_text()
    assert r"Slower by more than 50%: test\_a.py::test\_forward" in summary
    assert "| line src/model.py:7 |" in summary
    (failure,) = ElementTree.parse(tmp_path / "a.xml").iter("failure")
    assert "interval" in failure.text and "src/model.py:7" in failure.text


def test_new_and_removed_benchmarks_are_listed_and_the_rest_is_paired(tmp_path):
    old = """
        def test_gone(bench): bench(int)
        def test_several(bench):
            bench(int, name="dropped")
            bench(str, name="kept")
    """
    new = """
        def test_several(bench):
            bench(str, name="kept")
            bench(list, name="added")
    """
    repository = project(tmp_path / "p", {"test_a.py": old})
    repository.write({"test_a.py": new, "test_b.py": "def test_fresh(bench): bench(dict)"})
    named = "test_a.py", "test_b.py::test_fresh"
    run_pytest(repository.path, *named, *GATE, "--bench-budget=3s", f"--bench-out={tmp_path}/out")
    result = result_in(tmp_path / "out")
    assert {each["name"].partition("::test_")[2]: each["side"] for each in result["unpaired"]} == {
        "gone": "old",
        "several dropped": "old",
        "several added": "new",
        "fresh": "new",
    }
    (comparison,) = result["comparisons"]
    assert result["arms"][0]["name"].endswith("kept (old)") and comparison["processes"] >= 2


def test_a_benchmark_that_fails_on_either_side_fails_and_the_others_are_measured(tmp_path):
    def tests(raises, crashes, asserts):
        return f"""
            import os
            def test_raises(bench): bench(lambda: 1 / {int(not raises)})
            def test_crashes(bench): bench(lambda: {crashes} and os._exit(7))
            def test_asserts(bench):
                bench(int)
                assert not {asserts}, "a wrong answer"
            def test_sound(bench): bench(int)
        """

    files = {"test_a.py": tests(False, True, True), "test_gone.py": "import no_such_module"}
    repository = project(tmp_path / "p", files)
    repository.write({"test_a.py": tests(True, False, False)})
    (repository.path / "test_gone.py").unlink()
    flags = "--bench-against=main", "--bench-budget=1s", f"--bench-out={tmp_path}/out"
    assert "3 failed, 1 passed" in run_pytest(repository.path, *flags, status=1)
    result = result_in(tmp_path / "out")
    raises, crashes, asserts, sound = (each["obstacle"] for each in result["comparisons"])
    assert raises.startswith("the new side failed") and "ZeroDivisionError" in raises
    assert crashes.startswith("the old side failed") and "status 7" in crashes
    assert asserts.startswith("the old side failed") and "a wrong answer" in asserts
    assert "failed" not in sound
    assert "ModuleNotFoundError" in result["unpaired"][0]["failure"]


def test_where_one_sides_pytest_cannot_start_the_tests_fail_with_its_reason(tmp_path):
    repository = project(tmp_path / "p", {"test_a.py": "def test_a(bench): bench(int)"})
    repository.write({"conftest.py": "def pytest_addoption(parser): parser.addoption('--size')"})
    (tmp_path / "link").symlink_to(repository.path)
    flags = tmp_path / "link/test_a.py", *GATE, "--bench-budget=1s"
    output = run_pytest(repository.path, *flags, "--size=3", status=1)
    assert "1 failed" in output and "unrecognized arguments: --size=3" in output
    assert "Within 50%: 1 of 1" in run_pytest(repository.path, *flags[:-1])


def test_a_gate_that_compares_nothing_does_not_pass(tmp_path):
    repository = project(tmp_path / "p", {"test_a.py": "def test_plain(): pass"})
    assert "nothing was compared" in run_pytest(repository.path, *GATE, status=1)


@pytest.mark.parametrize("to_group", [False, True])
def test_ctrl_c_leaves_nothing_behind(tmp_path, to_group):
    tests = f"""
        import os, pathlib
        def test_a(bench):
            bench(lambda: pathlib.Path({str(tmp_path)!r}, f"pid-{{os.getpid()}}").touch())
    """
    repository = project(tmp_path / "p", {"test_a.py": tests})
    before = repository.contents()
    (tmp_path / "tmp").mkdir()
    process = subprocess.Popen(
        pytest_command("--bench-against=main", "--bench-fail-if-slower=0.001%"),
        cwd=repository.path,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    while not list(tmp_path.glob("pid-*")):
        assert process.poll() is None
        time.sleep(0.01)
    (os.killpg if to_group else os.kill)(process.pid, signal.SIGINT)
    assert process.wait(60) == pytest.ExitCode.INTERRUPTED
    assert repository.contents() == before
    assert not list((tmp_path / "tmp").iterdir())
    assert not any(os.path.exists(f"/proc/{file.name[4:]}") for file in tmp_path.glob("pid-*"))
