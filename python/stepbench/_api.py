"""The commands of `bench`, as functions."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

from stepbench import _core
from stepbench._core import Result
from stepbench._errors import interrupts_to_core
from stepbench._loader import Spec, spec_of
from stepbench._workload import Workload

Step = Callable[..., Any] | Workload
Count = int | Literal["auto"]
Time = float | str
"""Seconds, or text with a unit: "500ms"."""


def run(
    step: Step,
    warmup: Count = "auto",
    iters: Count = "auto",
    *,
    data: Iterable[Any] | None = None,
    wait: Callable[[Any], object] | None = None,
    name: str | None = None,
    ops: bool | None = None,
    sample: bool | None = None,
    precision: float | str | None = None,
    max_warmup: Time | None = None,
    max_time: Time | None = None,
    calls_per_sample: Count = "auto",
    cold_cache: bool = False,
    trace: bool = True,
    trace_steps: tuple[int, int] | None = None,
    trace_cap: int | str | None = None,
    traced_iters: Count = "auto",
    collect: str | Iterable[str] = (),
) -> Result:
    """Warms `step` up, times `iters` calls, and traces further calls to explain that time.

    `data`, `wait`, `ops` and `sample` are as in Workload, and the rest as the flags of `bench run`.
    What the step raises comes through, with the samples so far as its `partial_result`.
    """
    return _core.run(
        _spec(step, name, data=data, wait=wait, ops=ops, sample=sample),
        _flags(
            warmup=warmup,
            iters=iters,
            precision=precision,
            max_warmup=_time(max_warmup),
            max_time=_time(max_time),
            calls_per_sample=calls_per_sample,
            cold_cache=cold_cache,
            no_trace=not trace,
            trace_steps=trace_steps and ",".join(map(str, trace_steps)),
            trace_cap=trace_cap,
            collect=comma_list(collect) or None,
            traced_iters=traced_iters,
        ),
    )


def compare(
    *arms: Step | Mapping[str, Step],
    data: Iterable[Any] | None = None,
    budget: Time | None = None,
    warmup: Count = "auto",
    statistic: Literal["auto", "median", "mean"] = "auto",
    trace: bool = True,
) -> Result:
    """Compares each further step with the first, in shuffled paired blocks within this process.

    Give the steps one by one, or as a mapping from their names. Each iterates `data` for itself.
    """
    specs: list[Spec] = []
    for arm in arms:
        named = arm.items() if isinstance(arm, Mapping) else [(None, arm)]
        specs += [
            _spec(step, None if name is None else str(name), data=data) for name, step in named
        ]
    if len({spec.name for spec in specs}) < len(specs):
        specs = [spec._replace(name=f"{spec.name} {i}") for i, spec in enumerate(specs, 1)]
    return _core.compare(
        specs, _flags(budget=_time(budget), warmup=warmup, statistic=statistic, no_trace=not trace)
    )


def latency(
    step: Step,
    scenario: Literal["auto", "single", "server", "offline"] = "auto",
    *,
    data: Iterable[Any] | None = None,
    wait: Callable[[Any], object] | None = None,
    name: str | None = None,
    rate: float | None = None,
    concurrency: int = 1,
    duration: Time | None = None,
    iters: int | None = None,
    slo: str | None = None,
    warmup: Count = "auto",
    trace: bool = True,
    traced_iters: Count = "auto",
) -> Result:
    """Measures `step` as a query, with the options of `bench latency`.

    With `concurrency`, threads call the same step at once; a set-up function makes one for each.
    """
    flags = _flags(
        scenario=scenario,
        rate=rate,
        concurrency=concurrency,
        duration=_time(duration),
        iters=iters,
        slo=slo,
        warmup=warmup,
        no_trace=not trace,
        traced_iters=traced_iters,
    )
    batches = step.data if data is None and isinstance(step, Workload) else data
    if concurrency != 1 and isinstance(batches, Iterator):
        data = _OneAtATime(batches)
    with interrupts_to_core():
        return _core.latency(_spec(step, name, data=data, wait=wait), flags)


def analyze(
    *traces: str | os.PathLike[str],
    step: str | None = None,
    wall: Time | None = None,
) -> Result:
    """The ledger of trace files, run folders or a job's folder of ranks, as by `bench analyze`."""
    return _core.analyze(list(traces), _flags(step=step, wall=_time(wall)))


def comma_list(names: str | Iterable[str]) -> str:
    return names if isinstance(names, str) else ",".join(names)


class _OneAtATime:
    """An iterator that threads can share. A generator refuses a second caller."""

    def __init__(self, batches: Iterator[Any]) -> None:
        self._batches = batches
        self._lock = threading.Lock()

    def __iter__(self) -> "_OneAtATime":
        return self

    def __next__(self) -> Any:
        with self._lock:
            return next(self._batches)


def _spec(step: Step, name: str | None, **changes: Any) -> Spec:
    function = step.step if isinstance(step, Workload) else step
    own_name = getattr(function, "__name__", type(function).__name__)
    given = {key: value for key, value in changes.items() if value is not None}
    return spec_of(step, name or ("step" if own_name == "<lambda>" else own_name), **given)


def _flags(**options: object) -> dict[str, str]:
    return {
        key.replace("_", "-"): str(value) for key, value in options.items() if value is not None
    }


def _time(time: Time | None) -> str | None:
    return time if time is None or isinstance(time, str) else f"{time}s"
