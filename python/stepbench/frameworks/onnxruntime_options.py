"""Notes the one option that an ONNX Runtime session forgets: `disabled_optimizers`.

A twin without it would run another graph. Sessions are usually made before any measurement begins,
so this watches from the moment that both stepbench and ONNX Runtime are imported.
"""

import functools
import sys
import weakref
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from stepbench.frameworks.base import Private

SESSION_CLASS = Private(
    "onnxruntime.capi.onnxruntime_inference_collection",
    "InferenceSession",
    "profiling ONNX Runtime's sessions",
    "onnxruntime",
)

disabled_optimizers: "weakref.WeakKeyDictionary[Any, list[str]]" = weakref.WeakKeyDictionary()
"""Of every session that was made while we watched."""


def watch_sessions(on_import: bool) -> None:
    """With `on_import`, also if ONNX Runtime is imported later. That is off while steps run."""
    kind = SESSION_CLASS.get()
    if kind is not None:
        _wrap(kind)
    others = [finder for finder in sys.meta_path if finder is not _Finder]
    sys.meta_path[:] = [_Finder, *others] if on_import and kind is None else others


@functools.cache
def _wrap(kind: Any) -> None:
    make = kind.__init__

    @functools.wraps(make)
    def make_and_note(session: Any, *arguments: Any, **keywords: Any) -> None:
        names = list(keywords.get("disabled_optimizers") or ())
        make(session, *arguments, **keywords | ({"disabled_optimizers": names} if names else {}))
        disabled_optimizers[session] = names

    kind.__init__ = make_and_note


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == SESSION_CLASS.module else None
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_watch(module: ModuleType) -> None:
            run(module)
            watch_sessions(on_import=False)

        vars(spec.loader)["exec_module"] = run_and_watch
        return spec
