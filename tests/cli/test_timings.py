"""Other tools' timings, and logs as people keep them. All files here are synthetic."""

import json
import random

import pytest

from tests.testing.timing_files import WRITERS, random_cases

TIMES_MS = [200 + (7 * i) % 5 for i in range(30)]


def all_samples(bench, path):
    """Of every benchmark in the file, which a comparison with itself lists."""
    arms = bench.unchecked("compare", path, path)["arms"]
    return sorted(ns for arm in arms for ns in arm["warmup"]["samples_ns"] + arm["samples_ns"])[::2]


@pytest.mark.parametrize("name", WRITERS)
def test_random_times_come_back_from_each_format(bench, tmp_path, name):
    for seed in range(8):
        draw = random.Random(seed)
        cases = random_cases(draw, draw.randrange(1, 4), draw.randrange(6, 12))
        (tmp_path / "file").write_text(WRITERS[name](cases), newline=draw.choice(["\n", "\r\n"]))
        wanted = sorted(1e9 * time for times in cases.values() for time in times)
        assert all_samples(bench, "file") == pytest.approx(wanted)


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_is_read_or_refused_with_its_name(bench, tmp_path, name):
    draw = random.Random(1)
    whole = WRITERS[name](random_cases(draw, 1, 6))
    for _ in range(40):
        start = draw.randrange(len(whole))
        insert = draw.choice(["", "null", "[]", "{}", "-", '"', "1e999", "NaN", ","])
        (tmp_path / "file").write_text(whole[:start] + insert + whole[start + draw.randrange(9) :])
        done = bench("compare", "file", "file", "--no-save", status=None)
        assert done.returncode == 0 or (done.returncode == 2 and "bench: " in done.stderr)


LOGS = {
    "bars": "step {i} | loss 0.98 | time {ms}ms",
    "commas": "iter {i}: loss 4.1, time {ms}ms, mfu 30.1%",
    "unit in the label": "iteration {i}/ 500 | elapsed time per iteration (ms): {ms} | lm loss: 5",
    "eta first": "Epoch: [0] [{i}/5005]  eta: 0:{left}:10  lr: 0.1  time: {s}s  data: 0.0002s",
    "running average": "Train: [{i}/1251]  Loss: 6.9 (6.91)  Time: {s}s (0.350s)  Data: 0.012",
    "keras": "469/469 [======] - 94s {ms}ms/step - loss: 0.25",
    "a clock beside it": '{{"iter": {i}, "total_time_s": {clock}, "iter_time_s": {s}}}',
    "two ranks": "rank 0 | step {i} | elapsed {clock}s\nrank 1 | step {i} | elapsed {early}s",
    "a clock and a part": "step {i} | elapsed {clock}s | data_time 5ms | avg_time 300ms",
    "two counters": '{{"_step": {calls}, "train/global_step": {i}, "_runtime_s": {clock}}}',
    "only a clock": "step {i} | elapsed {clock}s | eta {left}s",
}


@pytest.mark.parametrize("name", LOGS)
def test_a_log_gives_its_step_times(bench, name):
    lines, clock = [], 0
    for i, ms in enumerate(TIMES_MS):
        clock += ms / 1000
        others = {"left": 59 - i, "calls": 3 * i, "clock": clock, "early": clock - 0.01}
        lines.append(LOGS[name].format(i=i, ms=ms, s=ms / 1000, **others))
    result = bench.result("stats", stdin="\n".join(lines) + "\n")
    assert result["samples_ns"][-20:] == pytest.approx([1e6 * ms for ms in TIMES_MS[-20:]])


def test_a_clock_that_is_logged_every_ten_steps_gives_the_time_of_one(bench):
    text = "step,elapsed_s\n" + "".join(f"{10 * i},{2 * i + 5}\n" for i in range(20))
    assert bench.result("stats", stdin=text)["stats"]["median_ns"] == 2e8


def test_a_rising_column_is_a_question_and_an_eta_is_never_the_answer(bench):
    rising = "time_s\n" + "".join(f"{0.25 * i}\n" for i in range(1, 30))
    assert "--cumulative" in bench.error("stats", stdin=rising)
    assert bench.result("stats", "--cumulative", stdin=rising)["stats"]["median_ns"] == 2.5e8
    left = "".join(f"step {i} | eta {60 - i}s\n" for i in range(30))
    assert "'eta' is the time left" in bench.error("stats", stdin=left)


def test_a_row_with_more_cells_than_its_header_is_refused_with_its_line(bench):
    assert "line 3 has 3 cells" in bench.error("stats", stdin="step,time_ms\n1,2\n2,2,9\n3,2\n")


def test_failed_requests_are_counted_and_are_not_samples(bench):
    rows = [{"status": 200, "latency_ms": 50}] * 9 + [{"status": 503, "latency_ms": 1}] * 12
    result = bench.result("stats", stdin="\n".join(map(json.dumps, rows)))
    assert result["samples_ns"] == [5e7] * 9
    assert (result["quality"]["failed_runs"], result["complete"]) == (12, False)


def test_a_nan_in_a_config_is_an_error_that_names_its_key(bench, tmp_path):
    (tmp_path / "c.json").write_text('{"workload": "matmul", "iters": NaN}')
    assert '"iters" is NaN' in bench.error("--config", "c.json")


@pytest.mark.parametrize("time", ["1m 22s", "1m22s", "0h 1min 22.0s"])
def test_minutes_count(bench, time):
    text = "".join(f"Epoch: {i} | Epoch Time: {time}\n" for i in range(3))
    assert bench.result("stats", stdin=text)["samples_ns"] == [82e9] * 3


def test_a_table_of_summaries_is_no_series(bench):
    text = "name,min,max,mean\ntest_a,0.001,0.003,0.002\ntest_b,0.1,0.3,0.2\n"
    assert "each row sums up a benchmark" in bench.error("stats", stdin=text)


def test_a_result_column_fails_a_row_by_its_words_only(bench):
    result = bench.result("stats", stdin="time_ms,result\n5,ok\n900,timeout\n6,500\n")
    assert (result["samples_ns"], result["quality"]["failed_runs"]) == ([5e6, 6e6], 1)


def test_json_lines_may_follow_other_output(bench):
    text = "[INFO] loading\n# run 3\n" + '{"time_ms": 5}\n' * 3
    assert bench.result("stats", stdin=text)["samples_ns"] == [5e6] * 3


def test_a_row_of_units_does_not_hide_the_status_column(bench):
    result = bench.result("stats", stdin="status,latency\n-,ms\n200,5\n503,1\n200,6\n")
    assert result["samples_ns"] == [5e6, 6e6]
