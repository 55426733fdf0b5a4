"""A PyTorch training job on Fashion-MNIST, with DataLoader workers, dropout and checkpoints.

`training_job.py TASK ARGUMENT…` calls the function TASK below, and prints its result as JSON.
"""

import contextlib
import functools
import gzip
import hashlib
import itertools
import json
import mmap
import os
import random
import signal
import sys
import time
from pathlib import Path

import torch
from torch import nn

import stepbench
from stepbench._cli import main as bench

IMAGES = Path("/usr/share/datasets/fashion-mnist")
OWN_DATA = Path.home() / "data"
FAR = (10**8, 10**8 + 19)


@functools.cache
def dataset():
    def read(name, header):
        data = bytearray(gzip.decompress((IMAGES / f"t10k-{name}-ubyte.gz").read_bytes()))
        return torch.frombuffer(data, dtype=torch.uint8, offset=header)

    images = read("images-idx3", 16).view(-1, 1, 28, 28)[:9984] / 255
    return torch.utils.data.TensorDataset(images, read("labels-idx1", 8)[:9984].long())


class Job:
    def __init__(self, tiny=False):
        torch.manual_seed(0)
        layers = [nn.Conv2d(1, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Dropout(0.1)]
        self.model = nn.Sequential(
            *([] if tiny else layers), nn.Flatten(), nn.Linear(784 if tiny else 1352, 10)
        )
        self.optimizer = torch.optim.SGD(self.model.parameters(), 0.01, momentum=0.9)
        self.loader = torch.utils.data.DataLoader(dataset(), 64, shuffle=True, num_workers=2)
        self.steps = 0

    def batches(self):
        return itertools.chain.from_iterable(itertools.repeat(self.loader))

    def train(self, batch):
        self.optimizer.zero_grad()
        loss = nn.functional.cross_entropy(self.model(batch[0]), batch[1])
        loss.backward()
        self.optimizer.step()
        self.steps += 1
        if self.steps % 100 == 0:
            torch.save(self.model.state_dict(), f"checkpoint-{os.getpid()}.pt")
        return loss.item()


def losses(way):
    """Those of 400 steps, over three epochs, and a digest of the last checkpoint's weights."""
    job = Job()
    batches = itertools.islice(job.batches(), 400)
    if way == "step":
        seen = []
        with stepbench.Profiler(steps=(140, 170), quiet=True) as profiler:
            for batch in batches:
                seen.append(job.train(batch))
                profiler.step()
    elif way == "iterate":
        with stepbench.Profiler(steps=(90, 110), quiet=True, collect="hotspots") as profiler:
            seen = [job.train(batch) for batch in profiler.iterate(batches)]
    else:
        seen = [job.train(each) for each in (stepbench.profile(batches) if way else batches)]
    weights = torch.load(f"checkpoint-{os.getpid()}.pt").values()
    return seen, hashlib.sha256(b"".join(each.numpy().tobytes() for each in weights)).hexdigest()


def turns(where):
    """Trains for 20 pairs of steps at each line of standard input, and prints their times.

    One step of a pair takes its batch through the profiler and the other directly, in random order.
    A step's times are its whole, and the part that is neither training nor the loader's.
    """
    job = Job()
    batches, loader_ns = job.batches(), []

    def fetch():
        start = time.perf_counter_ns()
        batch = next(batches)
        loader_ns.append(time.perf_counter_ns() - start)
        return batch

    direct = watched = iter(fetch, None)
    if where != "without":
        watched = stepbench.profile(direct, steps=FAR if where == "before" else (30, 49))

    def timed_step(source):
        start = time.perf_counter_ns()
        batch = next(source)
        fetched = time.perf_counter_ns()
        job.train(batch)
        del batch
        return {"step": time.perf_counter_ns() - start, "own": fetched - start - loader_ns.pop()}

    def timed_pair():
        sides = random.sample([("watched", watched), ("direct", direct)], 2)
        return {side: timed_step(source) for side, source in sides}

    for count in itertools.chain([75], (20 for _ in sys.stdin)):
        print(json.dumps([timed_pair() for _ in range(count)]), flush=True)


def memory():
    """Resident bytes after 100,000 steps and a million, of a linear model on single images."""
    job, sizes = Job(tiny=True), []
    job.loader = torch.utils.data.DataLoader(
        dataset(), 2496, num_workers=2, persistent_workers=True
    )
    singles = (pair for x, y in job.batches() for pair in zip(x.split(1), y.split(1), strict=True))
    for batch in stepbench.profile(itertools.islice(singles, 10**6), steps=FAR):
        with stepbench.span(f"step {job.steps}", "group"):
            job.train(batch)
        if job.steps in (10**5, 10**6):
            status = Path("/proc/self/status").read_text().split()
            kib = sum(int(status[status.index(key) + 1]) for key in ("RssAnon:", "RssFile:"))
            sizes.append(1024 * kib)
    return sizes


finished = mmap.mmap(-1, 8)
"""How many steps the process that is being killed has finished."""


@stepbench.setup
def workload(token="", source="", data=OWN_DATA):
    job = Job()

    def step(batch):
        with stepbench.span(f"{source} {data} {token}", "group"):
            job.train(batch)
        finished[:] = job.steps.to_bytes(8, "little")

    return stepbench.Workload(step, data=job.loader)


def measure_by(way):
    """Each way has 100 steps that are warm-up or samples, and then traces and saves."""
    if way == "bench":
        sys.modules["job"] = sys.modules["__main__"]
        sys.argv = [
            "bench",
            "--workload",
            "job:workload",
            "--warmup",
            "5",
            "--iters",
            "95",
            "--traced-iters",
            "30",
        ]
        bench()
    elif way == "run":
        with contextlib.suppress(KeyboardInterrupt):
            stepbench.run(workload, warmup=5, iters=95, traced_iters=30).save("runs/whole")
    else:
        made = workload()
        for batch in stepbench.profile(made.data, steps=(101, 130)):
            made.step(batch)


def killed_run(way, folder, number, delay_s):
    """Returns how many steps it had finished, and how long it had lived since its first."""
    finished[:] = bytes(8)
    os.makedirs(folder)
    child = os.fork()
    if child == 0:
        os.setpgid(0, 0)
        os.chdir(folder)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        measure_by(way)
        os._exit(0)
    while not any(finished[:]):
        time.sleep(0.001)
    start = time.monotonic()
    if number:
        time.sleep(delay_s)
        done = int.from_bytes(finished[:], "little")
        os.kill(child, number)
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    lived_s = time.monotonic() - start
    os.killpg(child, signal.SIGKILL)  # its DataLoader workers
    os.waitpid(child, 0)
    return (done if number else 0), lived_s


def kills(trials, *names):
    """For each signal: a folder for each trial, with the steps that were finished before it."""
    dataset()
    torch.optim.SGD([torch.zeros(1, requires_grad=True)])  # its imports take a second
    ways, moments = ("bench", "run", "loop"), random.Random(15)
    lasts_s = {way: killed_run(way, f"whole-{way}", 0, 0)[1] for way in ways}
    return {
        name: {
            f"{name}-{i}": killed_run(
                way, f"{name}-{i}", getattr(signal, name), moments.uniform(0, lasts_s[way])
            )[0]
            for i, way in zip(range(int(trials)), itertools.cycle(ways))
        }
        for name in names
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
