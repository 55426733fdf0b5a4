"""What an earlier release saved still opens, and nothing of it is lost."""

import json

import pytest

from tests.golden.differences import differences
from tests.testing.programs import BUILD, Program, validator

WITH_TRACE = ["analyze", "collected", "latency", "run"]
SAVED = [*WITH_TRACE, "compare"]
CONFIGS = ["input_pipeline.json", "reproducible.json"]


@pytest.fixture
def released(data):
    return data / "released" / "4f16da7"


def read(file):
    return json.loads(file.read_text(encoding="utf-8"))


def test_these_tests_cover_every_saved_file(released):
    def folders_with(name):
        return sorted(file.parent.name for file in released.glob(f"*/{name}"))

    assert folders_with("result.json") == sorted(SAVED)
    assert folders_with("trace.json") == WITH_TRACE
    assert sorted(file.name for file in released.glob("*.json")) == CONFIGS


@pytest.mark.parametrize("run", SAVED)
def test_every_value_of_a_result_survives_loading_and_writing(released, run, tmp_path):
    saved = read(released / run / "result.json")
    written = json.loads(Program(BUILD / "rewrite_result", tmp_path)(released / run).stdout)
    assert list(differences(saved, written)) == []
    validator("result").validate(saved)
    validator("result").validate(written)


@pytest.mark.parametrize("run", SAVED)
def test_bench_report_shows_a_result_with_its_findings(released, run, bench, tmp_path):
    bench("report", released / run, "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    saved = read(released / run / "result.json")
    assert saved["name"] in page
    assert all(f'"{finding["code"]}"' in page for finding in saved["findings"])


@pytest.mark.parametrize("run", SAVED)
def test_bench_compare_finds_no_change_between_a_result_and_itself(released, run, bench):
    compared = bench.result("compare", released / run, released / run)
    saved = read(released / run / "result.json")
    medians = [arm["stats"]["median_ns"] for arm in saved["arms"] or [saved]]
    assert sorted({arm["stats"]["median_ns"] for arm in compared["arms"]}) == sorted(medians)
    assert [each["ratio"] for each in compared["comparisons"]] == [1] * len(medians)


@pytest.mark.parametrize("run", WITH_TRACE)
def test_bench_analyze_gives_the_saved_ledger_from_the_saved_trace(released, run, bench):
    analyzed = bench.result("analyze", released / run)
    saved = read(released / run / "result.json")
    assert analyzed["ledger_ns"] == saved["ledger_ns"]
    for key in "wall_ns", "ledger_ns":
        assert [step[key] for step in analyzed["steps"]] == [step[key] for step in saved["steps"]]
    assert {op["name"] for op in analyzed["ops"]} == {op["name"] for op in saved["ops"]}


@pytest.mark.parametrize("config", CONFIGS)
def test_a_config_matches_the_schema(released, config):
    validator("config").validate(read(released / config))


def test_the_comparison_config_runs(released, bench):
    result = bench.result("compare", "--config", released / "input_pipeline.json", "--budget", "1s")
    assert result["complete"]
    assert [arm["parameters"]["pipeline"] for arm in result["arms"]] == ["naive", "cache+prefetch"]


def test_the_reproducible_config_runs(released, bench):
    shorter = ["--spread", "1s", "--warmup", 1, "--iters", 3]
    result = bench.result("--config", released / "reproducible.json", *shorter)
    assert result["complete"]
    assert (result["name"], len(result["processes"])) == ("mnist_mlp", 10)
