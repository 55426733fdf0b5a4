"""Six costs of known kinds in one step, each of which should land in its own row.

python planted.py        or        bench --workload planted.py:planted --set loops=200000
"""

import time

import numpy as np
import torch

import stepbench


def python_loop(loops):
    total = 0
    for i in range(loops):
        total += i * i
    return total


def nap():
    time.sleep(0.003)


def slow_loader():
    while True:
        time.sleep(0.002)
        yield np.ones(8)


@stepbench.setup
def planted(loops=80_000):
    torch.set_num_threads(1)
    source, target = np.ones(32 << 20, np.uint8), np.ones(32 << 20, np.uint8)
    array, tensor = np.ones((400, 400)), torch.ones(500, 500)

    def step(batch):
        python_loop(loops)  # python
        nap()  # wait
        np.copyto(target, source)  # transfer
        array @ array  # other_code
        tensor @ tensor  # host_ops

    return stepbench.Workload(step, data=slow_loader())  # input


if __name__ == "__main__":
    print(stepbench.run(planted, warmup=5, iters=50))
