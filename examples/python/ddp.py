"""Data-parallel training on gloo, with a planted straggler. The data is synthetic.

torchrun --nproc-per-node 2 -m stepbench --workload ddp.py:train --out runs/ddp
bench analyze runs/ddp
"""

import atexit
import time

import torch
import torch.distributed as dist

import stepbench


@stepbench.setup
def train(slow_rank=1, delay_ms=10.0):
    if not dist.is_initialized():
        dist.init_process_group("gloo")
        atexit.register(dist.destroy_process_group)
    layers = torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(*layers))
    optimizer = torch.optim.Adam(model.parameters())

    def batches():
        batch = torch.rand(128, 784), torch.randint(10, [128])
        while True:
            if dist.get_rank() == slow_rank:
                time.sleep(delay_ms / 1000)
            yield batch

    def step(batch):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(batch[0]), batch[1]).backward()
        optimizer.step()

    return stepbench.Workload(step, data=batches(), items_per_step=128, items="examples")
