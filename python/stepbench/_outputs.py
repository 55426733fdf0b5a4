"""Finds the numbers, arrays and texts in what a step returned, for the core to compare."""

import array
import copy
import dataclasses
import math
import numbers
import struct
import sys
import types
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from stepbench._waits import Role, role_of

_DEEPEST = 16
_PRECISION_BITS = {"64": 53, "32": 24, "16": 11}


class Leaf(NamedTuple):
    name: str
    shape: str
    precision_bits: int
    """Of its floating-point type; 0 for values that must be equal."""
    numbers: Any
    """A flat buffer of doubles."""


def leaves_of(value: Any, name: str = "", depth: int = 0) -> Iterator[Leaf]:
    """Leaves out whatever cannot be compared, such as objects of the user's own classes."""
    if depth == 0 and (value is None or (isinstance(value, list | tuple | dict) and not value)):
        yield Leaf(name, "nothing" if value is None else "0", 0, [])
    elif isinstance(value, str | bytes):
        data = value.encode(errors="replace") if isinstance(value, str) else value
        yield Leaf(name, "text", 0, array.array("d", [zlib.crc32(data)]))
    elif hasattr(value, "shape") and hasattr(value, "dtype"):
        yield from _array_leaf(value, name)
    elif isinstance(value, numbers.Complex):
        parts = [value] if isinstance(value, numbers.Real) else [value.real, value.imag]
        yield _numbers_leaf(parts, name)
    elif isinstance(value, list | tuple) and len(value) > 8 and _all_real(value):
        yield _numbers_leaf(value, name)
    elif depth < _DEEPEST:
        for place, member in _members_of(value):
            yield from leaves_of(member, name + place, depth + 1)


def copy_of(batch: Any) -> Any:
    """None where it cannot be copied."""
    try:
        return copy.deepcopy(batch)
    except Exception:
        return None


def _members_of(value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return ((f"[{ascii(key)[:60]}]", member) for key, member in value.items())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value))
        return ((f".{name}", getattr(value, name, None)) for name in names)
    if isinstance(value, types.SimpleNamespace):
        return ((f".{name}", member) for name, member in vars(value).items())
    if isinstance(value, Sequence):
        return ((f"[{i}]", member) for i, member in enumerate(value))
    role, finish = role_of(type(value))
    return [("", finish(value))] if role == Role.FUTURE and finish else []


def _all_real(values: Iterable[Any]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _numbers_leaf(values: Sequence[Any], name: str) -> Leaf:
    # An integer that a double cannot hold is compared by its remainder.
    doubles = [
        each % 2**53 if isinstance(each, int) and abs(each) > 2**53 else each for each in values
    ]
    fractions = [float(each) for each in values if not isinstance(each, numbers.Integral)]
    # Python has one float type, but a value from `.item()` still has the precision of its tensor.
    # One that was computed from such a value is not much better.
    bits = 0 if not fractions else 24 if all(map(_fits_float32, fractions)) else 32
    return Leaf(name, _shape_text([len(values)]), bits, array.array("d", doubles))


def _fits_float32(value: float) -> bool:
    if not math.isfinite(value):
        return True
    return abs(value) < 3e38 and struct.unpack("f", struct.pack("f", value))[0] == value


def _array_leaf(value: Any, name: str) -> Iterator[Leaf]:
    try:
        import numpy as np

        dtype = str(getattr(value.dtype, "name", value.dtype))
        values = np.asarray(_on_host(value))
        shape = _shape_text(values.shape)
        if np.iscomplexobj(values):
            values = np.stack([values.real, values.imag])
        flat = values.astype(np.float64).reshape(-1)
    except (ImportError, RuntimeError, TypeError, ValueError):  # no numbers, or none to be read
        return
    yield Leaf(name, shape, _precision_of(dtype), flat)


def _on_host(value: Any) -> Any:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        tensor = value.detach().to_dense().cpu()
        return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64).numpy(
            force=True
        )
    return (
        value.get()
        if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get")
        else value
    )


def _precision_of(dtype: str) -> int:
    if "complex" in dtype:
        return 53 if dtype.endswith("128") else 24
    if "bfloat16" in dtype:
        return 8
    return _PRECISION_BITS.get(dtype.rpartition("float")[2], 4) if "float" in dtype else 0


def _shape_text(sizes: Iterable[int]) -> str:
    return "\N{MULTIPLICATION SIGN}".join(str(size) for size in sizes if size != 1)
