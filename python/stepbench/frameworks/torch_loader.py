"""The stages of a DataLoader: in the step's own process, and in its workers."""

import functools
import mmap
import sys
import time
import types
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from stepbench import _core
from stepbench._patching import patched
from stepbench._probes import UNRECORDED, Probes, Site
from stepbench.frameworks.base import BACKGROUND_STAGE, Hook, Private

_PURPOSE = "timing a DataLoader's stages"
_WORKERS = Private(
    "torch.utils.data.dataloader", "_MultiProcessingDataLoaderIter", _PURPOSE, "torch.utils.data"
)
_BY_INDEX = Private(
    "torch.utils.data._utils.fetch", "_MapDatasetFetcher", _PURPOSE, "torch.utils.data"
)
_IN_ORDER = _BY_INDEX._replace(path="_IterableDatasetFetcher")
PRIVATES = _WORKERS, _WORKERS._replace(path=f"{_WORKERS.path}._get_data"), _BY_INDEX, _IN_ORDER

_MOST_TRANSFORMS = 60
_FUNCTIONS = types.FunctionType, types.BuiltinFunctionType, functools.partial


class _Transform(NamedTuple):
    name: str
    call: Any
    holder: Any
    """The list or the dict that has it, under `key`."""
    key: Any


def _transforms_in(owner: Any, seen: set[int], depth: int = 0) -> Iterator[_Transform]:
    """What a dataset keeps that can be called, also in the datasets and compositions within it."""
    holder: Any = owner if isinstance(owner, list | tuple) else getattr(owner, "__dict__", {})
    if depth > 8 or id(owner) in seen or len(holder) > 1000:
        return
    seen.add(id(owner))
    torch = sys.modules["torch"]
    if isinstance(owner, torch.nn.Sequential):
        holder = owner._modules
    for key, value in list(
        enumerate(holder) if isinstance(holder, list | tuple) else holder.items()
    ):
        kind = type(value)
        composed = isinstance(getattr(value, "__dict__", {}).get("transforms"), list | tuple)
        if composed or issubclass(
            kind, (list, tuple, torch.utils.data.Dataset, torch.nn.Sequential)
        ):
            yield from _transforms_in(value, seen, depth + 1)
        elif kind in _FUNCTIONS:
            if isinstance(holder, list | dict):
                yield _Transform(_name_of(value), value, holder, key)
        elif id(value) not in seen and _has_python_call(kind):
            seen.add(id(value))
            yield _Transform(kind.__name__, value, None, None)


def _has_python_call(kind: type) -> bool:
    call = next((vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base)), None)
    return isinstance(call, types.FunctionType | _core.TimedCall)


def _name_of(function: Any) -> str:
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__))


def _stages_of(dataset: Any, collate: Any) -> tuple[list[str], list[_Transform]]:
    """The names are those of the dataset, the collate function, and then each transform."""
    try:
        transforms = list(_transforms_in(dataset, set()))[:_MOST_TRANSFORMS]
    except Exception:  # an object that cannot be looked into stays part of the dataset's time
        transforms = []
    inner = dataset
    while isinstance(inner, sys.modules["torch"].utils.data.Subset):
        inner = inner.dataset
    in_order = isinstance(dataset, sys.modules["torch"].utils.data.IterableDataset)
    names = [
        f"{type(inner).__name__}.{'__iter__' if in_order else '__getitem__'}",
        f"collate: {_name_of(collate)}",
    ]
    counts: Counter[str] = Counter()
    for transform in transforms:
        counts[transform.name] += 1
        names.append(
            transform.name + (f" {counts[transform.name]}" if counts[transform.name] > 1 else "")
        )
    return names, transforms


def _put_back(holder: Any, key: Any, stand_in: Any) -> None:
    present = key in holder if isinstance(holder, dict) else key < len(holder)
    if present and holder[key] is stand_in:
        holder[key] = stand_in.__wrapped__


class _Stages:
    """An object keeps its identity and its class; only a plain function gets a stand-in."""

    def __init__(self, probes: Probes) -> None:
        self._probes = probes
        self._sites: dict[int, int] = {}
        self._kinds: set[type] = set()
        self._datasets: dict[int, int] = {}

    def describe(self, arguments: tuple[Any, ...], _: object) -> int:
        """Puts probes into a fetcher at its first call. Returns the site of its dataset."""
        fetcher, probes = arguments[0], self._probes
        if id(fetcher.dataset) not in self._datasets:
            names, transforms = _stages_of(fetcher.dataset, fetcher.collate_fn)
            sites = [probes.add(Site(name, "input")) for name in names]
            self._datasets[id(fetcher.dataset)] = sites[0]
            for transform, site in zip(transforms, sites[2:], strict=True):
                self._time(transform, site)
        site = self._datasets[id(fetcher.dataset)]
        self._time(_Transform("", fetcher.collate_fn, vars(fetcher), "collate_fn"), site + 1)
        return site

    def _time(self, transform: _Transform, site: int) -> None:
        probes, (_, call, holder, key) = self._probes, transform
        if holder is not None:
            holder[key] = probes.timed(call, site)
            probes.undo.callback(_put_back, holder, key, holder[key])
            return
        self._sites[id(call)] = site
        if type(call) not in self._kinds:
            self._kinds.add(type(call))
            probes.time_method(type(call), "__call__", self._site_of)

    def _site_of(self, arguments: tuple[Any, ...], _: object) -> int:
        return self._sites.get(id(arguments[0]), UNRECORDED)


