"""Each interaction of the timeline, in Chromium, on a trace whose times are known."""

import pytest

from tests.testing.made_traces import MS, STEP_STARTS_NS, event, many_events, twelve_steps, write

pytestmark = pytest.mark.full

STEP = STEP_STARTS_NS[7]  # the slow one, which the fixture opens


def click_bar(report, place, bars):
    report.page.locator("#steps").scroll_into_view_if_needed()
    box = report.page.locator("#steps .band.measured").bounding_box()
    report.page.mouse.click(box["x"] + box["width"] * (place + 0.5) / bars, box["y"] + 150)


@pytest.fixture
def report(bench, report_of, tmp_path):
    opened = report_of(bench, "analyze", twelve_steps(tmp_path / "trace.json"))
    click_bar(opened, 7, 12)
    return opened


def test_clicking_a_step_opens_it_with_its_ledger(report):
    assert report.text(".panel h3") == "step 107"
    assert report.span() == (STEP - MS, STEP + 21 * MS)
    shown = {row: values[1] for row, values in report.rows(".panel .scroll:first-child").items()}
    assert shown == {row: ns for row, ns in report.result["steps"][7]["ledger_ns"].items() if ns}


def test_tracks_are_grouped_below_the_ledger(report):
    assert report.page.locator(".labels .heading").all_inner_texts() == ["Host threads", "Device 0"]
    assert report.page.locator(".track").all_inner_texts()[:2] == ["Steps", "Ledger"]
    report.page.mouse.click(*report.point(STEP + 3.5 * MS, "Ledger"))
    assert report.text(".panel h3") == "unattributed"
    assert report.values(".panel") == [MS, STEP + 3 * MS]


def test_a_click_shows_an_event_and_follows_its_arrow(report):
    assert report.canvas()["arrows"] == 1
    report.page.mouse.click(*report.point(STEP + 7 * MS, "7"))
    assert report.text(".panel h3") == "gemm_kernel"
    assert report.values(".panel") == [4 * MS, STEP + 5 * MS]
    report.page.click(".panel >> text=cudaLaunchKernel")
    assert report.values(".panel") == [0.5 * MS, STEP + 4.5 * MS]
    report.page.mouse.click(*report.point(STEP + 15 * MS, "7"))
    assert report.text(".panel") == ""


def test_times_beyond_32_bits_stay_exact(bench, report_of, tmp_path):
    start_us, length_us = 7_200_000_001, 134_218
    events = [event("cpu_op", "first", 0, 1), event("cpu_op", "late", start_us, length_us)]
    report = report_of(bench, "analyze", write(tmp_path / "trace.json", events))
    report.page.fill("#timeline input", "late")
    report.press("Enter")
    assert report.values(".panel")[:2] == [1000 * length_us, 1000 * start_us]


def test_arrows_join_batches_to_steps(bench, report_of):
    # A batch that was made in the untraced part of a long warm-up would have no arrow.
    flags = ["--pipeline", "prefetch", "--warmup", 100, "--iters", 20]
    report = report_of(bench, "--workload", "mnist_mlp", *flags)
    report.page.click("#timeline >> text=All")
    assert report.page.locator(".track", has_text="prefetch").count() >= 1
    click_bar(report, 10, 20)
    assert report.canvas()["arrows"] >= 1


def test_w_a_s_d_zoom_and_pan(report):
    report.page.mouse.move(0, 0)
    start, end = report.span()
    report.press("w")
    near_start, near_end = report.span()
    assert start < near_start < near_end < end
    report.press("d")
    assert report.span()[0] > near_start
    report.press("a", "s")
    assert report.span() == pytest.approx((start, end))
    report.press("0", "s", "a")
    assert report.span() == (0, 130 * MS)


def test_the_wheel_zooms_about_the_pointer_and_pans(report):
    x, y = report.point(STEP + 5 * MS, "Ledger")
    report.page.mouse.move(x, y)
    report.page.mouse.wheel(0, -400)
    report.page.wait_for_function(f"document.querySelector('canvas').dataset.from > {STEP}")
    start, end = report.span()
    assert end - start < 10 * MS
    assert report.point(STEP + 5 * MS, "Ledger")[0] == pytest.approx(x, abs=3)
    report.page.mouse.wheel(200, 0)
    report.page.wait_for_function(f"document.querySelector('canvas').dataset.from > {start}")
    assert report.span()[1] - report.span()[0] == pytest.approx(end - start)


