"""bench suite, and JUnit XML."""

import json
import random
import re
from xml.etree import ElementTree

import pytest

from tests.testing.programs import ROOT, validator

QUICK = "--warmup", 1, "--iters", 8


def suite(folder, *cases, **keys):
    (folder / "suite.json").write_text(json.dumps({"cases": cases, **keys}))
    return "suite", "suite.json"


def test_a_grid_gets_a_table_with_each_case_in_its_cell(bench, tmp_path):
    example = ROOT / "examples/gate/suite.json"
    validator("config").validate(json.loads(example.read_text()))
    text = bench("suite", example, *QUICK, "--out", "out", "--markdown").stdout
    arms = json.loads((tmp_path / "out/result.json").read_text())["arms"]
    assert [(arm["parameters"]["threads"], arm["parameters"]["batch"]) for arm in arms[1:]] == [
        (threads, batch) for batch in (32, 128) for threads in (1, 2)
    ]
    median = dict(re.findall(r"^\| (mlp batch=\S+ threads=\S+) \| (.+?) \|", text, re.M))
    assert "| mlp | threads=1 | threads=2 |" in text
    cells = median["mlp batch=128 threads=1"], median["mlp batch=128 threads=2"]
    assert "| batch=128 | {} | {} |".format(*cells) in text
    assert len(bench.result("compare", "out", "out")["comparisons"]) == 5


def test_names_stay_text_in_markdown_and_junit(bench, tmp_path):
    name = 'a|b <img src=x> "c" & ]]> `d` [e](f) @g \x1b\uffff\n# h'
    flags = suite(tmp_path, {"workload": "matmul", "name": name})
    flags += "--vary", "rows=100,1000", "--fail-if-slower", "50%"
    text = bench(*flags, "--markdown", "--junit", "new/a.xml", "--no-save", status=3).stdout
    assert not re.search(r"<img|@g|\x1b|^# h|[^\\]\[e|[^\\]`d|a\|b", text, re.M)
    root = ElementTree.parse(tmp_path / "new/a.xml").getroot()
    (case,) = root.iter("testcase")
    assert case.get("name").startswith('a|b <img src=x> "c" & ]]> `d` [e](f) @g ')
    assert root[0].get("failures") == "1" and "interval" in case.find("failure").text


def test_a_case_that_fails_fails_the_suite_and_the_others_still_run(bench, tmp_path):
    broken = {"name": "broken", "workload": "mnist_mlp", "set": {"data": "nowhere"}}
    flags = *suite(tmp_path, broken, "matmul"), *QUICK, "--junit", "a.xml"
    first, second = bench.result(*flags, status=1)["arms"]
    assert not first["complete"] and second["stats"]["n"] == 8
    cases = ElementTree.parse(tmp_path / "a.xml").iter("testcase")
    assert [len(case.findall("error")) for case in cases] == [1, 0]


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], 'expected "cases"'),
        ([{}], 'cases[0]: "workload" is missing'),
        ([3], "cases[0]: expected an object"),
        ([{"workload": "matmul", "gird": {}}], "did you mean 'grid'"),
        ([{"workload": "matmul", "grid": {"rows": 3}}], "grid.rows: expected a list"),
        ([{"workload": "matmul", "grid": {"row": [3]}}], "did you mean 'rows'"),
        ([{"workload": "matmul", "grid": dict.fromkeys("ab", [*range(40)])}], "at most 1000"),
        (["matmul", "matmul"], "two cases are called"),
    ],
)
def test_a_bad_suite_is_refused_before_anything_runs(bench, tmp_path, cases, message):
    assert message in bench.error(*suite(tmp_path, *cases))
    assert not (tmp_path / "runs").exists()


def test_a_suite_given_as_a_config_points_to_its_command(bench, tmp_path):
    suite(tmp_path, "matmul")
    assert "bench suite suite.json" in bench.error("--config", "suite.json")


def test_any_json_as_a_case_is_run_or_refused(bench, tmp_path):
    choose = random.Random(21).choice

    def value(depth):
        keys = "workload", "name", "grid", "set", "arguments", "rows", "batch", "config", ""
        leaves = None, True, 1, -2.5, "", "matmul", "a=b", [], {}
        if depth == 0 or choose((True, False, False)):
            return choose(leaves)
        return choose(([value(depth - 1)] * 2, {choose(keys): value(depth - 1) for _ in range(2)}))

    statuses = set()
    for _ in range(100):
        case = {"workload": "matmul", choose(("name", "grid", "set", "arguments")): value(3)}
        done = bench(*suite(tmp_path, case), *QUICK, "--no-save", "--no-trace", status=None)
        assert done.returncode in (0, 2), (case, done.stderr)
        statuses.add(done.returncode)
    assert statuses == {0, 2}
