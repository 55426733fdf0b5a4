"""bench whatif on traces: simulated ones whose changed program is known, and real ones."""

import json

import pytest

from tests.testing import gpu_simulator as simulator
from tests.testing.gpu_simulator import Job
from tests.testing.programs import codes
from tests.testing.simulated_pairs import PAIRS

STEPPED = [
    "2021_v100_resnet50_train",
    "a100_cuda_graphs",
    "a100_nccl_train",
    "h100_bert_inference",
    "mi250_toy_train",
    "nccl128_rank0",
    "nccl128_rank1",
    "v100_train_epoch_ns",
]


@pytest.fixture
def trace_of(tmp_path):
    return lambda job: simulator.write_trace(job, tmp_path / "simulated")


def real(data, name):
    return data / "traces" / "gpu" / f"kineto_{name}.json.gz"


def predict(bench, trace, change, *flags):
    (made,) = bench.result("whatif", trace, "--change", change, *flags)["what_if"]
    return made


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair[0]}: {pair[2]}")
def test_a_prediction_meets_the_changed_simulated_program(bench, trace_of, pair):
    _, job, change, changed = pair
    workers = ["--recorded-workers", job.workers] if job.workers else []
    made = predict(bench, trace_of(job), change, *workers)
    after_ns = simulator.period_ns(changed)
    assert made["speedup"] == pytest.approx(simulator.period_ns(job) / after_ns, rel=0.05)
    assert made["range_ns"][0] <= after_ns <= made["range_ns"][1]


def test_two_changes_are_two_predictions_and_each_names_its_limit(bench, trace_of):
    trace = trace_of(Job(fetch=40_000, item="end"))
    few, many = bench.result("whatif", trace, "--change", "workers=1", "--change", "workers=8")[
        "what_if"
    ]
    assert (few["change"], many["change"]) == ("workers=1", "workers=8")
    assert few["limit"] == "the input pipeline"
    assert many["limit"] == f"device_ops on the device, most in {simulator.GEMM}"
    assert any("handing a batch over" in text for text in many["assumptions"])
    assert "CPUs" in predict(bench, trace, "workers=8", "--cpus", 2)["limit"]


def test_without_a_change_it_lists_the_best_first_and_then_what_only_tempts(bench, trace_of):
    trace = trace_of(Job(gemm=8, relu=3, ops=10, item="end"))
    listed = bench.result("whatif", trace)["what_if"]
    assert listed[0]["change"].startswith("cuda_graph")
    assert next(each for each in listed if each["change"] == "speed=GEMM:2")["speedup"] < 1.01
    gaining = [each["speedup"] for each in listed if each["speedup"] >= 1.01]
    assert gaining == sorted(gaining, reverse=True)
    for each in listed:
        assert predict(bench, trace, each["change"]) == each
    assert "gains nothing" in bench("whatif", trace).stdout


def test_item_at_the_end_of_a_step_is_a_finding_only_where_it_idles_the_device(bench, trace_of):
    job = Job(python=4000, item="end")
    result = bench.result("analyze", trace_of(job))
    finding = result["findings"][codes(result).index("needless_sync")]
    gain_ns = simulator.period_ns(job) - simulator.period_ns(job.but(item=""))
    assert "item()" in finding["message"]
    assert (
        finding["stake_ns"] == finding["prediction"]["gain_ns"] == pytest.approx(gain_ns, rel=0.05)
    )
    for other in job.but(item=""), job.but(gemm=8, relu=3):
        assert "needless_sync" not in codes(bench.result("analyze", trace_of(other)))


