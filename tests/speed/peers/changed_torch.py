"""PyTorch programs whose parameters make a change. All costs are real work on synthetic data."""

import atexit
import zlib

import numpy as np
import torch
import torch.distributed as dist
from torch import nn

import stepbench

torch.manual_seed(0)


class Repeated(nn.Linear):
    def __init__(self, width, repeats):
        super().__init__(width, width)
        self.repeats = repeats

    def forward(self, x):
        for _ in range(self.repeats):
            x = torch.tanh(super().forward(x))
        return x


def mlp(width=384, without=-1, repeats=1):
    blocks = [
        nn.Sequential(Repeated(width, repeats if i == 0 else 1), nn.LayerNorm(width))
        for i in range(3)
    ]
    if without >= 0:
        blocks[without] = nn.Identity()
    return nn.Sequential(*blocks, nn.Linear(width, 10))


def trainer(model, optimizer=torch.optim.Adam):
    update = optimizer(model.parameters(), lr=1e-4)

    def step(x):
        update.zero_grad()
        model(x).square().mean().backward()
        update.step()

    return step


@stepbench.setup
def dense(without=-1, repeats=1):
    step, x = trainer(mlp(384, without, repeats)), torch.randn(256, 384)
    return lambda: step(x)


@stepbench.setup
def convolution(blocks=3):
    layers = [
        nn.Sequential(nn.Conv2d(16, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU())
        for _ in range(blocks)
    ]
    step, x = trainer(nn.Sequential(*layers), torch.optim.SGD), torch.randn(8, 16, 28, 28)
    return lambda: step(x)


@stepbench.setup
def encoder(layers=4):
    layer = nn.TransformerEncoderLayer(128, 4, 512, batch_first=True)
    model, x = nn.TransformerEncoder(layer, layers).eval(), torch.randn(4, 64, 128)
    return torch.inference_mode()(lambda: model(x))


@stepbench.setup
def logged(ranks=True, text=True):
    train, x = trainer(mlp()), torch.randn(256, 384)
    values = x.flatten()[:6000].tolist()

    def step():
        train(x)
        if ranks:
            torch.sort(x[:128], dim=1)
        if text:
            ",".join(map(repr, values))  # the line to remove

    return step


def sharpen(image):
    return np.sort(np.tile(image, 8))[::8].copy()


class Packed(torch.utils.data.Dataset):
    def __init__(self, size, augment):
        random = np.random.default_rng(0)
        self.records = [
            zlib.compress(random.integers(0, 16, size, np.uint8).tobytes()) for _ in range(64)
        ]
        self.transforms = [sharpen] if augment else []

    def __len__(self):
        return 1_000_000

    def __getitem__(self, index):
        image = np.frombuffer(zlib.decompress(self.records[index % 64]), np.uint8)[:384].astype(
            np.float32
        )
        for transform in self.transforms:
            image = transform(image)
        return image


@stepbench.setup
def loaded(workers=0, size=8000, augment=False, without=-1):
    loader = torch.utils.data.DataLoader(Packed(size, augment), 256, num_workers=workers)
    return stepbench.Workload(trainer(mlp(384, without)), data=loader)


@stepbench.setup
def parallel(straggler=True, without=-1, checks=False):
    if not dist.is_initialized():
        dist.init_process_group("gloo")
        atexit.register(dist.destroy_process_group)
    train = trainer(nn.parallel.DistributedDataParallel(mlp(256, without)))
    x, extra = torch.randn(1024, 256), torch.randn(256, 512)

    def step():
        if straggler and dist.get_rank() == 1:
            torch.sort(extra, dim=1)
        if checks and dist.get_rank() == 0:
            torch.topk(extra[:96], 400)
        train(x)

    return step
