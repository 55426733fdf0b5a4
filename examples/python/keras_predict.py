"""model.predict on one example is nearly all overhead. A compiled function is not."""

import keras
import numpy as np
import tensorflow as tf

import stepbench


@stepbench.setup
def predict(compiled=False):
    layers = [keras.layers.Dense(128, activation="relu"), keras.layers.Dense(10)]
    model = keras.Sequential([keras.Input([784]), *layers])
    example = np.ones((1, 784), np.float32)
    if compiled:
        function = tf.function(model)
        return lambda: function(example)
    return lambda: model.predict(example, verbose=0)


if __name__ == "__main__":
    print(stepbench.run(predict(), warmup=5, iters=30, name="model.predict"))
    print(stepbench.run(predict(compiled=True), warmup=5, iters=500, name="tf.function"))
