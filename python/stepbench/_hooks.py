"""Light hooks for garbage collection, imports, compilation and input, on while a session is open.

None of them costs a step anything unless the thing that it watches happens.
"""

import gc
import sys
import threading
import time
from contextlib import ExitStack
from importlib.machinery import ModuleSpec
from typing import Any

from stepbench import _core
from stepbench._apart import note_defaults
from stepbench._errors import one_line
from stepbench._findings import Finding
from stepbench._patching import patched
from stepbench.frameworks import FRAMEWORKS
from stepbench.frameworks.base import Private
from stepbench.frameworks.onnxruntime_options import watch_sessions

# It runs a module's code. Asking for a module that is loaded, or is not there, never reaches it.
_LOAD = Private("importlib._bootstrap", "_load_unlocked", "timing imports", "importlib")


class _Hooks:
    def __init__(self) -> None:
        self.keeps_arms_apart = False
        self._users = 0
        self._undo = ExitStack()
        self._watched: set[tuple[str, str]] = set()
        self._failures: dict[str, str] = {}
        self._importing = threading.local()
        watch_sessions(on_import=True)

    def acquire(self) -> None:
        self._users += 1
        if self._users == 1:
            gc.callbacks.append(_core.on_garbage_collection)
            self._undo.callback(_remove_gc_callback)
            self._undo.callback(self._watched.clear)
            self._undo.callback(watch_sessions, on_import=True)
            self._failures.clear()
            self._watch_imports()
        self._watch_frameworks()

    def release(self) -> None:
        self._users -= 1
        if self._users == 0:
            self._undo.close()

    def findings(self) -> list[Finding]:
        """One, if the private names or hooks that we rely on do not work in these versions."""
        privates = [_LOAD, *(private for each in FRAMEWORKS for private in each.privates)]
        causes = {each.purpose: f"{each} is gone" for each in privates if each.is_missing()}
        causes |= self._failures
        if not causes:
            return []
        listed = "; ".join(f"{purpose} ({cause})" for purpose, cause in causes.items())
        return [
            Finding(
                "framework_changed",
                f"This does not work with the versions in use: {listed}. The step time holds, but "
                "that work may be in another row.",
                "Put a span of your own around that work, or update stepbench.",
            )
        ]

    def _watch_frameworks(self) -> None:
        if self._users:
            watch_sessions(on_import=False)
        for framework in FRAMEWORKS:
            for purpose, watch in framework.hooks().items():
                if not self._users or (framework.name, purpose) in self._watched:
                    continue
                try:
                    if (hook := watch()) is None:
                        continue
                    self._undo.enter_context(hook)
                except Exception as error:
                    self._failures[f"timing {framework.title}'s {purpose}"] = one_line(error)
                self._watched.add((framework.name, purpose))

    def _watch_imports(self) -> None:
        if (load := _LOAD.get()) is None:
            return

        def timed_load(spec: ModuleSpec) -> Any:
            outermost = not getattr(self._importing, "active", False)
            self._importing.active = True
            start = time.monotonic_ns()
            try:
                module = load(spec)
            finally:
                self._importing.active = not outermost
            if self.keeps_arms_apart and any(spec.name == each.name for each in FRAMEWORKS):
                note_defaults()
            if outermost:  # an import that fails leaves nothing compiled, and gets no span
                _core.record_past_span(f"import {spec.name}", "compile", start, time.monotonic_ns())
            if outermost or spec.name == "onnxruntime":
                self._watch_frameworks()
            return module

        self._undo.enter_context(patched(sys.modules[_LOAD.module], _LOAD.path, timed_load))


def _remove_gc_callback() -> None:
    gc.callbacks[:] = [other for other in gc.callbacks if other is not _core.on_garbage_collection]


hooks = _Hooks()
