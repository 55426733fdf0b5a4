"""The MLP's training step with a data loader, alone and with one known piece of work added."""

import itertools
import runpy
import zlib
from pathlib import Path

import numpy as np

MLP = Path(__file__).resolve().parents[3] / "examples" / "python" / "mlp.py"

# Each cost takes a few milliseconds, about as long as the step itself.
RECORD = zlib.compress(np.random.default_rng(0).integers(16, size=400_000, dtype=np.uint8).data)
MATRIX = np.ones((480, 480), np.float32)
SOURCE, TARGET = np.ones(32 << 20, np.uint8), np.ones(32 << 20, np.uint8)


def python_work():
    total = 0
    for i in range(40_000):
        total += i * i


def pytorch_parts():
    import torch

    def batches(decompress):
        class Records(torch.utils.data.IterableDataset):
            def __iter__(self):
                for _ in itertools.count():
                    yield len(zlib.decompress(RECORD) if decompress else RECORD)

        return iter(torch.utils.data.DataLoader(Records()))

    matrix = torch.from_numpy(MATRIX)
    return batches, lambda: matrix @ matrix


def tensorflow_parts():
    import tensorflow as tf

    def batches(decompress):
        def load(record):
            data = tf.io.decode_compressed(record, "ZLIB") if decompress else record
            return tf.strings.length(data)

        # Without these options tf.data loads ahead on another thread, and the step loses no time.
        options = tf.data.Options()
        options.autotune.enabled = False
        options.experimental_optimization.apply_default_optimizations = False
        options.experimental_optimization.inject_prefetch = False
        return iter(tf.data.Dataset.from_tensors(RECORD).repeat().map(load).with_options(options))

    matrix = tf.constant(MATRIX)
    return batches, lambda: tf.matmul(matrix, matrix)


def planted_steps(framework):
    """A step function for each planted cost, and the step without any under "none"."""
    train = runpy.run_path(str(MLP))[framework]()
    batches, multiply = {"pytorch": pytorch_parts, "tensorflow": tensorflow_parts}[framework]()

    def step_with(work=lambda: None, decompress=False):
        loader = batches(decompress)

        def step():
            next(loader)
            work()
            train()

        return step

    return {
        "none": step_with(),
        "input": step_with(decompress=True),
        "op": step_with(multiply),
        "python": step_with(python_work),
        "copy": step_with(lambda: np.copyto(TARGET, SOURCE)),
    }
