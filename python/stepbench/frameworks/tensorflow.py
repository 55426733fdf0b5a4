"""TensorFlow, eager or with sessions, and so Keras on top of it."""

import functools
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from stepbench import _core
from stepbench._findings import Aid, StepCosts
from stepbench._patching import patched
from stepbench.frameworks import tf_data
from stepbench.frameworks.base import (
    THREAD_MARK,
    Fetches,
    Framework,
    Hook,
    Private,
    Program,
    Request,
    TraceFile,
    Wait,
    timed_fetches,
    xplane_files,
)

# The default level, 2, leaves out more and more ops as TensorFlow learns that they are cheap.
_ALL_OPS = 3


def _private(module: str, path: str, purpose: str) -> Private:
    return Private(f"tensorflow.python.{module}", path, purpose, "tensorflow")


_HAS_RUN = "telling whether TensorFlow has run"
_TRACING = "timing TensorFlow's tracing"
_SESSIONS = _private("client.session", "_python_session_create_counter.get_cell", _HAS_RUN)
_CONTEXT = _private("eager.context", "context_safe", _HAS_RUN)
# There is no public hook. Every tf.function trace goes through this function.
_CREATE = _private(
    "eager.polymorphic_function.tracing_compilation", "_create_concrete_function", _TRACING
)
_CALL = _private(
    "eager.polymorphic_function.concrete_function", "ConcreteFunction._call_flat", _TRACING
)


class TensorFlow(Framework):
    name = "tensorflow"
    title = "TensorFlow"
    privates = _SESSIONS, _CONTEXT, tf_data.ITERATOR, _CREATE, _CALL

    def in_use(self) -> bool:
        sessions = _SESSIONS.get()
        return _runs_eagerly() or bool(sessions and sessions().value())

    def calibration(self) -> list[Program]:
        return _programs() if sys.modules["tensorflow"].executing_eagerly() else []

    def aids(self, costs: StepCosts) -> list[Aid]:
        if not sys.modules["tensorflow"].config.functions_run_eagerly():
            return []
        remedy = "Call tf.config.run_functions_eagerly(False)."
        return [Aid("run_functions_eagerly", remedy, "runs each tf.function op by op in Python")]

    def uses_cupti(self) -> bool:
        return bool(sys.modules["tensorflow"].config.get_visible_devices("GPU"))

    def on_other_device(self) -> bool:
        return self.uses_cupti()

    def prefetches(self) -> bool:
        return bool(tf_data.iterators())

    def fetches(self) -> AbstractContextManager[list[Fetches]]:
        return tf_data.watch()

    @contextmanager
    def counters(self) -> Iterator[dict[str, float]]:
        found: dict[str, float] = {}
        with tf_data.stage_times() as stages:
            yield found
        found |= stages
        if threads := sys.modules["tensorflow"].config.threading.get_intra_op_parallelism_threads():
            found["threads for ops"] = threads

    def waits(self, found_arrays: bool) -> list[Wait]:
        tf = sys.modules["tensorflow"]
        if not _runs_eagerly() or not tf.executing_eagerly():
            return []  # Session.run returns when its work is done
        if self.uses_cupti() or not tf.config.experimental.get_synchronous_execution():
            return [lambda _: tf.test.experimental.sync_devices()]
        return []

    @contextmanager
    def profile(self, request: Request) -> Iterator[list[TraceFile]]:
        profiler = sys.modules["tensorflow"].profiler.experimental
        options = profiler.ProfilerOptions(
            host_tracer_level=_ALL_OPS, python_tracer_level=0, device_tracer_level=int(request.gpu)
        )
        files: list[TraceFile] = []
        with profiler.Profile(str(request.folder), options):
            with profiler.Trace(THREAD_MARK):
                pass
            yield files
        files += xplane_files(request.folder)

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {"tracing": _watch_tracing, "input": lambda: timed_fetches(tf_data.ITERATOR.get())}


def _runs_eagerly() -> bool:
    if (context := _CONTEXT.get()) is None:
        return _CONTEXT.is_missing()
    return context() is not None and bool(getattr(context(), "_initialized", True))


@functools.cache
def _programs() -> list[Program]:
    """Many eager ops, and one graph of many ops, on one tiny tensor."""
    tf = sys.modules["tensorflow"]

    def chain(y: Any, pairs: int) -> Any:
        with tf.device("/CPU:0"):
            return functools.reduce(lambda z, _: tf.matmul(z, y) - y, range(pairs), y)

    with tf.device("/CPU:0"):
        x = tf.eye(4)
    graph = tf.function(lambda y: chain(y, 60), autograph=False)
    return [lambda: chain(x, 10).numpy(), lambda: graph(x).numpy()]


def _watch_tracing() -> Hook | None:
    if (create := _CREATE.get()) is None:
        return None

    def timed_create(*args: Any, **kwargs: Any) -> Any:
        start = time.monotonic_ns()
        function = create(*args, **kwargs)
        label = getattr(getattr(function, "graph", None), "name", "a tf.function")
        _core.record_past_span(f"trace {label}", "compile", start, time.monotonic_ns())
        _time_first_runs(function, label)
        return function

    return patched(sys.modules[_CREATE.module], _CREATE.path, timed_create)


def _time_first_runs(function: Any, label: str) -> None:
    """A graph is optimised within its first run: what that takes beyond the second is compiling."""
    if (call := _CALL.get()) is None:
        return
    alive = weakref.ref(function)
    runs: list[tuple[int, int]] = []

    def timed_call(*args: Any, **kwargs: Any) -> Any:
        start = time.monotonic_ns()
        outputs = call(alive(), *args, **kwargs)
        runs.append((start, time.monotonic_ns() - start))
        if len(runs) == 2:
            vars(alive()).pop("_call_flat", None)
            (start, first), (_, second) = runs
            if first > 2 * second:
                _core.record_past_span(
                    f"optimise {label}", "compile", start, start + first - second
                )
        return outputs

    function._call_flat = timed_call
