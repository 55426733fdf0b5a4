"""A simple simulator of hosts, streams and bounded launch queues, which writes Kineto traces.

It shares no code and no assumed figure with the predictor. A change is made in the simulated
program itself, which is then run for many steps. Times are in microseconds.
"""

import json
import random
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, replace

LAUNCH, LATENCY, GAP, WAKE_UP = 5.0, 7.0, 1.2, 4.0
GRAPH_LAUNCH, GAP_IN_GRAPH = 16.0, 0.8
PAGEABLE_RATE, PINNED_RATE, PINNING_RATE = 7e3, 22e3, 9e3  # bytes a microsecond
HAND_OVER = 450.0
COMPUTE, NETWORK = 7, 20
GEMM, RELU, UPDATE = "ampere_sgemm_128x64_nn", "relu_elementwise_kernel", "adam_update_kernel"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"


@dataclass(frozen=True)
class Job:
    """A training loop. Each layer has `ops` pairs of a GEMM and a ReLU, forward and backward."""

    layers: int = 4
    ops: int = 5
    host: float = 20  # for one op, beside its launch
    gemm: float = 200
    relu: float = 20
    python: float = 300  # at the start of a step
    fetch: float = 0
    slow_fetch: float = 0  # more, for every fourth batch
    workers: int = 0
    upload: int = 0  # bytes
    pinned: bool = False
    item: str = ""  # where the loss is read: "end", "middle" or nowhere
    graph: bool = False
    without: int | None = None  # a layer
    ranks: int = 1
    all_reduce: float = 0  # for each layer
    straggle: float = 0  # more host time on the last rank
    slow_gpu: float = 1  # of the last rank
    depth: int = 1024
    records: bool = True  # whether the trace says what each wait was for

    def but(self, **changes):
        return replace(self, **changes)


