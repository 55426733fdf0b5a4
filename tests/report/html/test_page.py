"""The page of a run, in Chromium."""

import html

import numpy as np
import pytest

from tests.testing.made_traces import layered_steps, twelve_steps
from tests.testing.programs import drifts

pytestmark = pytest.mark.full

MNIST = ("--workload", "mnist_mlp", "--warmup", 5, "--iters", 100, "--pipeline", "naive")


def test_the_figures_equal_the_results(bench, report_of):
    report = report_of(bench, *MNIST)
    result = report.result
    figures = report.check_figures()
    assert ("stats.median_ci_ns.0" in figures) != drifts(result)
    assert figures >= {
        "stats.median_ns",
        "stats.percentiles.1.value_ns",
        "findings.0.stake_ns",
        "metrics.loss",
        "ops.0.step_ns",
        "input.stages.0.step_ns",
        "predicted_step_ns.cache",
        "quality.dropped_spans",
    }
    total = result["stats"]["mean_ns"]
    shown = {row: values for row, values in report.rows("#ledger").items() if values[0]}
    assert shown == {
        row: pytest.approx([ns, ns / total]) for row, ns in result["breakdown_ns"].items() if ns
    }
    assert report.values("#time .headline") == [result["stats"]["median_ns"]]
    assert result["machine"]["cpu"] in report.text("#machine")
    assert "naive" in report.text("#settings")


def test_it_opens_on_the_answer_in_the_terminals_words(bench, open_folder, tmp_path):
    printed = bench(*MNIST, "--out", "run").stdout
    report = open_folder(tmp_path / "run")
    assert f"median {report.text('.headline data')}" in printed
    if drifts(report.result):
        assert "no interval, since the step time drifts" in printed
    else:
        assert f"95% interval {report.text('.interval b')}" in printed
    for finding in report.result["findings"]:
        assert finding["message"] in report.text("#findings")
        assert finding["remedy"] in report.text("#findings")
    for part in ("#time", "#ledger", ".finding"):
        box = report.page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 900


def test_the_graph_stacks_the_rows_and_marks_the_warm_up(planted, report_of):
    report = report_of(planted, "--workload", "planted", "--warmup", 30, "--iters", 60)
    boxes = {
        part: report.page.locator(f"#steps svg {part}").bounding_box()
        for part in ("[data-row=input]", "[data-row=host_ops]", ".band.warmup")
    }
    base, band = boxes["[data-row=input]"], boxes[".band.warmup"]
    assert boxes["[data-row=host_ops]"]["y"] <= base["y"]
    assert base["x"] == pytest.approx(band["x"] + band["width"], abs=2)
    assert base["width"] == pytest.approx(2 * band["width"], abs=4)
    steady_from = report.result["warmup"]["steady_from"]
    cuts = report.page.locator(".steady-cut line")
    assert cuts.count() == (steady_from is not None)
    for cut in cuts.all():
        at = band["x"] + band["width"] * steady_from / 30
        assert cut.bounding_box()["x"] == pytest.approx(at, abs=2)


def test_the_op_table_sorts_and_filters(bench, report_of):
    report = report_of(bench, *MNIST)
    ops = report.result["ops"]
    report.page.click("#ops footer button")
    assert list(report.rows("#ops")) == [op["name"] for op in ops]
    report.page.click("#ops th >> text=Name")
    assert list(report.rows("#ops")) == sorted(op["name"] for op in ops)
    report.page.focus("#ops th >> text=Total")
    for descending in (True, False):
        report.press("Enter")
        totals = [values[3] for values in report.rows("#ops").values()]
        assert totals == sorted((op["total_ns"] for op in ops), reverse=descending)
    report.page.fill("#ops input", "DENSE1")
    assert set(report.rows("#ops")) == {op["name"] for op in ops if "dense1" in op["name"]}


def test_names_stay_text(planted, report_of):
    name = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;\\ \u2028é"
    report = report_of(planted, "--workload", "planted", "--iters", 9, "--set", f"op_name={name}")
    assert name in report.rows("#ops")
    report.page.locator("#ops tbody button", has_text="onerror").click()
    report.settle()
    assert report.page.text_content(".panel h3") == name
    assert report.page.locator("img").count() == 0


def test_a_failed_run_says_so(planted, report_of):
    failing = ("--workload", "planted", "--warmup", 0, "--iters", 9, "--set")
    for call, time in ((0, "No step was completed"), (1, "an interval needs 6 samples")):
        report = report_of(planted, *failing, f"throw_at={call}", status=1)
        assert report.text("[role=alert]") == "Incomplete: planted failure"
        assert time in report.text("#time")


