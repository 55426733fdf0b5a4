"""The `bench` fixture in a plain pytest run."""

import json
import textwrap

from tests.python.projects import TESTS, lines_of, model, run_pytest
from tests.testing.programs import check_result

QUICK = "warmup=2, iters=20, traced_iters=5"


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(text))


def test_it_prints_one_table_beside_pytest_benchmarks(tmp_path):
    tests = f"""
        import pytest

        @pytest.mark.parametrize("size", [10, 1000])
        def test_sum(bench, size):
            result = bench(sum, data=[range(size)], {QUICK})
            assert result.to_dict()["stats"]["n"] == 20

        def test_twice(bench):
            bench(int, {QUICK})
            bench(int, 2, 20, traced_iters=5)
            bench(str, name="text", {QUICK})

        def test_peer(benchmark):
            benchmark.pedantic(int, rounds=2)
    """
    write(tmp_path, test_a=tests)
    output = run_pytest(tmp_path, "-Werror", "--bench-out=out", "--bench-markdown=new/a.md")
    assert output.count("= stepbench =") == 1 and "benchmark: 1 tests" in output
    result = check_result(json.loads((tmp_path / "out/result.json").read_text()))
    names = ["sum[10]", "sum[1000]", "twice", "twice #2", "twice text"]
    assert [arm["name"] for arm in result["arms"]] == [f"test_a.py::test_{name}" for name in names]
    assert all(f"test_a.py::test_{name} " in output for name in names)
    assert r"| test\_a.py::test\_sum\[1000\] |" in (tmp_path / "new/a.md").read_text()
    assert not (tmp_path / "runs").exists()


def test_once_calls_each_step_once_and_still_checks_its_options(tmp_path):
    tests = """
        def test_once(bench):
            calls = []
            bench(calls.append, data=["batch"], warmup=5, iters=100, processes=3)
            assert calls == ["batch"]

        def test_under_a_coverage_tool(bench):
            import sys
            sys.settrace(lambda *_: None)
            bench(int)
            sys.settrace(None)

        def test_typo(bench):
            bench(int, itres=3)

        def test_broken(bench):
            bench(lambda: 1 / 0)
    """
    write(tmp_path, test_a=tests)
    output = run_pytest(tmp_path, "--bench-once", status=1)
    assert "2 failed, 2 passed" in output and "= stepbench =" not in output
    assert "did you mean 'iters'" in output and "ZeroDivisionError" in output


def test_under_xdist_no_test_runs_while_a_step_is_timed(tmp_path):
    tests = f"""
        import time
        import pytest

        def note(kind, times):
            with open("times", "a") as log:
                print(kind, times[0], times[-1], file=log)

        @pytest.mark.parametrize("number", range(8))
        def test_mixed(request, bench, number):
            times = []
            def step():
                times.append(time.monotonic())
                time.sleep(0.003)
            if number % 2:
                bench(step, {QUICK})
            else:
                for _ in range(30):
                    step()
            note(number % 2, times)
    """
    write(tmp_path, test_a=tests)
    output = run_pytest(tmp_path, "-n", 3)
    spans = [tuple(map(float, line.split())) for line in lines_of(tmp_path / "times")]
    assert len(spans) == 8
    for timed in (span for span in spans if span[0]):
        others = (span for span in spans if span is not timed)
        assert all(end < timed[1] or start > timed[2] for _, start, end in others)
    assert sum(line.startswith("test_a.py::test_mixed[") for line in output.splitlines()) == 4


def test_options_that_cannot_work_together_are_refused(tmp_path):
    write(tmp_path, test_a=TESTS, model=model())
    assert "needs --bench-against" in run_pytest(tmp_path, "--bench-fail-if-slower=5%", status=4)
    assert "not a git repository" in run_pytest(tmp_path, "--bench-against=main", status=4)
    flags = "--bench-against=main", "--bench-fail-if-slower=5"
    assert "fail_if_slower" in run_pytest(tmp_path, *flags, status=4)