class Rank:
    def __init__(self, job, number):
        self.job, self.number = job, number
        self.random = random.Random(number)
        self.now, self.events, self.recording, self.calls = 0.0, [], False, 0
        self.ends = defaultdict(list)  # by stream
        self.held = defaultdict(float)  # by stream: what its next work must wait for
        self.batches, self.taken = [], []

    def vary(self, time):
        return time * self.random.uniform(0.97, 1.03)

    def event(self, cat, name, start, end, stream=None, **args):
        if not self.recording:
            return
        place = {"pid": 1, "tid": 1} if stream is None else {"pid": 0, "tid": stream}
        args |= {} if stream is None else {"device": 0, "stream": stream}
        start_ts = start + 1e6 + 7e4 * self.number  # the hosts' clocks differ
        event = {
            "ph": "X",
            "cat": cat,
            "name": name,
            "ts": round(start_ts, 3),
            "dur": round(end - start, 3),
        }
        self.events.append(event | place | {"args": args})

    @contextmanager
    def range(self, cat, name):
        start = self.now
        self.now += 0.1
        yield
        self.now += 0.1
        self.event(cat, name, start, self.now)

    def call(self, name, until):
        self.calls += 1
        self.event("cuda_runtime", name, self.now, until, correlation=self.calls)
        self.now = until + 0.1

    def free(self, stream):
        return self.ends[stream][-1] if self.ends[stream] else 0.0

    def launch(self, stream):
        """Returns when the work can start."""
        ends = self.ends[stream]
        room = ends[-self.job.depth] if len(ends) >= self.job.depth else 0
        self.call("cudaLaunchKernel", max(self.now, room) + self.vary(LAUNCH))
        return max(self.now + LATENCY, self.free(stream) + GAP, self.held.pop(stream, 0) + GAP)

    def work(self, name, start, end, stream=COMPUTE, cat="kernel", **args):
        self.event(cat, name, start, end, stream, correlation=self.calls, **args)
        self.ends[stream].append(end)

    def kernel_time(self, time):
        return self.vary(time) * (self.job.slow_gpu if self.number == self.job.ranks - 1 else 1)

    def op(self, name, kernel, time):
        with self.range("cpu_op", name):
            self.now += self.vary(self.job.host) * 0.6
            start = self.launch(COMPUTE)
            self.work(kernel, start, start + self.kernel_time(time))
        self.now += self.vary(self.job.host) * 0.4

    def synchronise(self):
        start = self.now
        self.call("cudaStreamSynchronize", max(self.now, self.free(COMPUTE)) + WAKE_UP)
        if self.job.records:
            self.event(
                "cuda_sync",
                "Stream Sync",
                start,
                self.now,
                COMPUTE,
                correlation=self.calls,
                cuda_sync_kind="Stream Sync",
            )

    def wait_stream(self, waiting, awaited):
        self.call("cudaEventRecord", self.now + 1)
        self.call("cudaStreamWaitEvent", self.now + 1)
        self.held[waiting] = max(self.held[waiting], self.free(awaited))
        if self.job.records:
            self.event(
                "cuda_sync",
                "Stream Wait Event",
                self.now - 1,
                self.now - 0.5,
                waiting,
                correlation=self.calls,
                cuda_sync_kind="Stream Wait Event",
                wait_on_stream=awaited,
                wait_on_cuda_event_record_corr_id=self.calls - 1,
            )

    def item(self):
        with self.range("cpu_op", "aten::item"):
            start = max(self.now + LATENCY, self.free(COMPUTE) + GAP)
            self.call("cudaMemcpyAsync", start + 2 + WAKE_UP)
            self.work(
                "Memcpy DtoH (Device -> Pageable)", start, start + 2, cat="gpu_memcpy", bytes=4
            )
            self.synchronise()

    def upload(self):
        job = self.job
        with self.range("cpu_op", "aten::copy_"):
            start = max(self.now + 2 * LATENCY, self.free(COMPUTE) + GAP)
            end = start + self.vary(job.upload / (PINNED_RATE if job.pinned else PAGEABLE_RATE))
            self.call("cudaMemcpyAsync", self.now + 8 if job.pinned else end - 30)
            source = "Pinned" if job.pinned else "Pageable"
            self.work(
                f"Memcpy HtoD ({source} -> Device)", start, end, cat="gpu_memcpy", bytes=job.upload
            )
            if not job.pinned:
                self.synchronise()

    def fetch(self):
        job, number = self.job, len(self.taken)
        cost = self.vary(job.fetch + (job.slow_fetch if number % 4 == 3 else 0))
        kind = "_MultiProcessing" if job.workers else "_SingleProcess"
        with self.range("user_annotation", f"enumerate(DataLoader)#{kind}DataLoaderIter.__next__"):
            if job.workers:
                free = self.batches[-job.workers] if number >= job.workers else 0
                asked = self.taken[-2 * job.workers] if number >= 2 * job.workers else 0
                self.batches.append(max(free, asked) + cost + HAND_OVER)
                self.now = max(self.now, self.batches[-1]) + HAND_OVER
            else:
                self.now += cost + (job.upload / PINNING_RATE if job.pinned else 0)
        self.taken.append(self.now)

    def layer(self, number, backward):
        job = self.job
        if backward:
            for i in range(job.ops):
                with self.range("cpu_op", "autograd::engine::evaluate_function: MmBackward0"):
                    self.flow("f", number, i)
                    self.op("aten::threshold_backward", RELU, job.relu)
                    self.op("aten::mm", GEMM, 2 * job.gemm)
            return
        with self.range("user_annotation", f"layer: blocks.{number} (Block)"):
            for i in range(job.ops):
                self.now += 0.1
                self.flow("s", number, i)
                self.op("aten::mm", GEMM, job.gemm)
                self.op("aten::relu", RELU, job.relu)

    def flow(self, end, layer, op):
        if self.recording:
            key = (self.step * self.job.layers + layer) * self.job.ops + op + 1
            time = round(self.now + 1e6 + 7e4 * self.number, 3)
            self.events.append(
                {
                    "ph": end,
                    "cat": "fwdbwd",
                    "name": "fwdbwd",
                    "id": key,
                    "pid": 1,
                    "tid": 1,
                    "ts": time,
                    "bp": "e",
                }
            )

    def replay_graph(self, layers):
        job = self.job
        self.call("cudaGraphLaunch", self.now + GRAPH_LAUNCH)
        start = max(self.now + LATENCY, self.free(COMPUTE) + GAP)
        kernels = [(GEMM, job.gemm), (RELU, job.relu), (RELU, job.relu), (GEMM, 2 * job.gemm)]
        for name, time in kernels * job.ops * len(layers) + [(UPDATE, job.relu)]:
            end = start + self.kernel_time(time)
            self.event("kernel", name, start, end, COMPUTE, correlation=self.calls)
            start = end + GAP_IN_GRAPH
        self.ends[COMPUTE].append(end)


