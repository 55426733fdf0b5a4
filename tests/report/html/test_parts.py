"""The pages of comparisons, latency tests and jobs of many ranks, in Chromium."""

import json

import numpy as np
import pytest

from tests.testing.browser import page_data

pytestmark = pytest.mark.full


def bar_widths(report, card):
    return [bar.bounding_box()["width"] for bar in report.page.locator(f"{card} .stack").all()]


def test_a_comparison_shows_its_ratio_and_the_ledgers_side_by_side(planted, report_of, tmp_path):
    report = report_of(planted, "compare", "--workload=planted", "--vary=op_us=150,600,900")
    result = report.result
    assert report.check_figures() >= {
        "comparisons.0.ratio",
        "comparisons.1.ratio_ci.1",
        "comparisons.0.rows.0.after_ns",
        "arms.2.stats.median_ns",
        "arms.0.ops.0.step_ns",
    }
    assert result["comparisons"][0]["verdict"] in report.text("#verdict")
    means = [sum(s["wall_ns"] for s in arm["steps"]) / len(arm["steps"]) for arm in result["arms"]]
    widths = bar_widths(report, "#arms")
    assert [w / max(widths) for w in widths] == pytest.approx(
        [mean / max(means) for mean in means], abs=0.01
    )
    report.page.click(f"#arms >> text={result['arms'][1]['name']}")
    assert report.values("#part-time .headline") == [result["arms"][1]["stats"]["median_ns"]]
    assert "arms.1.ops.0.step_ns" in report.check_figures()
    assert (tmp_path / "run0" / "report.html").stat().st_size < 500_000


def test_many_saved_benchmarks_are_a_table_and_a_failed_one_has_no_ratio(
    bench, report_of, tmp_path
):
    failed = {"name": "<b>c", "error_occurred": True, "error_message": "no <i>memory"}
    sides = {
        "old": [{"name": name, "real_time": 100} for name in ("a", "gone", "<b>c")],
        "new": [{"name": "a", "real_time": 500}, failed],
        "good": [{"name": "<b>c", "real_time": 100}],
        "bad": [failed],
    }
    for name, cases in sides.items():
        (tmp_path / name).write_text(json.dumps({"benchmarks": cases}))
    report = report_of(bench, "compare", "old", "new")
    assert len(report.rows("#verdict")) == 3
    for words in ("5.00× the time", "only in old", "<b>c", "no <i>memory"):
        assert words in report.text("#verdict")
    report.page.select_option("select", index=3)
    report = report_of(bench, "compare", "good", "bad")
    assert "No verdict: the new side failed: no <i>memory" in report.text("#verdict")


def test_a_job_has_a_row_for_each_rank(bench, report_of, data):
    report = report_of(bench, "analyze", *data.glob("traces/gpu/kineto_nccl128_rank*"))
    ranks = report.result["ranks"]
    assert report.check_figures() >= {"ranks.0.stats.median_ns", "ranks.1.stats.median_ns"}
    assert len(bar_widths(report, "#ranks")) == len(ranks) == 2
    assert len(report.rows("#stragglers")) == len(report.result["stragglers"])
    report.page.select_option("select", index=2)
    assert report.values("#part-time .headline") == [ranks[1]["stats"]["median_ns"]]
    report.page.select_option("select", index=0)
    assert report.canvas()["drawn"] > 0


def test_a_latency_test_has_its_percentile_curve(planted, report_of, tmp_path):
    load = ("--rate", 1500, "--duration", "600ms", "--warmup", 5)
    report = report_of(planted, "latency", "--workload", "planted", *load)
    assert report.check_figures() >= {
        "stats.percentiles.1.value_ns",
        "latency.queueing.percentiles.1.value_ns",
        "latency.queries_per_second",
        "latency.tail.slow_ns",
    }
    page, samples = tmp_path / "run0" / "report.html", report.result["samples_ns"]
    percents, times = zip(*json.loads(page_data(page))["curve"], strict=True)
    assert times == pytest.approx(np.percentile(samples, percents))
    assert (percents[-1] / 100) ** len(samples) <= 0.05  # the samples support it
    supported = [p for p in report.result["stats"]["percentiles"] if p["value_ns"]]
    assert report.page.locator("#latency .dot").count() == len(supported)
    assert "queueing" in report.text("#steps .legend")
    assert page.stat().st_size < 500_000


def test_a_sweep_has_its_frontier(planted, report_of):
    sweep = ("--sweep", "op_us=100,900,3000", "--iters", 30, "--warmup", 2)
    report = report_of(planted, "latency", "--workload", "planted", *sweep)
    points = report.result["latency"]["sweep"]
    assert "latency.sweep.2.throughput" in report.check_figures()
    dots = report.page.locator("#frontier .dot").all()
    assert [dot.get_attribute("class") == "dot" for dot in dots] == [
        p["on_frontier"] for p in points
    ]
    across = [dot.bounding_box()["x"] for dot in dots]
    assert list(np.argsort(across)) == list(np.argsort([p["throughput"] for p in points]))


def test_the_analyses_have_a_flame_graph_that_zooms_and_a_roofline(bench, report_of):
    flags = "--workload=mnist_mlp", "--warmup=3", "--iters=10", "--traced-iters=500"
    report = report_of(bench, *flags, "--collect=all")
    page = report.page
    collected = report.result["collected"]
    assert (
        page.locator("#hotspots .flame")
        .first.get_attribute("aria-label")
        .startswith(f"all ops: {sum(stack['samples'] for stack in collected['stacks']):,} samples")
    )
    box = page.locator("#hotspots .flame.op", has_text="dense1/matmul")
    whole = page.locator("#hotspots .flames").bounding_box()["width"]
    assert box.bounding_box()["width"] < 0.8 * whole
    box.press("Enter")
    assert box.bounding_box()["width"] == pytest.approx(whole, abs=1)
    assert page.locator("#hotspots .flame.op", has_text="adam").count() == 0
    assert "compute" in report.text("#hpc") and page.locator("#hpc .dot").count() >= 3
    assert "dense1/matmul" in report.text("#threading")


def test_a_recording_has_its_command_and_its_flame_graph(bench, open_folder, tmp_path):
    bench("record", "--out", "run", "--", "sh", "-c", "head -c 100000000 /dev/zero | cksum")
    report = open_folder(tmp_path / "run")
    assert "cksum" in report.text("#settings") and report.page.locator(".flame").count() > 1
