"""ONNX Runtime, which profiles a session only if it was made for that.

For the traced pass, each session that runs gets a twin with profiling on, which takes its calls.
"""

import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from stepbench import _core
from stepbench._findings import StepCosts
from stepbench._patching import patched
from stepbench.frameworks.base import Framework, Hook, Private, Program, Request, TraceFile, loaded
from stepbench.frameworks.onnxruntime_options import SESSION_CLASS, disabled_optimizers

# The private attributes of a session. If one is gone, making the twin fails, with a finding.
_NATIVE, _PATH, _BYTES, _GIVEN_OPTIONS = (
    "_sess",
    "_model_path",
    "_model_bytes",
    "_sess_options_initial",
)

_NATIVE_CLASS = Private(
    "onnxruntime.capi._pybind_state", "InferenceSession", "timing sessions' runs", "onnxruntime"
)

_TWIN_RUNS = "run", "run_with_ort_values"
_BOUND_RUNS = "run_with_iobinding", "run_with_ortvaluevector"
# Entries of a session's configuration that make it write a file.
_NO_FILES = {
    "ep.context_enable": "0",
    "session.debug_layout_transformation": "0",
    "session.collect_node_memory_stats_to_file": "",
}


class OnnxRuntime(Framework):
    name = "onnxruntime"
    title = "ONNX Runtime"
    privates = SESSION_CLASS, _NATIVE_CLASS

    def __init__(self) -> None:
        self._guessed_options = False

    def in_use(self) -> bool:
        return loaded("onnxruntime", "InferenceSession") is not None

    @contextmanager
    def profile(self, request: Request) -> Iterator[list[TraceFile]]:
        twins = _Twins(request.folder)
        files: list[TraceFile] = []
        # A property on the class also catches calls through a `session.run` that was kept earlier.
        native = property(twins.native_of, _set_native)
        with patched(sys.modules["onnxruntime"].InferenceSession, _NATIVE, native):
            yield files
        self._guessed_options = twins.guessed_options
        for twin in twins.made:
            files.append(TraceFile(Path(twin.end_profiling()), twin.get_profiling_start_time_ns()))
        if twins.failure is not None:
            raise twins.failure

    def calibration(self) -> list[Program]:
        runtime = sys.modules["onnxruntime"]
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        feed = {"x": importlib.import_module("numpy").ones((2, 2, 2), "float32")}

        def program(nodes: int, calls: int) -> Program:
            model = _core.onnx_calibration_model(nodes)
            session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
            return lambda: [session.run(None, feed) for _ in range(calls)]

        return [program(nodes=100, calls=1), program(nodes=1, calls=30)]

    def notes(self, costs: StepCosts) -> list[str]:
        notes = [
            f"A call of {name} is one op: a binding cannot be given to a session that is profiled."
            for name in _BOUND_RUNS
            if name in costs.calls
        ]
        if self._guessed_options:
            notes.append(
                "The session was made before stepbench was imported. If it has "
                "disabled_optimizers, the ops are those of a session without them."
            )
        self._guessed_options = False
        return notes

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {"runs": lambda: _time_runs() if self.in_use() else None}


@contextmanager
def _time_runs() -> Iterator[None]:
    """The profiler can make a run ten times as long, so its own time is taken in measured steps."""
    kind = sys.modules["onnxruntime"].InferenceSession
    with ExitStack() as patches:
        for name in filter(functools.partial(hasattr, kind), _BOUND_RUNS):
            patches.enter_context(patched(kind, name, _core.span(name)(getattr(kind, name))))
        if (native := _NATIVE_CLASS.get()) is not None:
            timed = _core.timed_method(native.run, "InferenceSession.run", "framework")
            patches.enter_context(patched(native, "run", timed))
        yield


def _set_native(session: Any, native: Any) -> None:
    vars(session)[_NATIVE] = native


class _Twins:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._natives: dict[int, tuple[Any, Any]] = {}
        """By the original's id: the original, which keeps that id taken, and its twin."""
        self.made: list[Any] = []
        self.failure: Exception | None = None
        self.guessed_options = False

    def native_of(self, session: Any) -> Any:
        """Plain runs get the twin. All else gets the original, to which I/O bindings belong."""
        native = vars(session)[_NATIVE]
        if sys._getframe(1).f_code.co_name not in _TWIN_RUNS:
            return native
        if id(native) not in self._natives:
            self._natives[id(native)] = native, native  # for other threads' runs meanwhile
            try:
                self.made.append(self._twin_of(session))
                self._natives[id(native)] = native, vars(self.made[-1])[_NATIVE]
            except Exception as error:  # such as a model file that has been deleted since
                self.failure = error
        return self._natives[id(native)][1]

    def _twin_of(self, session: Any) -> Any:
        self.guessed_options |= session not in disabled_optimizers
        try:
            return self._make(session, session.get_session_options())
        except Exception:
            # Only the object that the user gave holds their custom ops.
            if (given := getattr(session, _GIVEN_OPTIONS, None)) is None:
                raise
            return self._make(session, given)

    def _make(self, session: Any, options: Any) -> Any:
        providers = session.get_providers()
        with _profiling(options, self._folder / f"session{len(self.made)}"):
            return sys.modules["onnxruntime"].InferenceSession(
                getattr(session, _PATH) or getattr(session, _BYTES),
                options,
                providers,
                [session.get_provider_options().get(name, {}) for name in providers],
                disabled_optimizers=disabled_optimizers.get(session),
                enable_fallback=0,
            )


@contextmanager
def _profiling(options: Any, prefix: Path) -> Iterator[None]:
    """Changes the options for a while, so that they write a profile and no file of the user's."""
    changes = {
        "enable_profiling": True,
        "profile_file_prefix": str(prefix),
        "optimized_model_filepath": "",
    }
    with ExitStack() as undo:
        for name, value in changes.items():
            undo.callback(setattr, options, name, getattr(options, name))
            setattr(options, name, value)
        for key, value in _NO_FILES.items():
            try:
                undo.callback(
                    options.add_session_config_entry, key, options.get_session_config_entry(key)
                )
            except RuntimeError:  # it is not set
                continue
            options.add_session_config_entry(key, value)
        yield
