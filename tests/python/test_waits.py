"""Work that has not finished is never timed as fast."""

import asyncio
import collections
import dataclasses
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import pytest

import stepbench

BARE = {"warmup": 1, "iters": 5, "trace": False}


@dataclasses.dataclass(slots=True)
class Batch:
    loss: float
    upload: object


class Handle:
    def __init__(self, work):
        self.me, self.work = self, work


@pytest.fixture
def later():
    with ThreadPoolExecutor(1) as pool:
        yield lambda work=lambda: time.sleep(0.005): pool.submit(work)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda work: [work],
        lambda work: {"loss": 0.5, "more": (None, {work})},
        lambda work: collections.deque([*range(500), [work], *range(500)]),
        lambda work: Batch(0.5, work),
        Handle,
    ],
)
def test_a_future_is_waited_for_wherever_it_lies(later, wrap):
    assert min(stepbench.run(lambda: wrap(later()), **BARE).samples_ns) >= 5e6


def test_a_future_is_waited_for_on_whichever_call_returns_one(later):
    calls = itertools.count()
    result = stepbench.run(lambda: [later() if next(calls) > 2 else None], **BARE)
    assert min(result.samples_ns[2:]) >= 5e6


def test_the_loop_profiler_waits_too(later):
    with stepbench.Profiler(steps=(10, 12), save=False, quiet=True, sample=False) as profiler:
        for step in range(20):
            profiler.step({"upload": later()} if step else None)
    assert min(profiler.result.samples_ns) >= 5e6


def test_a_future_of_a_future_a_pools_result_and_a_thread_are_waited_for(later):
    def thread():
        started = threading.Thread(target=time.sleep, args=(0.005,))
        started.start()
        return started

    with ThreadPool(1) as pool:
        for step in (lambda: later(later), lambda: pool.apply_async(time.sleep, (0.005,)), thread):
            assert min(stepbench.run(step, **BARE).samples_ns) >= 4.9e6


def test_a_thread_that_a_returned_object_keeps_is_not_waited_for():
    stop = threading.Event()
    logger = threading.Thread(target=stop.wait, args=(20,))
    logger.start()
    stepbench.run(lambda: Handle(logger), **BARE)
    assert logger.is_alive()
    stop.set()


def test_a_task_that_a_returned_object_keeps_for_good_is_not_waited_for(later):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as server:
        serving = server.submit(stop.wait, 20)
        samples_ns = stepbench.run(lambda: Handle([serving, later()]), **BARE).samples_ns
        assert not serving.done() and min(samples_ns) >= 5e6
        stop.set()


def test_a_loop_keeps_its_own_generators():
    with stepbench.Profiler(steps=(10, 12), save=False, quiet=True, sample=False) as profiler:
        for _ in range(20):
            profiler.step({"rows": (row for row in range(3))})
    assert profiler.result.to_dict()["complete"]


def test_searching_a_large_result_is_not_part_of_the_step():
    cache = [(i, [i]) for i in range(30_000)]
    start = time.perf_counter_ns()
    result = stepbench.run(lambda: cache, **BARE)
    assert min(result.samples_ns) < (time.perf_counter_ns() - start) / 6 / 50


class Awaitable:
    def __await__(self):
        return asyncio.sleep(0.005).__await__()


async def stream():
    yield await asyncio.sleep(0.005)


@pytest.mark.parametrize(
    "step",
    [
        Awaitable,
        lambda: [stream()],
        lambda: asyncio.sleep(0.005),
        lambda: {"reply": asyncio.sleep(0.005)},
    ],
)
def test_work_that_needs_an_event_loop_is_refused(step):
    with pytest.raises(stepbench.InputError, match="run_until_complete"):
        stepbench.run(step, **BARE)


def test_in_a_notebook_a_task_is_refused_and_the_advice_works():
    async def cell():
        with pytest.raises(stepbench.InputError, match="unfinished Task"):
            stepbench.run(lambda: asyncio.ensure_future(asyncio.sleep(0.005)), **BARE)
        loop = asyncio.new_event_loop()
        result = await asyncio.to_thread(
            stepbench.run, lambda: loop.run_until_complete(asyncio.sleep(0.005)), **BARE
        )
        loop.close()
        return result

    assert min(asyncio.run(cell()).samples_ns) >= 4e6


def test_reset_runs_before_each_step_and_the_step_counts_its_items():
    cache, lengths = [], set()

    def step():
        cache.append(0)
        lengths.add(len(cache))
        stepbench.count_items(32)

    workload = stepbench.Workload(step, reset=cache.clear, items="tokens")
    result = stepbench.run(workload, warmup=3, iters=20, traced_iters=5).to_dict()
    assert lengths == {1}
    assert result["throughput"]["unit"] == "tokens"
    assert result["throughput"]["per_second"] == pytest.approx(
        32e9 / result["stats"]["mean_ns"], 0.2
    )
    with pytest.raises(stepbench.InputError, match="0 or more"):
        stepbench.count_items(float("nan"))


def test_a_loop_counts_the_items_of_its_measured_steps():
    with stepbench.Profiler(steps=(10, 14), save=False, quiet=True, sample=False) as profiler:
        for step in range(20):
            stepbench.count_items(step, "tokens")
            time.sleep(0.002)
            profiler.step()
    result = profiler.result.to_dict()
    assert result["throughput"]["unit"] == "tokens"
    tokens = result["throughput"]["per_second"] * result["stats"]["mean_ns"] / 1e9
    assert 5 <= tokens <= 7  # steps 4 to 8, of which a disturbed one may be set apart
