"""JAX, whose calls return before their work is done."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from stepbench import _core
from stepbench.frameworks.base import (
    THREAD_MARK,
    Framework,
    Mode,
    Request,
    Setting,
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
_SETTINGS = "jax_enable_x64", "jax_default_matmul_precision", "jax_debug_nans", "jax_disable_jit"


class Jax(Framework):
    name = "jax"

    def in_use(self) -> bool:
        bridge = loaded("jax._src.xla_bridge", "backends_are_initialized")
        return bool(bridge and bridge.backends_are_initialized())

    def uses_cupti(self) -> bool:
        return bool(sys.modules["jax"].default_backend() == "gpu")

    def waits(self, found_arrays: bool) -> list[Wait]:
        return [] if found_arrays else [_wait_for_live_arrays]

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

    def settings(self) -> dict[str, Setting]:
        jax = loaded("jax", "config")
        return {
            name: Setting(partial(getattr, jax.config, name), partial(jax.config.update, name))
            for name in (_SETTINGS if jax else ())
        }

    def thread_modes(self) -> list[Mode]:
        jax = sys.modules["jax"]
        return [
            partial(getattr(jax, name), value)
            for name in ("default_device", "default_matmul_precision", "disable_jit", "enable_x64")
            if hasattr(jax, name) and (value := getattr(jax.config, f"jax_{name}", None))
        ]

    def watch_compiles(self) -> AbstractContextManager[object] | None:
        monitoring = loaded("jax._src.monitoring", "register_event_duration_secs_listener")
        return None if monitoring is None else _listen(monitoring)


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
