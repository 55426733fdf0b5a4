import collections
import time

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.tsl.profiler.protobuf import xplane_pb2

import stepbench
import stepbench.keras
from tests.python.support import calls_per_step, checked, example, finding
from tests.testing.programs import codes, share

QUICK = {"warmup": 3, "iters": 10, "traced_iters": 10}


def running_share(result, *rows):
    return sum(share(result, row) for row in rows) / (1 - share(result, "preempted"))


def test_a_large_fetch_is_transfer_and_the_advice_works():
    update = example("large_fetch")["update"]
    fetched = checked(stepbench.run(update(fetch=True), warmup=3, iters=10, traced_iters=30))
    assert running_share(fetched, "transfer") > 0.6
    assert share(fetched, "host_ops") < 0.1
    assert "without the fetch" in finding(fetched, "host_copies")["remedy"]
    unfetched = checked(stepbench.run(update(fetch=False), **QUICK))
    assert "host_copies" not in codes(unfetched)
    assert unfetched["stats"]["median_ns"] < fetched["stats"]["median_ns"] / 3


def test_op_counts_match_tensorflows_own_profiler(tmp_path):
    step = example("mlp")["tensorflow"]()
    result = checked(stepbench.run(step, **QUICK))
    options = tf.profiler.experimental.ProfilerOptions(host_tracer_level=3)
    with tf.profiler.experimental.Profile("own", options):
        for _ in range(10):
            step()
    space = xplane_pb2.XSpace.FromString(next(tmp_path.rglob("*.xplane.pb")).read_bytes())
    theirs = collections.Counter(
        plane.event_metadata[event.metadata_id].name.rpartition(":")[0]
        for plane in space.planes
        for line in plane.lines
        for event in line.events
    )
    ours = {op["name"]: op["count"] for op in result["ops"] if op["category"] == "host_ops"}
    del theirs["EagerLocalExecute"]  # named like an op, but none
    assert len(ours) > 50
    assert ours == {name: count for name, count in theirs.items() if name and ":" not in name}
    assert result["first_call"]["compile_ns"] > result["first_call"]["wall_ns"] / 2


def test_a_retrace_shows_as_compile():
    sizes = iter([2] * 8 + [3] * 100)
    square = tf.function(lambda x: x @ x)
    result = checked(stepbench.run(lambda: square(tf.eye(next(sizes))), **QUICK))
    assert [(each["phase"], each["index"]) for each in result["compiles"]] == [
        ("warmup", 0),
        ("measured", 5),
    ]
    assert "recompilation" in codes(result)


def test_predict_on_one_example_is_nearly_all_overhead():
    predict = example("keras_predict")["predict"]
    result = checked(stepbench.run(predict(), **QUICK))
    assert share(result, "host_ops") < 0.1
    assert running_share(result, "python", "framework", "compile") > 0.75
    assert "call a compiled function" in finding(result, "overhead_bound")["remedy"]
    compiled = checked(stepbench.run(predict(compiled=True), **QUICK))
    assert compiled["stats"]["median_ns"] < result["stats"]["median_ns"] / 5


def test_naive_input_is_highly_input_bound_and_cached_input_is_not(data):
    train = example("keras_input")["train"]
    arms = {pipeline: train(data / "mnist", pipeline) for pipeline in ("naive", "cached")}
    # The warm-up has to use up what the pipeline fetched while the graph was being optimised.
    options = {"warmup": 40, "iters": 100, "traced_iters": 20}
    naive, cached = (checked(stepbench.run(arm, **options)) for arm in arms.values())
    assert "input_bound" in codes(naive) and "input" in naive["breakdown_basis"]["measured_rows"]
    assert share(cached, "input") < 0.1
    # On two CPUs, the graph's own fetch waits for 13 to 37% of the step, and next() for about 45%.
    model = example("keras_input")["mlp"]()
    model.make_train_function()
    batches = iter(example("keras_input")["digits"](data / "mnist", "naive", 128).repeat())
    fetching = checked(stepbench.run(lambda: model.train_function([next(batches)]), **options))
    assert "highly" in finding(fetching, "input_bound")["message"]
    (gain,) = checked(stepbench.compare(arms, budget=5))["comparisons"]
    assert gain["ratio"] < 0.8 and gain["statistic"] == "mean"


@pytest.fixture(scope="module")
def model():
    return example("keras_input")["mlp"]()


IMAGES, LABELS = np.ones((160, 784), np.float32), np.zeros(160, np.int32)


def products_per_step(result):
    return calls_per_step(result, lambda name: name.endswith(("MatMul", "Relu", "BiasAdd")))


