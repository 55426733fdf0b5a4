"""Reports on steps 50 to 69 of an existing PyTorch loop, on synthetic data, as it goes on."""

import torch

import stepbench

examples = torch.utils.data.TensorDataset(torch.rand(5120, 784), torch.randint(10, [5120]))
loader = torch.utils.data.DataLoader(examples, batch_size=128, shuffle=True)
model = torch.nn.Sequential(torch.nn.Linear(784, 128), torch.nn.ReLU(), torch.nn.Linear(128, 10))
optimizer = torch.optim.Adam(model.parameters())

with stepbench.Profiler(steps=(50, 69)) as profiler:
    for epoch in range(3):
        for images, labels in profiler.iterate(loader):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}")
