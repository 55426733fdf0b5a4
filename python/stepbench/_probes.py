"""Times the calls of layers and input stages in the traced pass, with no change to user code."""

import gc
import inspect
import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from stepbench import _core
from stepbench._patching import patched

UNRECORDED = -1

Describe = Callable[[tuple[Any, ...], dict[str, Any]], int]
"""Gives the number of a site, from a call's arguments."""


@dataclass
class Site:
    """What the trace says about some calls. trace/conventions.hpp has the names."""

    name: str
    category: str = "group"
    shapes: str = ""
    holds: str = ""
    file: str = ""
    line: int = 0
    function: str = ""


class Probes:
    """`installers` put the probes in place when it starts. All are taken away when it stops."""

    def __init__(self, installers: Iterable[Callable[["Probes"], None]] = ()) -> None:
        self.log = _core.CallLog()
        self.sites: list[Site] = []
        self.undo = ExitStack()
        self._installers = list(installers)
        self._watched: list[weakref.ref[Any]] = []

    def start(self) -> None:
        for install in self._installers:
            install(self)

    def stop(self) -> list[Site]:
        self.undo.close()
        self._watched.clear()
        return self.sites

    def add(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1

    def timed(self, function: Any, site: int | Describe) -> Any:
        """Stands in for a function or a method. A `site` that is a function is asked each time."""
        return _core.TimedCall(self.log, function, site, {})

    def timed_by_object(self, method: Any, describe: Describe) -> Any:
        """Stands in for a method, and asks `describe` once for each object."""
        known: dict[int, int] = {}

        def first_call(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> int:
            key, site = id(arguments[0]), describe(arguments, keywords)
            try:
                self._watched.append(weakref.ref(arguments[0], lambda _: known.pop(key, None)))
            except TypeError:
                return site  # nothing would say when another object takes its address
            known[key] = site
            return site

        return _core.TimedCall(self.log, method, first_call, known)

    def time_method(self, kind: type, name: str, describe: Describe) -> None:
        method = inspect.getattr_static(kind, name)
        if isinstance(method, _core.TimedCall):
            method = method.__wrapped__
        self.undo.enter_context(patched(kind, name, self.timed_by_object(method, describe)))

    def calibration(self) -> "tuple[Probes, Callable[[], None]]":
        """Other probes, and a program of calls that do nothing, to measure a probe's cost."""

        class Idle:
            def __call__(self, value: object) -> object:
                return value

        def install(probes: Probes) -> None:
            probes.time_method(Idle, "__call__", lambda *_: probes.add(Site("idle")))

        def program() -> None:
            for layer in layers:
                layer(None)

        layers = [Idle() for _ in range(100)]
        return Probes([install]), program


def layer_name(path: str, kind: str) -> str:
    return f"layer: {path} ({kind})"


def shapes_of(values: Iterable[Any]) -> str:
    """In the notation of PyTorch's profiler: "[[32,784],[32]]"."""
    shapes = []
    for value in values:
        try:
            shapes.append("[" + ",".join(str(size) for size in value.shape) + "]")
        except Exception:  # no array, or one without a plain shape
            continue
    return "[" + ",".join(shapes) + "]" if shapes else ""


def live_objects(kind: type) -> list[Any]:
    """Asks no object for its class, which would wake lazy ones."""
    kinds, pending = set(), [kind]
    while pending:
        kinds.add(id(one := pending.pop()))
        pending += type.__subclasses__(one)
    return [each for each in gc.get_objects() if id(type(each)) in kinds]
