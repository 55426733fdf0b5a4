"""A PyTorch CNN that knows nothing of stepbench, and marks its steps for VTune.

bench record --step step -- python examples/record/torch_cnn.py
"""

import ittapi
import torch
from torch import nn

model = nn.Sequential(
    nn.Conv2d(3, 32, 3, padding=1),
    nn.GELU(),
    nn.Conv2d(32, 32, 3, padding=1),
    nn.GELU(),
    nn.AdaptiveAvgPool2d(1),
    nn.Flatten(),
    nn.Linear(32, 10),
)
images, labels = torch.randn(16, 3, 64, 64), torch.randint(10, (16,))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

for _ in range(20):
    with ittapi.task("step"):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
