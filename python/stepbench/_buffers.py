"""Finds the large blocks of memory that a step can reach, such as its arrays and its weights.

Where they lie affects the step's speed. A comparison in one process allows for that if the arms
have blocks of their own.
"""

import gc
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from stepbench._apart import is_library

_SMALLEST_BYTES = 4096
_MOST_OBJECTS = 200_000
# Their objects keep memory that Python cannot see.
_OPAQUE = frozenset(("cupy", "jax", "jaxlib", "keras", "onnxruntime", "tensorflow"))
_NO_DATA = (type, types.ModuleType, types.FrameType, types.CodeType, float, int, str)


def buffers_of(*roots: Any) -> list[tuple[int, int]]:
    """The address, or another identity, and the size of each."""
    found: dict[int, int] = {}
    seen: dict[int, Any] = {}
    pending = list(roots)
    while pending and len(seen) < _MOST_OBJECTS:
        value = pending.pop()
        kind = type(value)
        if issubclass(kind, _NO_DATA) or id(value) in seen:
            continue
        seen[id(value)] = value
        if block := _block_of(value):
            if block[1] >= _SMALLEST_BYTES:
                found[block[0]] = block[1]
        elif isinstance(value, types.FunctionType):
            pending += _reached_by(value)
        else:
            if kind in (list, tuple, bytes, bytearray) and sys.getsizeof(value) >= _SMALLEST_BYTES:
                found[id(value)] = sys.getsizeof(value)
            pending += gc.get_referents(value)
    return list(found.items())


def _block_of(value: Any) -> tuple[int, int] | None:
    kind = type(value)
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if numpy is not None and issubclass(kind, numpy.ndarray):
        return value.__array_interface__["data"][0], value.nbytes
    if torch is not None and issubclass(kind, torch.Tensor):
        try:
            return value.data_ptr(), value.nbytes
        except RuntimeError:  # sparse, or not in memory
            return id(value), _SMALLEST_BYTES
    if any(str(base.__module__).partition(".")[0] in _OPAQUE for base in kind.__mro__):
        return id(value), value.nbytes if hasattr(kind, "nbytes") else _SMALLEST_BYTES
    if kind.__module__ in ("array", "mmap") or kind is memoryview:
        with suppress(TypeError, ValueError):  # closed, or not a buffer after all
            return id(value), memoryview(value).nbytes
    return None


def _reached_by(function: types.FunctionType) -> Iterator[Any]:
    yield from (function.__closure__, function.__defaults__, function.__kwdefaults__)
    if is_library(function.__code__.co_filename):
        return
    names = set(_names_in(function.__code__))
    for value in (function.__globals__.get(name) for name in names):
        yield value
        if isinstance(value, types.ModuleType) and not is_library(vars(value).get("__file__")):
            yield from (vars(value).get(name) for name in names)


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