def test_the_callback_counts_batches_across_epochs_and_leaves_validation_out(model, tmp_path):
    saved = []
    watch = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: saved.append((tmp_path / "report" / "result.json").exists())
    )
    callback = stepbench.keras.Callback(profile_batch=(15, 24), out="report")
    options = {"batch_size": 16, "epochs": 4, "verbose": 0, "callbacks": [callback, watch]}
    model.fit(IMAGES, LABELS, validation_data=(IMAGES, LABELS), **options)
    result = checked(callback.result)
    assert saved == [False, False, True, True]
    assert [step["index"] for step in result["steps"]] == list(range(15, 25))
    assert result["between_steps"]["longest_ns"] > min(result["samples_ns"])  # the validation
    assert calls_per_step(result, lambda name: name.endswith("WithLogits")) == 1


def test_an_interrupted_fit_is_saved_and_does_not_block_the_next_measurement(model):
    def interrupt(batch, logs):
        if batch == 12:
            raise KeyboardInterrupt

    callback = stepbench.keras.Callback(profile_batch=(10, 14), out="report", quiet=True)
    callbacks = [callback, keras.callbacks.LambdaCallback(on_train_batch_end=interrupt)]
    with pytest.raises(KeyboardInterrupt):
        model.fit(IMAGES, LABELS, batch_size=8, verbose=0, callbacks=callbacks)
    checked(stepbench.run(lambda: None, 1, 5, traced_iters=2))
    assert len(stepbench.load("report").to_dict()["steps"]) == 3


def test_one_callback_reports_on_evaluate_and_on_predict(model, tmp_path):
    callback = stepbench.keras.Callback(profile_batch=(10, 14), out="report", quiet=True)
    model.evaluate(IMAGES, LABELS, batch_size=8, verbose=0, callbacks=[callback])
    outputs = model.predict(IMAGES, batch_size=8, verbose=0, callbacks=[callback])
    assert outputs.shape == (160, 10)
    for folder, name in ("report", "mlp.evaluate"), ("report/predict-2", "mlp.predict"):
        result = checked(stepbench.load(folder))
        assert (result["name"], len(result["steps"])) == (name, 5)
        assert products_per_step(result) == 2


def test_an_iterator_that_the_step_calls_itself_is_timed_in_the_measured_steps():
    def slow():
        while True:
            time.sleep(0.003)
            yield 1

    batches = iter(
        tf.data.Dataset.from_generator(slow, output_signature=tf.TensorSpec((), "int32"))
    )
    result = checked(stepbench.run(lambda: next(batches) + 1, **QUICK))
    assert result["breakdown_basis"]["measured_rows"] == ["input"] and share(result, "input") > 0.7
    assert result["breakdown_basis"]["removed"][0]["tracer"] == "TensorFlow's profiler"
    assert "framework_changed" not in codes(result)


@pytest.mark.parametrize("eager", [False, True])
def test_keras_layers_fill_the_table(eager):
    sizes = {"fc": 16, "fc_1": 2048, "fc_2": 512}
    model = keras.Sequential(
        [keras.layers.Dense(size, name=name) for name, size in sizes.items()], name="net"
    )
    x = tf.ones((128, 32))
    call = model if eager else tf.function(model)
    result = checked(stepbench.run(lambda: call(x).numpy(), **QUICK))
    layers = {layer["path"]: layer for layer in result["layers"]}
    assert set(layers) == {"net", "net.fc", "net.fc_1", "net.fc_2"}
    assert result["costs"][0]["name"] == "net.fc_2"
    # Eager ops have no shapes, and nor has any op in a version that ignores the profiler's level.
    if result["compute"] is None and (eager or not tf.__version__.startswith("2.19")):
        assert layers["net.fc_2"]["flops"] is None and "no shapes" in result["hints"][0]
    else:
        assert layers["net.fc_2"]["flops"] == pytest.approx(2 * 128 * 2048 * 512)


def test_the_dear_stage_of_tf_data_comes_first():
    options = tf.data.Options()
    options.autotune.enabled = False
    square = tf.ones((400, 400))
    data = tf.data.Dataset.range(10**6).map(lambda i: tf.reduce_sum(square * float(i) @ square))
    batches = data.shuffle(4).batch(4).with_options(options)
    result = checked(stepbench.run(lambda batch: batch + 1, data=batches, **QUICK))
    names = [stage["name"] for stage in result["input"]["stages"]]
    assert "Map" in names[0] and any("Shuffle" in name for name in names)
    assert "cache()" in finding(result, "input_bound")["remedy"]
