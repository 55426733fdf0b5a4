"""A tiny TensorFlow update that is slow only because its 64 MiB result is fetched into Python."""

import tensorflow.compat.v1 as tf

import stepbench


@stepbench.setup
def update(fetch=True):
    with tf.Graph().as_default():
        table = tf.Variable(tf.zeros([1 << 24]), use_resource=False)
        updated = tf.scatter_add(table, [0], [1.0])
        session = tf.Session()
        session.run(table.initializer)
    target = updated if fetch else updated.op
    return lambda: session.run(target)


if __name__ == "__main__":
    print(stepbench.run(update(fetch=True), warmup=5, iters=50, name="with the fetch"))
    print(stepbench.run(update(fetch=False), warmup=5, iters=50, name="without the fetch"))