def test_dragging_sums_a_range_and_m_measures_it(report):
    report.page.mouse.move(*report.point(STEP + 7 * MS, "Ledger"))
    report.page.mouse.down()
    report.page.mouse.move(*report.point(STEP + 2 * MS, "Ledger"), steps=3)
    report.page.mouse.up()
    length, start = report.values(".panel dl")
    assert (length, start) == pytest.approx((5 * MS, STEP + 2 * MS), abs=0.03 * MS)
    on_device = start + length - STEP - 5 * MS
    ledger = {row: values[1] for row, values in report.rows(".panel .scroll:first-child").items()}
    assert ledger == {
        "input": STEP + 3 * MS - start,
        "unattributed": MS,
        "host_ops": MS / 2,
        "launch": MS / 2,
        "device_ops": on_device,
    }
    assert report.rows(".panel .scroll:last-child")["gemm_kernel"][:2] == [1, on_device]
    report.press("m")
    assert report.values(".status") == [length]
    report.press("m")
    assert report.values(".status") == []


def test_search_walks_through_the_matches(report):
    report.press("/")
    report.page.keyboard.type("GEMM")
    assert report.text(".matches") == "12 found"
    for key, step in (("Enter", 7), ("Enter", 8), ("Shift+Enter", 7)):
        report.press(key)
        assert report.text(".matches") == f"{step + 1} of 12"
        start = STEP_STARTS_NS[step] + 5 * MS
        assert report.values(".panel") == [4 * MS, start]
        assert report.span()[0] <= start < report.span()[1]
    report.page.keyboard.type("wasd")
    assert report.text(".matches") == "0 found"


def test_the_keyboard_alone_reaches_steps_events_and_ranges(bench, report_of, tmp_path):
    report = report_of(bench, "analyze", twelve_steps(tmp_path / "trace.json"))
    for _ in range(20):
        if report.page.locator(".pickable:focus").count() == 0:
            report.press("Tab")
    report.press("ArrowRight", "ArrowRight", "Enter")
    assert report.text(".panel h3") == "step 102"
    report.press("]")
    assert report.text(".panel h3") == "step 103"
    report.press("ArrowDown", "ArrowLeft")
    assert report.text(".panel h3") == "launch"
    report.press("Shift+ArrowRight", "m")
    assert report.values(".status") == [4.5 * MS]
    report.press("Escape")
    assert report.text(".panel") == ""


def test_it_draws_only_what_is_visible_and_says_what_it_thinned(bench, report_of, tmp_path):
    report = report_of(bench, "analyze", many_events(tmp_path / "trace.json", 100, 1000))
    assert report.page.locator("#left-out").count() == 0
    report.page.focus("canvas")
    report.press("0")
    assert report.canvas()["drawn"] < 6 * 1280
    assert "100,000 of 100,000 events in view" in report.text(".status")
    assert "thinned out until you zoom in" in report.text(".status")
    report.press(*"w" * 25)
    assert 0 < report.canvas()["drawn"] < 100
    assert "None of them is thinned out" in report.text(".status")


def test_a_page_that_leaves_steps_out_says_so(bench, open_folder, tmp_path):
    bench("analyze", twelve_steps(tmp_path / "trace.json"), "--out", "run")
    bench("report", "run", "--max-events", 30)
    report = open_folder(tmp_path / "run")
    assert "in 4 of 12 steps" in report.text("#left-out")
    click_bar(report, 7, 12)
    assert report.values(".panel dl") == [20 * MS, STEP]  # the slowest is kept
    shown = []
    for place in range(12):
        click_bar(report, place, 12)
        shown.append("left out of this page" in report.text(".panel"))
    assert shown.count(True) == 8


def test_an_op_or_a_gap_opens_from_its_table(report):
    report.page.click("#ops >> text=aten::mm")
    assert report.values(".panel") == [MS, STEP + 4 * MS]
    report.page.locator("#gaps button").first.click()
    assert report.values(".panel dl") == [11 * MS, STEP + 9 * MS]
