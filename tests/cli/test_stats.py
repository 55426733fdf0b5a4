"""bench stats, and the estimators against SciPy."""

import json
import subprocess

import numpy as np
import pytest
from scipy import stats


def summarise(bench, values, *flags):
    return bench.result("stats", "-", *flags, stdin="\n".join(map(str, values)))


@pytest.mark.parametrize("count", [30, 301, 4000])
def test_the_estimators_equal_scipys(bench, count):
    result = summarise(bench, np.random.default_rng(count).lognormal(7, 0.2, count), "--unit", "ns")
    ours, values = result["stats"], np.array(result["samples_ns"])
    assert ours["median_ns"] == pytest.approx(np.median(values))
    assert ours["mean_ns"] == pytest.approx(values.mean())
    assert ours["stddev_ns"] == pytest.approx(stats.tstd(values))
    assert ours["mad_ns"] == pytest.approx(stats.median_abs_deviation(values, scale="normal"))
    for percentile in ours["percentiles"]:
        p = percentile["percent"] / 100
        needed = percentile["samples_needed"]
        assert (
            stats.binom.pmf(needed, needed, p) <= 0.05 < stats.binom.pmf(needed - 1, needed - 1, p)
        )
        expected = pytest.approx(np.quantile(values, p)) if len(values) >= needed else None
        assert percentile["value_ns"] == expected
    # Never narrower than the exact interval for independent samples, nor much wider for them.
    exact = stats.quantile_test(values, q=1, p=0.5).confidence_interval()
    low, high = ours["median_ci_ns"]
    assert low <= exact.low and exact.high <= high
    assert high - low <= 2 * (exact.high - exact.low)


def test_the_warm_up_is_cut_and_the_unit_applied(bench):
    result = summarise(bench, [9.0] * 20 + [2.0, 2.02] * 50, "--unit", "ms")
    assert (result["warmup"]["steady"], result["warmup"]["steady_from"]) == (True, 20)
    assert (result["stats"]["n"], result["stats"]["median_ns"]) == (100, pytest.approx(2.01e6))


def test_a_transient_is_cut_if_it_exceeds_the_precision(bench):
    times = [2.08, 2.09] * 60 + [2.0, 2.01] * 40
    assert summarise(bench, times, "--unit", "ms")["stats"]["median_ns"] < 2.02e6
    assert summarise(bench, times, "--unit", "ms", "--precision", "10%")["stats"]["n"] == 200


def test_compare_says_which_side_has_no_unit_and_takes_one(bench, tmp_path):
    (tmp_path / "old").write_text("time_ms\n" + "10\n" * 20)
    (tmp_path / "new").write_text("20\n" * 20)
    for arguments in (["compare", "old", "new"], ["stats", "new"]):
        assert "new: the numbers have no unit; give it with --unit" in bench.error(*arguments)
    assert bench.result("compare", "old", "new", "--unit", "ms")["comparisons"][0]["ratio"] == 2


def test_real_cold_starts_are_cut_after_their_first_call(bench, data):
    recording = data / "timings/mlp_noisy.csv.gz"
    assert "--row" in bench.error("stats", recording)
    cuts = [
        bench.result("stats", recording, "--row", row, "--unit", "10ns")["warmup"]
        for row in range(1, 11)
    ]
    assert sum(1 <= (cut["steady_from"] or 0) < 300 for cut in cuts) >= 8


@pytest.mark.full
def test_hyperfines_json_is_read_in_seconds(bench, tmp_path):
    command = ["hyperfine", "-N", "--runs", "5", "--export-json", "h.json", "sleep 0.01", "true"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    theirs = json.loads((tmp_path / "h.json").read_text())["results"]
    for flags, expected in zip([[], ["--series", "true"]], theirs, strict=True):
        median_ns = bench.result("stats", "h.json", *flags)["stats"]["median_ns"]
        assert median_ns == pytest.approx(expected["median"] * 1e9)
