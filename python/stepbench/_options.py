"""Keyword arguments that the core declares. Each is a flag of the `bench` command."""

import inspect
import numbers
import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from stepbench import _core

_Function = TypeVar("_Function", bound=Callable[..., Any])

Value = bool | int | float | str


def plain_values(given: object) -> list[Value]:
    """What the core takes for one keyword: a list of plain values, mostly just one."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [_plain(each) for each in given]
    return [_plain(given)]


def with_keywords_of(command: str) -> Callable[[_Function], _Function]:
    """Shows a command's options in the signature and the help of a function with `**options`."""

    def add(function: _Function) -> _Function:
        signature = inspect.signature(function)
        parameters = [each for each in signature.parameters.values() if each.name != "options"]
        lines = [inspect.cleandoc(function.__doc__ or ""), ""]
        for keyword, default, text in _core.keywords(command):
            if keyword not in signature.parameters:
                kind = inspect.Parameter.KEYWORD_ONLY
                shown = None if default == "" else default
                parameters.append(inspect.Parameter(keyword, kind, default=shown))
                lines.append(f"{keyword}: {text}")
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return add


def _plain(value: object) -> Value:
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
