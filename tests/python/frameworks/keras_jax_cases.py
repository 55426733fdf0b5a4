import os
import threading
import time

import numpy as np
import pytest

from tests.python.support import checked
from tests.testing.programs import codes

os.environ["KERAS_BACKEND"] = "jax"

import keras  # noqa: E402

import stepbench.keras  # noqa: E402

X, Y = np.ones((64, 256), np.float32), np.ones((64, 1), np.float32)


class SlowBatches(keras.utils.PyDataset):
    def __init__(self, count, delay_s):
        super().__init__()
        self.count, self.delay_s, self.times_ns = count, delay_s, []

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        start = time.perf_counter_ns()
        time.sleep(self.delay_s)
        self.times_ns.append(time.perf_counter_ns() - start)
        return X, Y


@pytest.fixture(scope="module")
def model():
    made = keras.Sequential([keras.layers.Dense(size, "relu") for size in (256, 256, 1)])
    made.compile("adam", "mse")
    made.fit(X, Y, batch_size=64, verbose=0)
    return made


def test_dispatch_stays_asynchronous_and_a_slow_dataset_is_input(model):
    class Watch(keras.callbacks.Callback):
        async_safe = True

        def on_train_batch_end(self, batch, logs=None):
            threads.add(threading.current_thread())

    threads, batches = set(), SlowBatches(25, 0.004)
    callback = stepbench.keras.Callback((30, 59), save=False, quiet=True)
    model.fit(batches, epochs=3, validation_data=(X, Y), verbose=0, callbacks=[callback, Watch()])
    assert threading.current_thread() not in threads
    result = checked(callback.result)
    apart = [step["index"] for step in result["set_apart"]]
    indices = [step["index"] for step in result["steps"]]
    assert indices == [index for index in range(30, 60) if index not in apart]
    assert result["breakdown_ns"]["input"] == pytest.approx(np.median(batches.times_ns), rel=0.25)
    assert "input_bound" in codes(result) and "async_not_awaited" not in codes(result)


@pytest.mark.parametrize("method", ["fit", "evaluate", "predict"])
def test_a_short_window_holds_the_work_of_its_own_batches(model, method):
    large = np.ones((2048 * 16, 256), np.float32), np.ones((2048 * 16, 1), np.float32)
    callback = stepbench.keras.Callback((8, 12), save=False, quiet=True)
    data = large[:1] if method == "predict" else large
    getattr(model, method)(*data, batch_size=2048, verbose=0, callbacks=[callback])
    result = checked(callback.result)
    assert len(result["steps"]) == 5
    assert result["breakdown_ns"]["host_ops"] > 0.5 * result["stats"]["mean_ns"]


def test_the_layers_of_a_compiled_step_have_their_flops(model):
    result = checked(stepbench.run(lambda: model.train_on_batch(X, Y), warmup=3, iters=20))
    second = next(
        layer for layer in result["layers"] if layer["path"].endswith(model.layers[1].name)
    )
    assert second["flops"] == pytest.approx(6 * 64 * 256 * 256)
