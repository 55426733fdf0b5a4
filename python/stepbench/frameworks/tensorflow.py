"""TensorFlow, eager or with sessions, and so Keras on top of it."""

import gc
import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from stepbench import _core
from stepbench.frameworks.base import (
    THREAD_MARK,
    Framework,
    Request,
    TraceFile,
    Wait,
    loaded,
    patched,
    xplane_files,
)

# The default level, 2, leaves out more and more ops as TensorFlow learns that they are cheap.
_ALL_OPS = 3


class TensorFlow(Framework):
    name = "tensorflow"

    def in_use(self) -> bool:
        sessions = loaded("tensorflow.python.client.session", "_python_session_create_counter")
        return _runs_eagerly() or bool(
            sessions and sessions._python_session_create_counter.get_cell().value()
        )

    def uses_cupti(self) -> bool:
        return bool(sys.modules["tensorflow"].config.get_visible_devices("GPU"))

    def prefetches(self) -> bool:
        iterators = loaded("tensorflow.python.data.ops.iterator_ops", "OwnedIterator")
        kind = iterators and iterators.OwnedIterator
        return bool(kind) and any(type(each) is kind for each in gc.get_referrers(kind))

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

    def watch_compiles(self) -> AbstractContextManager[object] | None:
        # There is no public hook. Every tf.function trace goes through this function.
        name = "_create_concrete_function"
        tracing = loaded("tensorflow.python.eager.polymorphic_function.tracing_compilation", name)
        if tracing is None:
            return None
        create = getattr(tracing, name)

        def timed_create(*args: Any, **kwargs: Any) -> Any:
            start = time.monotonic_ns()
            function = create(*args, **kwargs)
            label = function.graph.name
            _core.record_past_span(f"trace {label}", "compile", start, time.monotonic_ns())
            _time_first_runs(function, label)
            return function

        return patched(tracing, name, timed_create)


def _runs_eagerly() -> bool:
    contexts = loaded("tensorflow.python.eager.context", "context_safe")
    return bool(contexts and getattr(contexts.context_safe(), "_initialized", False))


def _time_first_runs(function: Any, label: str) -> None:
    """A graph is optimised within its first run: what that takes beyond the second is compiling."""
    call = getattr(type(function), "_call_flat", None)
    if call is None:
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
