"""ONNX Runtime, which profiles a session only if it was made for that.

For the traced pass, each session that runs gets a twin with profiling on, which takes its calls.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stepbench.frameworks.base import Framework, Request, TraceFile, loaded, patched

_CHANGED_OPTIONS = ("enable_profiling", "profile_file_prefix", "optimized_model_filepath")


class OnnxRuntime(Framework):
    name = "onnxruntime"

    def in_use(self) -> bool:
        return loaded("onnxruntime", "InferenceSession") is not None

    @contextmanager
    def profile(self, request: Request) -> Iterator[list[TraceFile]]:
        twins = _Twins(request.folder)
        files: list[TraceFile] = []
        # A property on the class also catches calls through a `session.run` that was kept earlier.
        native = property(twins.native_of, _set_native)
        with patched(sys.modules["onnxruntime"].InferenceSession, "_sess", native):
            yield files
        for twin in twins.made:
            files.append(TraceFile(Path(twin.end_profiling()), twin.get_profiling_start_time_ns()))
        if twins.failure is not None:
            raise twins.failure


def _set_native(session: Any, native: Any) -> None:
    vars(session)["_sess"] = native


class _Twins:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stand_ins: dict[int, _StandIn] = {}
        self._making = False
        self.made: list[Any] = []
        self.failure: Exception | None = None

    def native_of(self, session: Any) -> Any:
        native = vars(session)["_sess"]
        stand_in = self._stand_ins.get(id(native))
        if stand_in is not None:
            return stand_in
        if native is None or self._making:
            return native
        return self._stand_ins.setdefault(id(native), _StandIn(native, session, self))

    def make(self, session: Any) -> Any:
        """The twin's native session; or where there can be none, the original's."""
        options = session.get_session_options()
        before = {name: getattr(options, name) for name in _CHANGED_OPTIONS}
        options.enable_profiling = True
        options.optimized_model_filepath = ""  # that file is the user's
        options.profile_file_prefix = str(self._folder / f"session{len(self.made)}")
        self._making = True
        try:
            providers = session.get_providers()
            twin = sys.modules["onnxruntime"].InferenceSession(
                session._model_path or session._model_bytes,
                options,
                providers,
                [session.get_provider_options().get(name, {}) for name in providers],
            )
        except Exception as error:  # such as a model file that has been deleted since
            self.failure = error
            return vars(session)["_sess"]
        finally:
            self._making = False
            for name, value in before.items():
                setattr(options, name, value)
        self.made.append(twin)
        return vars(twin)["_sess"]


class _StandIn:
    """Sends runs to the twin, and all else to the original, to which I/O bindings belong."""

    def __init__(self, native: Any, session: Any, twins: _Twins) -> None:
        self._native = native
        self._session = session
        self._twins = twins

    def __getattr__(self, name: str) -> Any:
        if name not in ("run", "run_with_ort_values"):
            return getattr(self._native, name)
        twin = self._twins.make(self._session)
        self.run, self.run_with_ort_values = twin.run, twin.run_with_ort_values
        return getattr(twin, name)
