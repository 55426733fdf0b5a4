"""Imports a user's script much as `python FILE.py` or `python -m MODULE` would run it."""

import ast
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from stepbench._apart import is_library
from stepbench._errors import InputError


def run_script(file_or_module: str, arguments: tuple[str, ...]) -> ModuleType:
    """Runs it once, as a module of its own name, so that its `__main__` block does not run."""
    with exit_explained(file_or_module, arguments):
        if file_or_module.endswith(".py"):
            return _run_file(Path(file_or_module).expanduser().absolute(), arguments)
        return _run_module(file_or_module, os.getcwd(), arguments)


@contextmanager
def exit_explained(script: str, arguments: tuple[str, ...]) -> Iterator[None]:
    """For code that may parse its arguments, and exit if it does not like them."""
    try:
        yield
    except SystemExit as end:
        hint = "" if arguments else "; if it needs arguments, give them after --"
        raise InputError(f"{script} exited before its first step ({end.code}){hint}") from None


@functools.cache
def _run_module(name: str, root: str, arguments: tuple[str, ...]) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name} is neither a file that ends in .py nor the name of a module")
    sys.path.insert(0, root)
    _stand_in_for_main(name, [name, *arguments])
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # one of its own imports has failed
        raise InputError(f"there is no module {error.name}, here or in this Python") from None


@functools.cache
def _run_file(path: Path, arguments: tuple[str, ...]) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    path = Path(os.path.normpath(path))
    levels = _relative_levels(path)
    root = path.parents[min(levels, len(path.parents) - 1)]
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    if levels:
        parts = *path.parent.relative_to(root).parts, path.stem.replace(".", "_")
        name = ".".join(parts).removesuffix(".__init__")
        sys.path.insert(0, str(root))
    else:
        # Under its own name, DataLoader workers that are spawned can import it again.
        name = path.stem if path.stem not in sys.modules else f"_workload_{path.stem}"
        sys.path.insert(0, str(path.parent))
    sys.path += [folder for folder in (str(root), os.getcwd()) if folder not in sys.path]
    _stand_in_for_main(name, [str(path), *arguments])
    return _import_from_package(name, path) if levels else _execute(name, path)


def _import_from_package(name: str, path: Path) -> ModuleType:
    package = name.partition(".")[0]
    found = importlib.util.find_spec(package)
    folders = (found.submodule_search_locations or []) if found else []
    if not any(path.is_relative_to(folder) for folder in folders):
        raise InputError(
            f"{path} has relative imports, but the name of its package, '{package}', "
            "belongs to another module; rename the folder"
        )
    if "." not in path.stem:
        return importlib.import_module(name)
    importlib.import_module(name.rpartition(".")[0])
    return _execute(name, path)


def _execute(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _relative_levels(path: Path) -> int:
    """The most dots that one of its relative imports has.

    One in a `try` does not count: such a file also runs as a plain script.
    """
    try:
        tree = ast.parse(path.read_bytes(), str(path))
    except (SyntaxError, ValueError):
        return 0  # running it gives the error
    tries = (node for node in ast.walk(tree) if isinstance(node, ast.Try) and node.handlers)
    tried = {statement for each in tries for statement in each.body}
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return max((node.level for node in imports if node not in tried), default=0)


def _stand_in_for_main(name: str, argv: list[str]) -> None:
    """Gives the script its arguments, and lets a pickle find the script's classes in `__main__`."""
    sys.argv = argv

    def find(attribute: str) -> Any:
        if not attribute.startswith("__"):
            own = vars(sys.modules[name]) if name in sys.modules else {}
            if attribute in own:
                return own[attribute]
            if len(classes := _classes_named(attribute)) == 1:
                return classes[0]
        raise AttributeError(f"module '__main__' has no attribute '{attribute}'")

    vars(sys.modules["__main__"])["__getattr__"] = find


def _classes_named(name: str) -> list[type]:
    """Those that the user's modules define: any of them may have been the script that pickled."""
    spaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    return [
        space[name]
        for space in spaces
        if isinstance(space.get(name), type)
        and space[name].__module__ == space.get("__name__")
        and not is_library(space.get("__file__"))
    ]
