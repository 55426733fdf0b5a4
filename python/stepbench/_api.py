"""The commands of `bench`, as functions."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal

from stepbench import _arms, _core, _fresh
from stepbench._core import Result
from stepbench._errors import InputError
from stepbench._loader import Spec, spec_of, taking_bytes
from stepbench._options import with_keywords_of
from stepbench._signals import interruptible, interrupts_to_core
from stepbench._thread_modes import with_callers_modes
from stepbench._workload import Workload

Step = Callable[..., Any] | Workload
Count = int | Literal["auto"]


@with_keywords_of("run")
def run(
    step: Step,
    warmup: Count = "auto",
    iters: Count = "auto",
    *,
    data: Iterable[Any] | None = None,
    wait: Callable[[Any], object] | None = None,
    reset: Callable[[], object] | None = None,
    name: str | None = None,
    ops: bool | None = None,
    sample: bool | None = None,
    **options: object,
) -> Result:
    """Warms `step` up, times `iters` calls, and traces further calls to explain that time.

    `data`, `wait`, `reset`, `ops` and `sample` are as in Workload, and the rest as the flags of
    `bench run`. What the step raises comes through, with the samples so far as its
    `partial_result`.
    """
    make_spec = functools.partial(
        _spec, step, name, data=data, wait=wait, reset=reset, ops=ops, sample=sample
    )
    spec = make_spec()
    _fresh.note_measurement(spec)
    with ExitStack() as cleanup:
        keywords = {"warmup": warmup, "iters": iters, **options}
        return _core.run(spec, keywords, lambda: _fresh.hand_over(make_spec, cleanup))


@with_keywords_of("compare")
def compare(
    *arms: Step | str | Mapping[str, Step | str],
    data: Iterable[Any] | None = None,
    wait: Callable[[Any], object] | None = None,
    reset: Callable[[], object] | None = None,
    ops: bool | None = None,
    sample: bool | None = None,
    **options: object,
) -> Result:
    """Compares each further step with the first, in shuffled paired blocks.

    Give the steps one by one, or as a mapping from their names. Each iterates `data` for itself.
    Functions run in this process. Steps that are named as "FILE.py:FUNCTION" run in fresh
    processes, as in `bench compare`, which shows smaller differences.
    """
    _fresh.note_measurement()
    changes = {"data": data, "wait": wait, "reset": reset, "ops": ops, "sample": sample}
    named: list[tuple[str | None, Any]] = []
    for arm in arms:
        named += (
            [(str(key), arm[key]) for key in arm] if isinstance(arm, Mapping) else [(None, arm)]
        )
    if any(isinstance(step, str) for _, step in named):
        return _compare_files(named, changes, options)
    specs = [_arms.as_arm(_spec(step, name, **changes)) for name, step in named]
    if len({spec.name for spec in specs}) < len(specs):
        specs = [spec._replace(name=f"{spec.name} {i}") for i, spec in enumerate(specs, 1)]
    return _core.compare(specs, options)


def _compare_files(
    named: list[tuple[str | None, Any]], changes: Mapping[str, object], options: dict[str, object]
) -> Result:
    if not all(isinstance(step, str) for _, step in named):
        raise InputError('give all the steps as functions, or all as "FILE.py:FUNCTION"')
    for key, value in changes.items():
        if value is not None:
            raise InputError(f"{key}: a step from a file takes this from its own Workload")
    arms = [(name or step, os.fsencode(step)) for name, step in named]

    def load(name: str, arguments: tuple[str, ...]) -> Spec:
        return _with_ctrl_c(interruptible(_arms.load_arm)(name, arguments))

    with interrupts_to_core():
        return _core.compare_files(arms, options, _fresh.bench_command(), taking_bytes(load))


@with_keywords_of("latency")
def latency(
    step: Step,
    scenario: Literal["auto", "single", "server", "offline"] = "auto",
    *,
    data: Iterable[Any] | None = None,
    wait: Callable[[Any], object] | None = None,
    reset: Callable[[], object] | None = None,
    name: str | None = None,
    ops: bool | None = None,
    sample: bool | None = None,
    **options: object,
) -> Result:
    """Measures `step` as a query, with the options of `bench latency`.

    With `concurrency`, threads call the same step at once; a set-up function makes one for each.
    """
    _fresh.note_measurement()
    batches = step.data if data is None and isinstance(step, Workload) else data
    if options.get("concurrency", 1) != 1 and isinstance(batches, Iterator):
        data = _OneAtATime(batches)
    spec = _spec(step, name, data=data, wait=wait, reset=reset, ops=ops, sample=sample)
    with interrupts_to_core():
        return _core.latency(
            _with_ctrl_c(with_callers_modes(spec)), {"scenario": scenario, **options}
        )


@with_keywords_of("analyze")
def analyze(*traces: str | os.PathLike[str], **options: object) -> Result:
    """The ledger of trace files, run folders or a job's folder of ranks, as by `bench analyze`."""
    return _core.analyze(list(traces), options)


@with_keywords_of("whatif")
def whatif(
    source: Result | str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *changes: str,
    change: str | Iterable[str] = (),
    **options: object,
) -> Result:
    """Predicts the step after each change, as `bench whatif` does; see the result's `what_if`.

    `source` is a result, a run folder, or one or more traces. The changes may also be given as
    `change`. With none, it lists those that gain most. Raises InputError where the trace cannot
    support a prediction.
    """
    asked = [*changes, *([change] if isinstance(change, str) else change)]
    if not all(isinstance(each, str) for each in asked):
        raise InputError('give each change as text of its own, as in whatif(run, "workers=4")')
    if isinstance(source, Result):
        return _core.whatif_of_result(source, asked, options)
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    return _core.whatif_of_paths(paths, asked, options)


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


_OF_WORKLOAD = "data", "wait", "reset", "ops", "sample"


def spec_with(step: Step, name: str, options: Mapping[str, Any]) -> Spec:
    """For those of `run`'s keywords that belong to the workload."""
    return _spec(step, name, **{key: options.get(key) for key in _OF_WORKLOAD})


def core_options(options: Mapping[str, Any]) -> dict[str, object]:
    """The others."""
    return {key: value for key, value in options.items() if key not in _OF_WORKLOAD}


def _with_ctrl_c(spec: Spec) -> Spec:
    return spec._replace(make=interruptible(spec.make))


def _spec(step: Step, name: str | None, **changes: Any) -> Spec:
    function = step.step if isinstance(step, Workload) else step
    own_name = getattr(function, "__name__", type(function).__name__)
    given = {key: value for key, value in changes.items() if value is not None}
    return spec_of(step, name or ("step" if own_name == "<lambda>" else own_name), **given)
