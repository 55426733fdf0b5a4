"""The 784-128-10 MLP in four frameworks, on one synthetic batch.

bench --workload mlp.py:pytorch        (or tensorflow, jax, onnxruntime)
"""

import numpy as np

import stepbench


def synthetic(batch):
    random = np.random.default_rng(0)
    return random.random((batch, 784), np.float32), random.integers(10, size=batch)


def weights():
    random = np.random.default_rng(1)
    shapes = (784, 128), (128,), (128, 10), (10,)
    return [random.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]


@stepbench.setup
def pytorch(batch=128):
    import torch

    images, labels = map(torch.from_numpy, synthetic(batch))
    layers = torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters())

    def step():
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    return step


@stepbench.setup
def tensorflow(batch=128):
    import keras
    import tensorflow as tf

    layers = keras.layers.Dense(128, activation="relu"), keras.layers.Dense(10)
    model = keras.Sequential([keras.Input([784]), *layers])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    data = tuple(map(tf.constant, synthetic(batch)))
    train = tf.function(model.train_step)
    return lambda: train(data)


@stepbench.setup
def jax(batch=128):
    import jax
    from jax.example_libraries import optimizers

    images, labels = map(jax.numpy.asarray, synthetic(batch))
    start, update, parameters_of = optimizers.adam(0.001)

    def loss_of(parameters, images, labels):
        w1, b1, w2, b2 = parameters
        logits = jax.nn.relu(images @ w1 + b1) @ w2 + b2
        return -(jax.nn.log_softmax(logits) * jax.nn.one_hot(labels, 10)).sum(axis=1).mean()

    @jax.jit
    def train(count, state, images, labels):
        loss, gradients = jax.value_and_grad(loss_of)(parameters_of(state), images, labels)
        return loss, count + 1, update(count, gradients, state)

    carried = [jax.numpy.int32(0), start(jax.device_put(weights()))]

    def step():
        loss, *carried[:] = train(*carried, images, labels)
        return loss  # the harness waits for what a step returns

    return step


def onnx_model():
    from onnx import TensorProto, helper, numpy_helper

    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["images", "w1", "b1"], ["linear"], "dense1"),
            helper.make_node("Relu", ["linear"], ["hidden"], "relu"),
            helper.make_node("Gemm", ["hidden", "w2", "b2"], ["logits"], "dense2"),
        ],
        "mlp",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [None, 784])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [None, 10])],
        list(map(numpy_helper.from_array, weights(), ["w1", "b1", "w2", "b2"])),
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return model.SerializeToString()


@stepbench.setup
def onnxruntime(batch=128):
    import onnxruntime

    session = onnxruntime.InferenceSession(onnx_model())
    feed = {"images": synthetic(batch)[0]}
    return lambda: session.run(None, feed)
