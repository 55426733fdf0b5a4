"""Keeps apart the arms of a comparison that must share one process.

Each arm has its own values of the process-wide settings that affect speed. Arms that are loaded
from different files also have their own copies of the modules beside those files.
"""

import gc
import os
import sys
import sysconfig
from contextlib import suppress
from types import ModuleType

from stepbench.frameworks import FRAMEWORKS
from stepbench.frameworks.base import Setting

_PYTHON_SETTINGS = {
    "gc.enabled": Setting(gc.isenabled, lambda on: gc.enable() if on else gc.disable()),
    "gc.threshold": Setting(gc.get_threshold, lambda limits: gc.set_threshold(*limits)),
    "sys.switchinterval": Setting(sys.getswitchinterval, sys.setswitchinterval),
}
_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(__file__) + os.sep)
_at_import: dict[str, object] = {}


def is_library(file: str | None) -> bool:
    """Whether the file is part of Python or of an installed package, rather than the user's."""
    return not file or file.startswith(_LIBRARIES) or f"-packages{os.sep}" in file


def note_defaults() -> None:
    """Called when a framework has just been imported, and so before any arm has changed it."""
    _at_import.update(_read(_settings()) | _at_import)


class OwnModules:
    """The modules that one file imports from its folder, or from those that it puts on the path."""

    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._folders: list[str] = []
        self._outer_path: list[str] = []
        self._outer_count = 0

    def enter(self) -> None:
        self._outer_path = sys.path[:]
        sys.path[:0] = self._folders
        sys.modules.update(self._modules)
        self._outer_count = len(sys.modules)

    def leave(self) -> None:
        self._folders = sys.path[:]
        for folder in self._outer_path:
            with suppress(ValueError):
                self._folders.remove(folder)
        sys.path[:] = self._outer_path
        if len(sys.modules) != self._outer_count:
            new = list(sys.modules.items())[self._outer_count :]
            self._modules.update({name: module for name, module in new if self._owns(module)})
        for name in self._modules:
            sys.modules.pop(name, None)

    def _owns(self, module: ModuleType) -> bool:
        known = getattr(module, "__dict__", {})
        file = known.get("__file__") or next(iter(known.get("__path__") or ()), None)
        folders = tuple(os.path.join(os.path.abspath(folder), "") for folder in self._folders)
        return not is_library(file) and os.path.abspath(str(file)).startswith(folders)


class Surroundings:
    """One arm's settings and modules. They are in force between `enter` and `leave`."""

    def __init__(self, modules: OwnModules | None = None) -> None:
        self._modules = modules
        self._own: dict[str, object] = {}
        self._outer: dict[str, object] | None = None

    def copy(self) -> "Surroundings":
        """For an arm that is made from the file that these belong to."""
        other = Surroundings(self._modules)
        other._own = self._own
        return other

    def enter(self) -> None:
        if self._outer is not None:
            return
        settings = _settings()
        self._outer = _read(settings)
        _write(settings, self._outer, self._own)
        if self._modules is not None:
            self._modules.enter()

    def leave(self) -> None:
        if self._outer is None:
            return
        if self._modules is not None:
            self._modules.leave()
        settings = _settings()
        self._own = _read(settings)
        _write(settings, self._own, _at_import | self._outer)
        self._outer = None


def _settings() -> dict[str, Setting]:
    settings = dict(_PYTHON_SETTINGS)
    for framework in FRAMEWORKS:
        settings.update(framework.settings())
    return settings


def _read(settings: dict[str, Setting]) -> dict[str, object]:
    values = {}
    for name, setting in settings.items():
        # This version may lack it, or refuse to show it while a newer setting replaces it.
        with suppress(AttributeError, RuntimeError):
            values[name] = setting.get()
    return values


def _write(settings: dict[str, Setting], now: dict[str, object], wanted: dict[str, object]) -> None:
    if now == wanted:
        return
    for name, setting in settings.items():
        # Read again, since setting one can change another.
        if name in wanted and _read({name: setting}) != {name: wanted[name]}:
            setting.set(wanted[name])
