"""JAX programs whose parameters make a change. All costs are real work on synthetic data."""

import jax
import jax.numpy as jnp
import numpy as np

import stepbench


@stepbench.setup
def train(blocks=4, repeats=1, host_work=False):
    keys = jax.random.split(jax.random.key(0), blocks)
    weights = [jax.random.normal(key, (512, 512)) / 25 for key in keys]
    batch, values = jnp.ones((256, 512)), np.random.default_rng(0).random(600_000)

    def loss(weights, x):
        for number, weight in enumerate(weights):
            with jax.named_scope(f"block{number}"):
                for _ in range(repeats if number == 1 else 1):
                    x = jnp.tanh(x @ weight)
        return jnp.mean(x**2)

    gradients = jax.jit(jax.grad(loss))

    def step():
        if host_work:
            with stepbench.span("rank"):
                np.sort(values)
        return gradients(weights, batch)

    return step