def test_a_run_without_a_trace_has_no_ledger_or_timeline(planted, report_of):
    report = report_of(planted, "--workload", "planted", "--warmup", 1, "--iters", 20, "--no-trace")
    assert "stats.median_ns" in report.check_figures()
    assert report.page.locator("#ledger, #timeline").count() == 0
    report.page.click("#steps .pickable")


@pytest.mark.parametrize(
    "trace",
    [
        "gpu/kineto_a100_multistream_sync.json.gz",
        "gpu/jax_mi300_conv.xplane.pb",
        "cpu/tf_mlp_cache_prefetch.xplane.pb",
        "damaged/markup_in_name.json",
        "damaged/invalid_utf8.json",
    ],
)
def test_an_imported_trace_has_a_whole_page(bench, report_of, data, trace):
    report = report_of(bench, "analyze", data / "traces" / trace)
    assert "stats.median_ns" in report.check_figures()
    assert report.canvas()["drawn"] > 0
    assert not {"NaN", "undefined", "null"} & set(report.text("main").split())
    for repair in report.result["source"]["repairs"]:
        assert repair["message"] in report.text("#quality")


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def oklab(colors, vision):
    srgb = np.array([list(bytes.fromhex(color[1:])) for color in colors]) / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
    axes = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    seen = np.clip(linear @ np.transpose(vision), 0, 1)
    return np.cbrt(seen @ np.transpose(cones)) @ np.transpose(axes)


def test_both_themes_share_colours_that_the_colour_blind_can_tell_apart(
    bench, open_folder, tmp_path
):
    bench("analyze", twelve_steps(tmp_path / "t.json"), "--out", "run")
    report = open_folder(tmp_path / "run", color_scheme="dark")
    read = "names => names.map(n => getComputedStyle(document.body).getPropertyValue('--' + n))"
    corner = """canvas => {
        const copy = new OffscreenCanvas(2, 2).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return copy.getImageData(1, 1, 1, 1).data[0];
    }"""
    rows = list(report.result["ledger_ns"])
    dark = report.page.evaluate(read, [*rows, "surface"])
    assert report.page.eval_on_selector("canvas", corner) < 50
    report.page.click("#theme")
    report.settle()
    light = report.page.evaluate(read, [*rows, "surface"])
    assert report.page.eval_on_selector("canvas", corner) > 200
    assert dark[:-1] == light[:-1]
    for name, vision in VISION.items():
        points = oklab([*dark, light[-1]], vision)
        distances = np.linalg.norm(points[:, None] - points, axis=-1) + np.eye(len(points))
        assert distances.min() > 0.07, name  # 0.02 can just be noticed


def test_it_fits_a_phone(bench, open_folder, tmp_path):
    bench(*MNIST, "--out", "run")
    report = open_folder(tmp_path / "run", viewport={"width": 390, "height": 800})
    assert report.page.evaluate("document.documentElement.scrollWidth") == 390


def test_it_works_in_a_notebooks_sandboxed_frame(planted, report_of, tmp_path):
    report = report_of(planted, "--workload", "planted", "--warmup", 1, "--iters", 9)
    source = html.escape((tmp_path / "run0" / "report.html").read_text())
    report.page.set_content(f'<iframe sandbox="allow-scripts" width=900 srcdoc="{source}">')
    frame = report.page.frame_locator("iframe")
    frame.locator("html[data-ready] nav >> text=Timeline").click()
    assert "in view" in frame.locator(".status").inner_text()


def test_without_scripts_it_shows_the_terminals_report(planted, browser, tmp_path):
    printed = planted("--workload", "planted", "--warmup", 1, "--iters", 9, "--out", "run").stdout
    page = browser.new_page(java_script_enabled=False)
    page.goto((tmp_path / "run" / "report.html").as_uri())
    assert printed.split() == page.inner_text("pre").split()[: len(printed.split())]
    page.close()


def test_the_layer_tree_folds_repeats_opens_and_keeps_names_as_text(bench, report_of, tmp_path):
    name = "<img src=x>"
    report = report_of(bench, "analyze", layered_steps(tmp_path / "net.json", name))
    rows = report.page.locator("#layers .layer-name")
    assert rows.all_inner_texts() == ["the model", "blocks", "*", name]
    assert "6.00 ms" in report.text("#layers tbody tr:last-child")
    report.page.click("#layers >> text=Fold repeats")
    assert rows.all_inner_texts() == ["the model", "blocks", "0", name, "1", name]
    report.page.click("#layers [data-layer='blocks.0']")
    assert rows.all_inner_texts() == ["the model", "blocks", "0", "1", name]
    assert f"blocks.*.{name}" in report.text("#costs")
