"""JAX, whose calls return before their work is done."""

import sys
import time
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
    xplane_files,
)

_COMPILE_STAGES = {
    "/jax/core/compile/jaxpr_trace_duration": "trace",
    "/jax/core/compile/jaxpr_to_mlir_module_duration": "lower",
    "/jax/core/compile/backend_compile_duration": "compile",
}


class Jax(Framework):
    name = "jax"

    def in_use(self) -> bool:
        bridge = loaded("jax._src.xla_bridge", "backends_are_initialized")
        return bool(bridge and bridge.backends_are_initialized())

    def uses_cupti(self) -> bool:
        return bool(sys.modules["jax"].default_backend() == "gpu")

    def waits(self, outcome: Any) -> list[Wait]:
        if _holds_arrays(outcome):
            return [_wait_for_outcome]
        return [_wait_for_live_arrays]

    def loses_work(self, outcome: Any) -> bool:
        return outcome is None  # any other value, such as a float, was waited for to be made

    @contextmanager
    def profile(self, request: Request) -> Iterator[list[TraceFile]]:
        profiler = sys.modules["jax"].profiler
        settings = {}
        if hasattr(profiler, "ProfileOptions"):
            options = settings["profiler_options"] = profiler.ProfileOptions()
            options.python_tracer_level = 0  # it would slow every Python call
            options.enable_hlo_proto = False
        files: list[TraceFile] = []
        with profiler.trace(str(request.folder), **settings):
            with profiler.TraceAnnotation(THREAD_MARK):
                pass
            yield files
        files += xplane_files(request.folder)

    def watch_compiles(self) -> AbstractContextManager[object] | None:
        monitoring = loaded("jax._src.monitoring", "register_event_duration_secs_listener")
        return None if monitoring is None else _listen(monitoring)


def _holds_arrays(outcome: Any) -> bool:
    jax = sys.modules["jax"]
    return any(isinstance(leaf, jax.Array) for leaf in jax.tree_util.tree_leaves(outcome))


def _wait_for_outcome(outcome: Any) -> None:
    # Flattening a tree takes microseconds, which a lone array need not pay.
    if wait := getattr(outcome, "block_until_ready", None):
        wait()
    else:
        sys.modules["jax"].block_until_ready(outcome)


def _wait_for_live_arrays(_: Any) -> None:
    for array in sys.modules["jax"].live_arrays():
        if not array.is_deleted():
            array.block_until_ready()


def _on_duration(event: str, seconds: float, **details: Any) -> None:
    if stage := _COMPILE_STAGES.get(event):
        end = time.monotonic_ns()
        name = f"{stage} {details.get('fun_name', 'for jax.jit')}"
        _core.record_past_span(name, "compile", end - int(seconds * 1e9), end)


@contextmanager
def _listen(monitoring: Any) -> Iterator[None]:
    if _on_duration not in monitoring.get_event_duration_listeners():
        monitoring.register_event_duration_secs_listener(_on_duration)
    try:
        yield
    finally:
        # Older versions cannot take one listener off. Outside a run it records nothing.
        remove = getattr(monitoring, "unregister_event_duration_listener", None)
        if remove and _on_duration in monitoring.get_event_duration_listeners():
            remove(_on_duration)
