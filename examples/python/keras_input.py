"""Keras on MNIST, with a naive tf.data pipeline and with cache and prefetch.

python keras_input.py MNIST_FOLDER
bench compare --workload keras_input.py:train --data MNIST_FOLDER --vary pipeline=naive,cached
"""

import sys
from pathlib import Path

import keras
import tensorflow as tf

import stepbench


def mlp():
    layers = [keras.layers.Dense(128, activation="relu"), keras.layers.Dense(10)]
    model = keras.Sequential([keras.Input([784]), *layers], name="mlp")
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def digits(folder, pipeline, batch=128):
    def records(name, size, header):
        path = str(Path(folder) / f"t10k-{name}-ubyte.gz")
        return tf.data.FixedLengthRecordDataset(path, size, header, compression_type="GZIP")

    def decode(image, label):
        pixels = tf.cast(tf.io.decode_raw(image, tf.uint8), tf.float32) / 255
        return tf.reshape(pixels, [784]), tf.cast(tf.io.decode_raw(label, tf.uint8)[0], tf.int32)

    examples = tf.data.Dataset.zip(records("images-idx3", 784, 16), records("labels-idx1", 1, 8))
    batches = examples.map(decode).batch(batch, drop_remainder=True)
    if pipeline == "naive":
        return batches
    batches = batches.cache()
    for _ in batches:  # fill the cache, so that the first epoch is like the rest
        pass
    return batches.prefetch(2)


@stepbench.setup
def train(data="mnist", pipeline="naive", batch=128):
    model = mlp()
    model.make_train_function()
    batches = iter(digits(data, pipeline, batch).repeat())
    return stepbench.Workload(
        lambda: model.train_function(batches), items_per_step=batch, items="examples"
    )


if __name__ == "__main__":
    arms = {pipeline: train(sys.argv[1], pipeline) for pipeline in ("naive", "cached")}
    for pipeline, workload in arms.items():
        print(stepbench.run(workload, warmup=20, iters=100, name=pipeline))
    print(stepbench.compare(arms))
