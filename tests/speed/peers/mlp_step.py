"""The training step of mnist_mlp in a framework, on one thread: mlp_step.py torch|jax

For each line on standard input, prints the median of 200 steps, in nanoseconds.
"""

import os
import statistics
import sys
import time

import numpy as np

random = np.random.default_rng(0)
IMAGES = random.random((128, 784), dtype=np.float32)
LABELS = random.integers(0, 10, 128)


def torch_step():
    import torch

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # as ours does, and as XLA does
    model = torch.nn.Sequential(
        torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)
    )
    optimizer = torch.optim.Adam(model.parameters(), 0.001)
    images, labels = torch.from_numpy(IMAGES), torch.from_numpy(LABELS)

    def step():
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    return step


def jax_step():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # XLA sizes its pool by this
    import jax
    import jax.numpy as jnp

    def loss(weights, images, labels):
        w1, b1, w2, b2 = weights
        logits = jax.nn.relu(images @ w1 + b1) @ w2 + b2
        return -jax.nn.log_softmax(logits)[jnp.arange(len(labels)), labels].mean()

    def update(state, images, labels):
        weights, means, variances, t = state
        slopes = jax.grad(loss)(weights, images, labels)
        means = jax.tree.map(lambda m, g: m + (g - m) * 0.1, means, slopes)
        variances = jax.tree.map(lambda v, g: v + (g * g - v) * 0.001, variances, slopes)
        rate = 0.001 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        weights = jax.tree.map(
            lambda w, m, v: w - rate * m / (jnp.sqrt(v) + 1e-7), weights, means, variances
        )
        return weights, means, variances, t + 1

    update = jax.jit(update, donate_argnums=0)
    shapes = [(784, 128), (128,), (128, 10), (10,)]
    weights = [jnp.asarray(random.uniform(-0.08, 0.08, shape), jnp.float32) for shape in shapes]
    state = [(weights, *([jnp.zeros(shape) for shape in shapes] for _ in range(2)), jnp.ones(()))]
    images, labels = jnp.asarray(IMAGES), jnp.asarray(LABELS)

    def step():
        state[0] = jax.block_until_ready(update(state[0], images, labels))

    return step


step = {"torch": torch_step, "jax": jax_step}[sys.argv[1]]()
for _ in sys.stdin:
    times = []
    for _ in range(220):
        start = time.perf_counter_ns()
        step()
        times.append(time.perf_counter_ns() - start)
    print(statistics.median(times[20:]), flush=True)
