"""A TensorFlow convolution with ReLU that knows nothing of stepbench.

TF_ENABLE_ONEDNN_OPTS=1 bench record -- python examples/record/tensorflow_convolution.py
"""

import tensorflow as tf


@tf.function
def layer(images, filters):
    features = tf.nn.relu(tf.nn.conv2d(images, filters, strides=1, padding="SAME"))
    # TensorFlow runs a lone ReLU without oneDNN. It gives this gate to oneDNN's eltwise primitive.
    return features * tf.sigmoid(features)


images, filters = tf.random.normal((16, 64, 64, 16)), tf.random.normal((3, 3, 16, 32))
for _ in range(20):
    layer(images, filters).numpy()
