"""JAX compiles in the first call, and again when call 30 brings a new shape."""

import itertools

import jax
import numpy as np

import stepbench


@stepbench.setup
def changing_shape(change_at=30):
    @jax.jit
    def layer(x):
        return jax.nn.relu(x @ x.T).sum()

    usual, odd = np.ones((256, 256), np.float32), np.ones((200, 256), np.float32)
    calls = itertools.count()
    return lambda: layer(odd if next(calls) == change_at else usual)


if __name__ == "__main__":
    print(stepbench.run(changing_shape, warmup=5, iters=100))