def _fetchers() -> list[Any]:
    return [kind for kind in (_BY_INDEX.get(), _IN_ORDER.get()) if kind is not None]


def install(probes: Probes) -> None:
    stages = _Stages(probes)
    for kind in _fetchers():
        probes.time_method(kind, "fetch", stages.describe)


class _WorkerTimes:
    """Memory that forked workers add to: for each worker its batches, each stage's time, and its
    CPU time."""

    def __init__(self, loader: Any) -> None:
        self.workers: int = loader.num_workers
        self._names = _stages_of(loader.dataset, loader.collate_fn)[0]
        self._width = len(self._names) + 2
        self._cells = memoryview(mmap.mmap(-1, 8 * self._width * self.workers)).cast("q")

    def timed_fetch(self, fetch: Any) -> Callable[[Any, Any], Any]:
        probes = Probes()
        timed = probes.timed_by_object(fetch, _Stages(probes).describe)

        def fetch_in_worker(fetcher: Any, indices: Any) -> Any:
            worker = sys.modules["torch"].utils.data.get_worker_info()
            if worker is None or worker.id >= self.workers:
                return fetch(fetcher, indices)
            started_ns = time.process_time_ns()
            batch = timed(fetcher, indices)
            row = worker.id * self._width
            self._cells[row + self._width - 1] += time.process_time_ns() - started_ns
            times = probes.log.take_self_times()
            for site, time_ns in times.items():
                # The worker's own set-up may have added transforms, which count for the dataset.
                name = probes.sites[site].name
                self._cells[row + 1 + (self._names.index(name) if name in self._names else 0)] += (
                    time_ns
                )
            self._cells[row] += 1
            return batch

        return fetch_in_worker

    def per_batch(self) -> dict[str, float]:
        batches, *times, cpu_ns = (sum(self._cells[i :: self._width]) for i in range(self._width))
        if not batches:
            return {}
        return {"share of a worker's fetch on a CPU": cpu_ns / max(sum(times), 1)} | {
            BACKGROUND_STAGE + name: time_ns / batches
            for name, time_ns in zip(self._names, times, strict=True)
        }


class _Workers:
    def __init__(self) -> None:
        self.by_owner: weakref.WeakKeyDictionary[Any, _WorkerTimes] = weakref.WeakKeyDictionary()
        self.in_use: tuple[int, _WorkerTimes | None] | None = None


_workers = _Workers()


def watch_workers() -> Hook | None:
    return _watch(kind) if (kind := _WORKERS.get()) else None


@contextmanager
def _watch(kind: Any) -> Iterator[None]:
    start, get, stop = kind.__init__, kind._get_data, kind._shutdown_workers

    def timed_start(iterator: Any, loader: Any) -> None:
        if loader not in _workers.by_owner:
            _workers.by_owner[loader] = _WorkerTimes(loader)
        times = _workers.by_owner[iterator] = _workers.by_owner[loader]
        with ExitStack() as forking:  # only the workers keep these patches
            for fetcher in _fetchers():
                forking.enter_context(patched(fetcher, "fetch", times.timed_fetch(fetcher.fetch)))
            _core.fetch_stage("start workers", start, iterator, loader)

    def timed_get(iterator: Any) -> Any:
        _workers.in_use = iterator._num_workers, _workers.by_owner.get(iterator)
        first = not iterator._num_yielded
        name = "wait for an epoch's first batch" if first else "wait for workers"
        return _core.fetch_stage(name, get, iterator)

    def timed_stop(iterator: Any) -> None:
        _core.fetch_stage("stop workers", stop, iterator)

    with (
        patched(kind, "__init__", timed_start),
        patched(kind, "_get_data", timed_get),
        patched(kind, "_shutdown_workers", timed_stop),
    ):
        yield


@contextmanager
def counters() -> Iterator[dict[str, float]]:
    found: dict[str, float] = {}
    _workers.in_use = None
    yield found
    if _workers.in_use is not None:
        found["DataLoader workers"], times = _workers.in_use
        found |= times.per_batch() if times else {}
