"""A tf.data program whose parameters make a change. All costs are real work on synthetic data."""

import numpy as np
import tensorflow as tf

import stepbench


@stepbench.setup
def fed(prefetch=False, workers=0, cache=False, side=48, layers=4):
    pixels = np.random.default_rng(0).integers(0, 16, (256, side, side, 3), np.uint8)

    def decode(png):
        return tf.cast(tf.reshape(tf.io.decode_png(png), [-1])[:512], tf.float32)

    pngs = tf.data.Dataset.from_tensor_slices([tf.io.encode_png(each) for each in pixels])
    examples = pngs.map(decode, num_parallel_calls=workers or None)
    batches = (examples.cache() if cache else examples).repeat().batch(128)
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    options.experimental_optimization.map_parallelization = False
    iterator = iter((batches.prefetch(4) if prefetch else batches).with_options(options))
    weights = [tf.Variable(tf.random.normal([512, 512]) / 25) for _ in range(layers)]

    @tf.function
    def model(x):
        for number, weight in enumerate(weights):
            with tf.name_scope(f"block{number}"):
                x = tf.tanh(tf.tanh(x @ weight) @ weight)
        return tf.reduce_sum(x)

    return stepbench.Workload(model, data=iterator)
