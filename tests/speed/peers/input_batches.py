"""The MNIST input pipeline in a framework: input_batches.py tf|torch FOLDER OURS

The work is ours: decompress, normalise each example, shuffle, and batch by 128. It takes turns with
the program OURS, and prints pairs of batches a second, without and with cache and prefetch.
"""

import gzip
import json
import random
import subprocess
import sys
import time

import numpy as np

IMAGES = f"{sys.argv[2]}/train-images-idx3-ubyte.gz"
LABELS = f"{sys.argv[2]}/train-labels-idx1-ubyte.gz"


def tf_batches(tuned):
    import tensorflow as tf

    def records(path, size, header):
        return tf.data.FixedLengthRecordDataset(path, size, header, compression_type="GZIP")

    def normalise(image, label):
        pixels = tf.cast(tf.io.decode_raw(image, tf.uint8), tf.float32) / 255
        return tf.reshape(pixels, [784]), tf.io.decode_raw(label, tf.uint8)[0]

    examples = tf.data.Dataset.zip(records(IMAGES, 784, 16), records(LABELS, 1, 8)).map(normalise)
    if tuned:
        examples = examples.cache()
        for _ in examples.batch(1000):
            pass
    batches = examples.repeat().shuffle(1024).batch(128)
    return [batches.prefetch(tf.data.AUTOTUNE) if tuned else batches]


def torch_batches(tuned):
    import torch

    def read():
        with gzip.open(IMAGES) as images, gzip.open(LABELS) as labels:
            images.read(16)
            for label in labels.read()[8:]:
                pixels = np.frombuffer(images.read(784), np.uint8).astype(np.float32) / 255
                yield torch.from_numpy(pixels), label

    class Examples(torch.utils.data.IterableDataset):
        cached = list(read()) if tuned else None

        def __iter__(self):
            buffer = []
            while True:
                for example in self.cached or read():
                    if len(buffer) < 1024:
                        buffer.append(example)
                        continue
                    pick = random.randrange(1024)
                    yield buffer[pick]
                    buffer[pick] = example

    torch.set_num_threads(1)
    return [
        torch.utils.data.DataLoader(Examples(), batch_size=128, num_workers=workers)
        for workers in ((0, 1) if tuned else (0,))
    ]


def rate(iterator):
    for _ in range(20):
        next(iterator)
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < 0.5:
        next(iterator)
        count += 1
    return count / (time.perf_counter() - start)


def pairs(pipeline):
    make = {"tf": tf_batches, "torch": torch_batches}[sys.argv[1]]
    set_ups = [iter(batches) for batches in make(pipeline != "naive")]
    ours = [sys.argv[3], sys.argv[2], pipeline]
    return [(float(subprocess.check_output(ours)), max(map(rate, set_ups))) for _ in range(9)]


print(json.dumps({pipeline: pairs(pipeline) for pipeline in ("naive", "cache+prefetch")}))
