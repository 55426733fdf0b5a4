"""JAX, whose calls return before their work is done."""

import functools
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from stepbench import _core
from stepbench._findings import Aid, StepCosts
from stepbench.frameworks.base import (
    THREAD_MARK,
    Framework,
    Hook,
    Mode,
    Private,
    Program,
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
_AIDS = "jax_debug_nans", "jax_debug_infs", "jax_disable_jit", "jax_check_tracer_leaks"

_HAS_RUN = Private(
    "jax._src.xla_bridge", "backends_are_initialized", "telling whether JAX has run", "jax"
)
_LISTENERS = Private(
    "jax._src.monitoring", "get_event_duration_listeners", "timing JAX's compilation", "jax"
)


class Jax(Framework):
    name = "jax"
    title = "JAX"
    privates = _HAS_RUN, _LISTENERS

    def in_use(self) -> bool:
        has_run = _HAS_RUN.get()
        return bool(has_run()) if has_run else _HAS_RUN.is_missing()

    def calibration(self) -> list[Program]:
        return _programs()

    def aids(self, costs: StepCosts) -> list[Aid]:
        config = sys.modules["jax"].config
        cost = "takes JAX off its fast path for every call"
        return [
            Aid(name, f"Call jax.config.update('{name}', False).", cost)
            for name in _AIDS
            if getattr(config, name, False)
        ]

    def uses_cupti(self) -> bool:
        return bool(sys.modules["jax"].default_backend() == "gpu")

    def on_other_device(self) -> bool:
        jax = sys.modules["jax"]
        device = jax.config.jax_default_device
        return bool((getattr(device, "platform", device) or jax.default_backend()) != "cpu")

    def profiles_host_alone(self) -> bool:
        return False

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
            options.enable_hlo_proto = True  # for name scopes and shapes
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

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {"compilation": lambda: _LISTENERS.get() and _listen(sys.modules[_LISTENERS.module])}


@functools.cache
def _programs() -> list[Program]:
    """Many calls of one op, and one call of many ops, on one tiny array."""
    jax = sys.modules["jax"]
    x = jax.device_put(
        importlib.import_module("numpy").eye(4, dtype="float32"), jax.devices("cpu")[0]
    )
    one = jax.jit(lambda y: y + y)
    many = jax.jit(lambda y: functools.reduce(lambda z, _: (z @ y) + y, range(40), y))

    def calls() -> None:
        for _ in range(30):
            y = one(x)
        y.block_until_ready()

    return [calls, lambda: many(x).block_until_ready()]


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
