"""The predictions and the critical path on the page, in Chromium."""

import json

import pytest

from tests.testing import gpu_simulator as simulator
from tests.testing.browser import page_data

pytestmark = pytest.mark.full


def test_the_chart_has_a_bar_to_scale_for_each_prediction(bench, report_of, tmp_path):
    trace = simulator.write_trace(simulator.Job(python=4000, item="end"), tmp_path / "simulated")
    report = report_of(bench, "analyze", trace)
    result = report.result
    assert report.check_figures() >= {"baseline_ns", "what_if.0.step_ns", "what_if.0.speedup"}
    widths = [bar.bounding_box()["width"] for bar in report.page.locator("#what-if .length").all()]
    assert [width / widths[0] for width in widths[1:]] == pytest.approx(
        [1 / each["speedup"] for each in result["what_if"]], abs=0.01
    )
    assert "Predicted for no_sync" in report.text("#findings")


def test_the_timeline_follows_the_path_from_the_host_to_the_device(bench, report_of, tmp_path):
    trace = simulator.write_trace(simulator.Job(python=4000, item="end"), tmp_path / "simulated")
    report = report_of(bench, "analyze", trace)
    timeline = json.loads(page_data(tmp_path / "run0" / "report.html"))["timeline"]
    on_device = sum(
        end - start
        for track, start, end in timeline["path"]
        if timeline["tracks"][track]["role"] == "device"
    )
    assert on_device / 4 == pytest.approx(report.result["critical_path"]["device_ns"], rel=0.01)
    assert int(report.page.get_attribute("#timeline canvas", "data-path")) >= 2
    assert "critical path" in report.text("#timeline .status")


def test_a_change_s_name_stays_text(bench, report_of, tmp_path):
    trace = simulator.write_trace(simulator.Job(), tmp_path / "simulated")
    name = "<img src=x onerror=alert(1)>"
    trace.write_text(trace.read_text().replace("aten::mm", name))
    report = report_of(bench, "whatif", trace, "--change", f"speed={name}:2")
    assert name in report.text("#what-if")
