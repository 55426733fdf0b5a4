"""Real architectures with random weights and synthetic data, and their FLOPs on paper.

A count is that of a training step: the matrix products of the forward pass, and twice those for
the backward pass, less the first layer's gradient for its input where that is data.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional


class Model(NamedTuple):
    module: nn.Module
    loss: Callable
    flops: float
    a_layer: str


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.relu = nn.ReLU(inplace=True)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = None
        if stride > 1:
            shrink = nn.Conv2d(inputs, outputs, 1, stride, bias=False)
            self.downsample = nn.Sequential(shrink, nn.BatchNorm2d(outputs))

    def forward(self, x):
        y = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        return self.relu(y + (x if self.downsample is None else self.downsample(x)))


class ResNet18(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.relu = nn.ReLU(inplace=True)
        self.maxpool = nn.MaxPool2d(3, 2, 1)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(Residual(max(width // 2, 64), width), Residual(width, width))
            for width in (64, 128, 256, 512)
        )
        self.fc = nn.Linear(512, 1000)

    def forward(self, x):
        x = self.maxpool(self.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


def resnet18(batch=2):
    """torchvision lists 1.814 billion multiply-adds for an image of 224 by 224."""
    model, images, labels = ResNet18(), torch.randn(batch, 3, 224, 224), torch.arange(batch)
    flops = 2 * batch * (3 * 1.814e9 - 112 * 112 * 64 * 147)
    return Model(
        model, lambda: functional.cross_entropy(model(images), labels), flops, "layer3.1.bn1"
    )


class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm1, self.attn, self.norm2 = (
            nn.LayerNorm(width),
            Attention(width),
            nn.LayerNorm(width),
        )
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        x = x + self.attn(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class Gpt(nn.Module):
    def __init__(self, width=128, depth=4, words=512):
        super().__init__()
        self.embed = nn.Embedding(words, width)
        self.layers = nn.ModuleList(Block(width) for _ in range(depth))
        self.head = nn.Linear(width, words)

    def forward(self, tokens):
        x = self.embed(tokens)
        for layer in self.layers:
            x = layer(x)
        return self.head(x)


def transformer_flops(tokens, length, width, depth):
    """Appendix B of the PaLM paper: 6 for each weight, and 12 L H Q T for attention."""
    return tokens * depth * (6 * 12 * width**2 + 12 * width * length)


def gpt(batch=4, length=128, width=128, depth=4):
    model, tokens = Gpt(width, depth), torch.randint(512, (batch, length))
    flops = (
        transformer_flops(batch * length, length, width, depth) + 6 * tokens.numel() * width * 512
    )

    def loss():
        return functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())

    return Model(model, loss, flops, "layers.2.norm2")


def distilbert(batch=2, length=64):
    import transformers

    model = transformers.DistilBertForSequenceClassification(transformers.DistilBertConfig())
    tokens, labels = torch.randint(30_000, (batch, length)), torch.zeros(batch, dtype=torch.long)
    flops = transformer_flops(batch * length, length, 768, 6) + 6 * batch * 768 * (768 + 2)
    layer = "distilbert.transformer.layer.4.sa_layer_norm"
    return Model(model, lambda: model(tokens, labels=labels).loss, flops, layer)


def training_step(model, optimizer=torch.optim.SGD):
    optimizer = optimizer(model.module.parameters(), lr=1e-4)

    def step(*_):
        optimizer.zero_grad()
        loss = model.loss()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step
