"""The built-in models and their input pipelines."""

import struct

import pytest

from tests.testing.programs import FASHION_MNIST, codes, share

PIPELINES = ["naive", "cache", "prefetch", "cache+prefetch"]


def train(bench, *flags, workload="mnist_mlp", steps=40):
    return bench.result("--workload", workload, "--warmup", 0, "--iters", steps, *flags)


def test_two_epochs_on_mnist_reach_keras_accuracy(bench, data):
    metrics = train(bench, "--data", data / "mnist", steps=125)["metrics"]
    assert metrics["epochs"] == 2 and metrics["val_accuracy"] >= 0.915


@pytest.mark.full
def test_two_epochs_on_fashion_mnist_reach_keras_accuracy(bench):
    assert train(bench, "--data", FASHION_MNIST, steps=938)["metrics"]["val_accuracy"] >= 0.84


def test_predict_trains_nothing(bench):
    result = train(bench, "--mode", "predict", "--batch", 1)
    assert "val_accuracy" not in result["metrics"]
    assert "adam" not in [op["name"] for op in result["ops"]]


def test_all_pipelines_give_the_same_loss_and_only_the_naive_one_is_sure_to_stall(bench):
    results = {pipeline: train(bench, "--pipeline", pipeline, steps=80) for pipeline in PIPELINES}
    assert len({result["metrics"]["loss"] for result in results.values()}) == 1
    naive, tuned = results["naive"], results["cache+prefetch"]
    assert "input_bound" in codes(naive)
    assert naive["input"]["limiting_stage"] == "read and decompress"
    assert set(naive["predicted_step_ns"]) == set(PIPELINES)
    assert "read and decompress" not in [op["name"] for op in tuned["ops"]]
    assert tuned["input"]["cache_fill"]["elements"] == 4000
    assert tuned["input"]["cache_fill"]["step_ns"] > 0


def test_a_cache_that_is_too_small_says_so_and_changes_no_result(bench):
    capped = train(bench, "--set", "cache_mib=1")
    assert capped["input"]["cache_fill"]["fits"] is False
    assert capped["metrics"]["loss"] == train(bench)["metrics"]["loss"]


def test_the_cnn_learns_and_is_not_highly_input_bound(bench):
    result = train(bench, "--pipeline", "naive", workload="mnist_cnn", steps=60)
    assert result["metrics"]["val_accuracy"] > 0.7
    assert share(result, "input") < 0.2


def test_files_below_the_folder_are_named_and_sorted_labels_are_noted(bench, tmp_path):
    (raw := tmp_path / "MNIST" / "raw").mkdir(parents=True)
    images = struct.pack(">4I", 0x803, 200, 28, 28) + bytes(200 * 784)
    (raw / "train-images-idx3-ubyte").write_bytes(images)
    labels = struct.pack(">2I", 0x801, 200) + bytes(i // 20 for i in range(200))
    (raw / "train-labels-idx1-ubyte").write_bytes(labels)
    note = train(bench, "--data", tmp_path, steps=2)["notes"][0]
    assert "MNIST/raw" in note and "sorted by label" in note
