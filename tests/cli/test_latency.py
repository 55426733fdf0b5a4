"""bench latency, on workloads and on ONNX models."""

import numpy as np
import pytest

from tests.testing import onnx_models
from tests.testing.programs import codes, share

PLANTED = ["latency", "--workload", "planted", "--warmup", 5]
QUICK = ["--warmup", 5, "--iters", 50]


def test_a_model_workload_answers_one_example_at_a_time(bench):
    result = bench.result("latency", "--workload", "mnist_mlp", *QUICK)
    assert (result["parameters"]["mode"], result["parameters"]["batch"]) == ("predict", 1)
    assert (result["latency"]["scenario"], result["stats"]["n"]) == ("single", 50)
    report = bench("latency", "--workload", "mnist_mlp", *QUICK).stdout
    assert "needs 2,995 queries" in report and "load time" in report


def test_a_planted_stall_delays_the_queries_behind_it(planted):
    # The stall comes after the 200 ms in which the service time is measured.
    result = planted.result(*PLANTED, "--set", "stall_at=1100", "--rate", 1000, "--iters", 1500)
    assert sum(ns > 20e6 for ns in result["samples_ns"]) >= 60
    assert result["latency"]["tail"]["causes"][0]["kind"] == "queueing"


def test_overload_is_a_finding_and_a_missed_slo_exits_3(planted):
    flags = [*PLANTED, "--duration", "200ms"]
    assert "overloaded" in codes(planted.result(*flags, "--rate", 10**7))
    assert "slo_missed" in codes(
        planted.result(*flags, "--rate", 1500, "--slo", "p99=100us", status=3)
    )
    assert (
        planted.result(*flags, "--slo", "p99=100us", status=3)["latency"]["slo"]["highest_rate"]
        is None
    )
    counted = [*PLANTED, "--iters", 299, "--rate", 1000, "--slo", "p99=5s"]
    assert planted.result(*counted)["latency"]["slo"]["met"]
    assert "--duration" in planted.error(*flags, "--rate", 1000, "--slo", "p99=5s")


def test_a_sweep_measures_every_combination(planted):
    sweep = ["--sweep", "op_us=2000,100", "--sweep", "input_us=0,500"]
    points = planted.result(*PLANTED, "--iters", 100, *sweep)["latency"]["sweep"]
    assert len(points) == 4
    assert min(points, key=lambda point: point["median_ns"])["name"] == "op_us=100 input_us=0"
    assert sum(point["best"] for point in points) == 1


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--scenario", "server"], "--rate"),
        (["--rate", 0], "rate"),
        (["--slo", "10ms"], "p99=10ms"),
        (["--slo", "p50=1us", "--slo", "p99=1s"], "twice"),
    ],
)
def test_bad_usage_is_named(planted, flags, named):
    assert named in planted.error(*PLANTED, *flags)


@pytest.mark.full
def test_an_onnx_models_nodes_lie_within_our_steps(bench, tmp_path):
    result = bench.result("latency", "--model", onnx_models.mlp(tmp_path), "--batch", 1, *QUICK)
    nodes = [op for op in result["ops"] if op["category"] == "host_ops"]
    assert nodes and {op["count"] for op in nodes} == {result["traced_pass"]["steps"]}
    # The runtime counts whole microseconds, so a node may seem to start just before its step.
    outside = sum(op["total_ns"] for op in nodes) - result["ledger_ns"]["host_ops"]
    assert 0 <= outside <= 3000 * len(result["steps"])
    assert share(result, "framework") > 0.02


@pytest.mark.full
def test_integer_inputs_are_valid_and_real_data_is_checked(bench, tmp_path):
    model = ["latency", "--model", onnx_models.embedding(tmp_path), *QUICK]
    assert bench.result(*model, "--shape", "ids=1x64", "--rate", 2000, "--concurrency", 2)[
        "complete"
    ]
    np.save(tmp_path / "ids.npy", np.array([[0, 3, 2]]))
    assert "ids 1x3 from a file" in bench.result(*model, "--input", "ids=ids.npy")["notes"]
    np.save(tmp_path / "floats.npy", np.zeros((1, 3), np.float32))
    assert "takes the type int64" in bench.error(*model, "--input", "ids=floats.npy")
    assert "'length' has no size" in bench.error(*model)
    (tmp_path / "broken.onnx").write_bytes(model[2].read_bytes()[:60])
    assert "broken.onnx" in bench.error("latency", "--model", "broken.onnx")


@pytest.mark.full
def test_ids_cover_the_smallest_table_that_they_reach(bench, tmp_path):
    nodes = [
        ("Transpose", ["ids"], "turned"),
        ("Identity", ["stored"], "small"),
        ("Gather", ["large", "ids"], "first"),
        ("Gather", ["small", "turned"], "second"),
        ("Add", ["first", "second"], "sum"),
    ]
    tables = {"large": (5000, 4), "stored": (3000, 4)}
    model = onnx_models.save(tmp_path / "m.onnx", nodes, [("ids", 7, [99, 99])], tables)
    notes = bench.result("latency", "--model", model, *QUICK)["notes"]
    assert "ids 99x99 synthetic, from 0 to 2,999" in notes


@pytest.mark.full
def test_a_bfloat16_input_is_generated_or_read_from_floats(bench, tmp_path):
    model = ["latency", "--model", onnx_models.from_bfloat16(tmp_path), *QUICK]
    assert "x 2x8 synthetic" in bench.result(*model)["notes"]
    np.save(tmp_path / "x.npy", np.ones((2, 8), np.float32))
    assert "x 2x8 from a file" in bench.result(*model, "--input", "x=x.npy")["notes"]


@pytest.mark.full
def test_a_real_transformer_runs_from_its_signature(bench):
    flags = ["--shape", "input_ids=1x32", "--warmup", 2, "--iters", 10]
    result = bench.result("latency", "--model", onnx_models.minilm(), *flags)
    assert "input_ids 1x32 synthetic, from 0 to 30,521" in result["notes"]
    assert share(result, "host_ops") > 0.5
    assert any("MatMul" in op["name"] for op in result["ops"][:10])
