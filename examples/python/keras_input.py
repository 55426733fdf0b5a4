"""Keras on MNIST, with a naive tf.data pipeline and with cache and prefetch.

python keras_input.py MNIST_FOLDER
bench compare --workload keras_input.py:train --data MNIST_FOLDER --vary pipeline=naive,cached
"""

import gzip
import os
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

import stepbench

# One thread for the model, so that on a small machine it does not compete with the pipeline.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")


def mlp():
    layers = [keras.layers.Dense(128, activation="relu"), keras.layers.Dense(10)]
    model = keras.Sequential([keras.Input([784]), *layers], name="mlp")
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def read_idx(folder, name, header):
    path = Path(folder) / f"t10k-{name}-ubyte"
    raw = path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())
    return np.frombuffer(raw, np.uint8, offset=header)


def digits(folder, pipeline, batch):
    # A PNG for each example, as TensorFlow Datasets stores MNIST.
    images = tf.io.encode_png(read_idx(folder, "images-idx3", 16).reshape(-1, 28, 28, 1))
    labels = read_idx(folder, "labels-idx1", 8).astype(np.int32)

    def decode(png, label):
        return tf.reshape(tf.cast(tf.io.decode_png(png), tf.float32) / 255, [784]), label

    examples = tf.data.Dataset.from_tensor_slices((images, labels))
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
    print(stepbench.compare(arms, budget="10s"))
