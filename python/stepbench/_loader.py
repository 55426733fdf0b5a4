"""Turns FILE.py:FUNCTION, or an object, into what the core needs to make a workload."""

import ast
import dataclasses
import difflib
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from stepbench._errors import InputError
from stepbench._options import Value
from stepbench._scripts import exit_explained, run_script
from stepbench._session import Session
from stepbench._workload import Workload, as_workload, is_setup


class Spec(NamedTuple):
    name: str
    defaults: dict[str, Value]
    make: Callable[[Mapping[str, Value]], Session]


def spec_of(target: Any, name: str, **changes: Any) -> Spec:
    """For a step, a Workload or a set-up function. `changes` replace members of the Workload."""
    defaults = _defaults_of(target)
    # A default that the command line cannot express shows as "None", and stays unless it is set.
    shown = {key: value if _is_plain(value) else str(value) for key, value in defaults.items()}

    def make(values: Mapping[str, Value]) -> Session:
        given = {
            key: _convert(value, defaults[key])
            for key, value in values.items()
            if value != shown[key]
        }
        if is_setup(target):
            _check_call(target, name, [], given)
            made = target(**given)
            if not callable(made) and not isinstance(made, Workload):
                raise InputError(f"{name} is set-up, so it must return the step or a Workload")
        else:
            made = functools.partial(target, **given) if given else target
        workload = dataclasses.replace(as_workload(made), **changes)
        _check_call(workload.step, name, [] if workload.data is None else [None], {})
        return Session(workload)

    return Spec(name, shown, make)


def load(name: str, arguments: tuple[str, ...] = ()) -> Spec:
    """Runs the file or module, with those arguments of its own, and finds the function in it."""
    file, _, function = name.rpartition(":")
    if not file or not function:
        raise InputError(f"{name}: name the function too, as in {name.rstrip(':')}:step")
    target: Any = run_script(file, arguments)
    for part in function.split("."):
        if not hasattr(target, part):
            near = difflib.get_close_matches(part, dir(target), 1)
            hint = f"; did you mean '{near[0]}'?" if near else ""
            raise InputError(f"{file} has no '{function}'{hint}")
        target = getattr(target, part)
    if not callable(target) and not isinstance(target, Workload):
        raise InputError(f"{name} is a {type(target).__name__}, not a function")
    spec = spec_of(target, name)
    return spec._replace(make=exit_explained(file, arguments)(spec.make))


def taking_bytes(
    load: Callable[[str, tuple[str, ...]], Spec],
) -> Callable[[bytes, list[bytes]], Spec]:
    """For the core, whose words need not be UTF-8."""
    return lambda name, words: load(os.fsdecode(name), tuple(map(os.fsdecode, words)))


def _signature(function: Any) -> inspect.Signature | None:
    # A framework's callables describe themselves loosely, or not at all.
    plain = inspect.isfunction(function) or inspect.ismethod(function)
    return inspect.signature(function, follow_wrapped=False) if plain else None


def _defaults_of(target: Any) -> dict[str, Any]:
    if not (inspect.isfunction(target) or inspect.ismethod(target)):
        return {}
    return {
        key: parameter.default
        for key, parameter in inspect.signature(target).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        and (_is_plain(parameter.default) or isinstance(parameter.default, Path | None))
    }


def _is_plain(value: Any) -> bool:
    return type(value) in (bool, float, str) or (type(value) is int and abs(value) < 2**63)


def _convert(value: Value, default: Any) -> Any:
    if isinstance(default, Path):
        return Path(str(value))
    if default is None:
        try:
            return ast.literal_eval(str(value))
        except (ValueError, SyntaxError):
            return value
    return value


def _check_call(function: Any, name: str, args: list[Any], kwargs: dict[str, Any]) -> None:
    signature = _signature(function)
    try:
        if signature is not None:
            signature.bind(*args, **kwargs)
    except TypeError as error:
        how = (
            "with data, the step is called with one batch"
            if args
            else "parameters need defaults, and a step that takes a batch needs data"
        )
        raise InputError(f"cannot call {name}: {error}; {how}") from None