def test_findings_are_ordered_by_their_gain_in_every_format(bench, trace_of):
    """Input takes much of the host's time, but the device hides nearly all of it."""
    trace = trace_of(Job(fetch=9000, upload=30 << 20))
    findings = bench.result("analyze", trace)["findings"]
    predicted = [each for each in findings if each["prediction"]]
    assert {"pageable_input", "copy_heavy"} <= {each["code"] for each in predicted}
    assert [each["stake_ns"] for each in predicted] == sorted(
        (max(each["prediction"]["gain_ns"], 0) for each in predicted), reverse=True
    )
    for flags in [], ["--markdown"]:
        assert "Predicted for pinned" in bench("analyze", trace, "--no-save", *flags).stdout


def test_a_straggler_s_finding_has_the_gain_of_the_whole_job(bench, trace_of):
    job = Job(ranks=2, all_reduce=1500, item="end", straggle=6000)
    result = bench.result("analyze", trace_of(job))
    made = result["findings"][codes(result).index("straggler")]["prediction"]
    assert made["step_ns"] == pytest.approx(simulator.period_ns(job.but(straggle=0)), rel=0.03)


@pytest.mark.parametrize(
    ("job", "change", "reason"),
    [
        (Job(), "no_straggler", "at least two ranks"),
        (Job(), "workers=2", "fetch no input"),
        (Job(), "pinned", "no copy from pageable memory"),
        (Job(), "remove=train.py:12", "no source lines"),
        (Job(), "remove=python", "was not measured"),
        (Job(fetch=30_000, workers=2), "workers=4", "--recorded-workers"),
    ],
)
def test_a_change_that_the_trace_cannot_support_is_refused(bench, trace_of, job, change, reason):
    done = bench("whatif", trace_of(job), "--change", change, status=2)
    assert (done.stdout, "no prediction" in done.stderr, reason in done.stderr) == ("", True, True)


def test_a_refusal_does_not_lose_the_other_predictions(bench, trace_of):
    done = bench(
        "whatif", trace_of(Job()), "--change=pinned", "--change=no_sync", "--json", status=2
    )
    result = json.loads(done.stdout)
    assert [each["change"] for each in result["what_if"] + result["refusals"]] == [
        "no_sync",
        "pinned",
    ]


def test_an_unknown_name_gets_the_nearest_ones(bench, trace_of):
    trace = trace_of(Job())
    assert "nearest are 'blocks.1'" in bench.error("whatif", trace, "--change", "remove=block.1")
    assert f"'{simulator.GEMM}'" in bench.error("whatif", trace, "--change", "speed=sgemm:2")
    assert "did you mean 'prefetch'" in bench.error("whatif", trace, "--change", "prefech")


def test_device_work_without_launches_is_refused(bench, trace_of):
    path = trace_of(Job(item="end"))
    trace = json.loads(path.read_text())
    trace["traceEvents"] = [e for e in trace["traceEvents"] if e["name"] != "cudaLaunchKernel"]
    path.write_text(json.dumps(trace))
    assert "does not link" in bench.error("whatif", path)
    assert bench.result("analyze", path)["refusals"][0]["change"] == ""


def test_a_saved_analysis_predicts_as_its_trace_did_and_stays_as_it_was(bench, trace_of, tmp_path):
    trace = trace_of(Job(fetch=9000, upload=30 << 20, item="end"))
    bench("analyze", trace, "--out", "saved")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    change = "workers=2+pinned+no_sync+remove=blocks.0"
    assert predict(bench, "saved", change)["step_ns"] == pytest.approx(
        predict(bench, trace, change)["step_ns"]
    )
    bench("whatif", "saved")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    (tmp_path / "saved" / "trace.json").unlink()
    assert "trace.json" in bench.error("whatif", "saved")


@pytest.mark.parametrize("name", STEPPED)
def test_each_real_gpu_trace_replays_and_has_changes_to_list(bench, data, name):
    result = bench.result("whatif", real(data, name))
    assert abs(result["replay_error"]) <= 0.02
    assert result["what_if"][0]["speedup"] > 1.01


def test_resnet_with_four_workers_is_about_as_fast_as_it_really_was(bench, data):
    assert predict(bench, real(data, STEPPED[0]), "workers=4")["speedup"] == pytest.approx(
        1.4, rel=0.1
    )


