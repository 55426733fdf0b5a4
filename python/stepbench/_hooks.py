"""Light hooks for garbage collection, imports and compilation, on while any session is open.

None of them costs a step anything unless the thing that it watches happens.
"""

import gc
import importlib
import threading
from contextlib import ExitStack
from typing import Any

from stepbench import _core
from stepbench._apart import note_defaults
from stepbench.frameworks import FRAMEWORKS
from stepbench.frameworks.base import patched


class _Hooks:
    def __init__(self) -> None:
        self.keeps_arms_apart = False
        self._users = 0
        self._undo = ExitStack()
        self._watched: set[str] = set()
        self._importing = threading.local()

    def acquire(self) -> None:
        self._users += 1
        if self._users == 1:
            gc.callbacks.append(_core.on_garbage_collection)
            self._undo.callback(_remove_gc_callback)
            self._undo.callback(self._watched.clear)
            self._watch_imports()
        self._watch_frameworks()

    def release(self) -> None:
        self._users -= 1
        if self._users == 0:
            self._undo.close()

    def _watch_frameworks(self) -> None:
        for framework in FRAMEWORKS:
            if self._users and framework.name not in self._watched:
                watch = framework.watch_compiles()
                if watch is not None:
                    self._watched.add(framework.name)
                    self._undo.enter_context(watch)

    def _watch_imports(self) -> None:
        # The interpreter calls this only for a module that is not loaded yet.
        machinery = importlib.import_module("importlib._bootstrap")
        load = machinery._find_and_load

        def load_noting_defaults(name: str, *rest: Any) -> Any:
            module = load(name, *rest)
            if self.keeps_arms_apart and any(name == each.name for each in FRAMEWORKS):
                note_defaults()
            return module

        def timed_load(name: str, *rest: Any) -> Any:
            if getattr(self._importing, "active", False):
                return load_noting_defaults(name, *rest)
            self._importing.active = True
            try:
                with _core.span(f"import {name}", "compile"):
                    module = load_noting_defaults(name, *rest)
                self._watch_frameworks()
                return module
            finally:
                self._importing.active = False

        self._undo.enter_context(patched(machinery, "_find_and_load", timed_load))


def _remove_gc_callback() -> None:
    gc.callbacks[:] = [other for other in gc.callbacks if other is not _core.on_garbage_collection]


hooks = _Hooks()