def _all_reduce(ranks):
    starts = []
    for rank in ranks:
        with rank.range("user_annotation", "nccl:all_reduce"):
            rank.wait_stream(NETWORK, COMPUTE)
            starts.append(rank.launch(NETWORK))
    end = max(starts) + ranks[0].vary(ranks[0].job.all_reduce)
    for rank, start in zip(ranks, starts, strict=True):
        rank.work(ALL_REDUCE, start, end, NETWORK)


def _step(job, ranks):
    layers = [number for number in range(job.layers) if number != job.without]
    for rank in ranks:
        rank.now += rank.vary(job.python + (job.straggle if rank is ranks[-1] else 0))
        if job.fetch:
            rank.fetch()
        if job.upload:
            rank.upload()
        if job.graph:
            rank.replay_graph(layers)
            continue
        for number in layers:
            rank.layer(number, False)
        if job.item == "middle":
            rank.item()
    for number in [] if job.graph else reversed(layers):
        for rank in ranks:
            rank.layer(number, True)
        if job.all_reduce:
            _all_reduce(ranks)
    for rank in ranks:
        if job.all_reduce:
            rank.wait_stream(COMPUTE, NETWORK)
        if not job.graph:
            rank.op("aten::_fused_adam_", UPDATE, job.relu)
        if job.item == "end":
            rank.item()
        rank.now += 5


def _run(job, ranks, first, count):
    for number in range(first, first + count):
        starts = [rank.now for rank in ranks]
        for rank in ranks:
            rank.step = number
        _step(job, ranks)
        for rank, start in zip(ranks, starts, strict=True):
            rank.event("user_annotation", f"ProfilerStep#{number}", start, rank.now)
    return max(max(rank.now, rank.free(COMPUTE)) for rank in ranks)


def period_ns(job, steps=48):
    """The steady period of the job."""
    ranks = [Rank(job, number) for number in range(job.ranks)]
    warm = _run(job, ranks, 0, steps // 2)
    return 1000 * (_run(job, ranks, steps // 2, steps) - warm) / steps


def write_trace(job, folder, steps=4, warm_up=8):
    """Returns the trace file, or the folder of the ranks' files.

    As with a real profiler, work that was queued earlier is there without its launch.
    """
    ranks = [Rank(job, number) for number in range(job.ranks)]
    for rank in ranks:
        rank.recording = True
    _run(job, ranks, 0, warm_up)
    for rank in ranks:
        start = rank.now + 1e6 + 7e4 * rank.number
        rank.events = [
            e
            for e in rank.events
            if e["pid"] == 0 and e["cat"] != "cuda_sync" and e["ts"] + e["dur"] > start
        ]
    _run(job, ranks, warm_up, steps)
    folder.mkdir(parents=True, exist_ok=True)
    for rank in ranks:
        trace = {
            "schemaVersion": 1,
            "deviceProperties": [{"id": 0, "name": "NVIDIA A100 (simulated)"}],
            "traceEvents": rank.events,
        }
        if job.ranks > 1:
            trace["distributedInfo"] = {
                "backend": "nccl",
                "rank": rank.number,
                "world_size": job.ranks,
            }
        (folder / f"rank-{rank.number}.json").write_text(json.dumps(trace))
    return folder if job.ranks > 1 else folder / "rank-0.json"