def test_where_the_host_ran_ahead_the_period_is_the_device_s(bench, data):
    result = bench.result("whatif", real(data, "v100_train_epoch_ns"), "--change", "speed=host:2")
    assert result["baseline_ns"] == pytest.approx(472_454_441 / 5, rel=0.02)
    assert result["what_if"][0]["speedup"] < 1.01
    assert result["critical_path"]["device_ns"] > result["critical_path"]["step_thread_ns"]


def test_a_pause_that_the_trace_does_not_explain_is_not_promised_away(bench, data):
    made = predict(bench, real(data, "a100_cuda_graphs"), "cuda_graph")
    assert made["speedup"] < 1.05
    assert "does not explain" in made["limit"]


def test_a_trace_without_steps_or_a_device_is_refused_with_the_reason(bench, data):
    assert "--step" in bench.error("whatif", real(data, "a100_alexnet_memcpy"))
    on_cpu = data / "traces" / "cpu" / "tf_mlp_naive.xplane.pb"
    assert "no work on a GPU" in bench.error("whatif", on_cpu, "--change", "cuda_graph")


def test_one_jax_recording_predicts_the_same_in_both_its_formats(bench, data):
    traces = (
        data / "traces" / "cpu" / f"jax_mlp_train.{end}" for end in ("xplane.pb", "trace.json.gz")
    )
    first, second = (predict(bench, trace, "speed=dot:2")["speedup"] for trace in traces)
    assert first == pytest.approx(second, rel=0.05)
    assert first > 1.15


def test_one_rank_cannot_promise_a_gain_from_faster_collectives(bench, trace_of):
    job = Job(ranks=2, all_reduce=200, item="end", straggle=9000)
    made = predict(bench, trace_of(job) / "rank-0.json", "speed=collective:4")
    assert made["range_ns"][0] < simulator.period_ns(job.but(all_reduce=50)) < made["range_ns"][1]


def test_traces_that_are_not_one_job_are_not_taken_for_one(bench, trace_of, tmp_path):
    for name in "a.json", "b.json":
        trace_of(Job()).rename(tmp_path / name)
    assert "Give one of them" in bench.error("whatif", "a.json", "b.json")


def test_backward_work_is_found_by_sequence_numbers_or_the_layer_is_refused(bench, trace_of):
    job = Job(item="end")
    path = trace_of(job)
    events = json.loads(path.read_text())["traceEvents"]
    ops = [each for each in events if each["cat"] != "fwdbwd"]
    path.write_text(json.dumps(ops))
    assert "does not link the backward ops" in bench.error(
        "whatif", path, "--change=remove=blocks.1"
    )
    for flow in (each for each in events if each["cat"] == "fwdbwd"):
        op = min(
            (each for each in ops if each["cat"] == "cpu_op"),
            key=lambda each: abs(each["ts"] - flow["ts"] + (0.1 if flow["ph"] == "f" else 0)),
        )
        op["args"]["Sequence number"] = flow["id"]
    path.write_text(json.dumps(ops))
    assert predict(bench, path, "remove=blocks.1")["step_ns"] == pytest.approx(
        simulator.period_ns(job.but(without=1)), rel=0.02
    )


def test_time_outside_the_timeline_stays_and_is_named(bench, trace_of):
    made = predict(bench, trace_of(Job(item="end")), "speed=gemm:2", "--wall", "60ms")
    assert made["limit"] == "the time outside the trace's timeline"


def test_large_steps_that_differ_are_replayed_together(bench, trace_of):
    job = Job(ops=250, gemm=10, relu=3, host=4, fetch=2000, slow_fetch=120_000, item="end")
    made = predict(bench, trace_of(job), "workers=4")
    assert made["speedup"] == pytest.approx(
        simulator.period_ns(job, 16) / simulator.period_ns(job.but(workers=4), 16), rel=0.05
    )
