"""Redirects imports from the user's repository to the copy of one revision.

Importing this module does that. Its name makes the Pythons that a benchmark starts import it too,
so it needs nothing but the standard library.
"""

import glob
import importlib.util
import json
import os
import sys
import urllib.parse
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from types import ModuleType

REPOSITORY = os.environ.get("STEPBENCH_REPOSITORY", "")
SIDE = os.environ.get("STEPBENCH_SIDE", "")
_SOURCES = "", "src", "python", "lib"


def _as_folder(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")


# The package may have been installed from another worktree. One can lie within another.
_ROOTS = sorted(
    map(_as_folder, os.environ.get("STEPBENCH_WORKTREES", REPOSITORY).splitlines()),
    key=len,
    reverse=True,
)
_ENVIRONMENTS = tuple(
    each
    for each in map(_as_folder, (sys.prefix, sys.base_prefix))
    if not _as_folder(REPOSITORY).startswith(each)
)


def on_side(path: str) -> str:
    """The copy's path for one that leads into the repository, but not into an environment there."""
    real = _as_folder(path)
    root = next(filter(real.startswith, _ROOTS), None)
    if root is None or real.startswith((SIDE, *_ENVIRONMENTS)) or f"-packages{os.sep}" in real:
        return path
    return os.path.normpath(os.path.join(SIDE, os.path.relpath(real, root)))


def _refuse_unbuilt(name: str, file: str) -> None:
    """It is no ImportError, after which the program might fall back on code that it never uses."""
    if file.endswith(tuple(EXTENSION_SUFFIXES)) and "STEPBENCH_BUILT" not in os.environ:
        raise RuntimeError(
            f"{name} is compiled, so each revision needs its own. Give a command that builds it in "
            "place, with --build or --bench-build"
        )


def _check_left_out(name: str, folders: Sequence[str]) -> None:
    """The copies lack the compiled modules of the user's tree."""
    for folder in map(os.path.abspath, folders):
        for suffix in EXTENSION_SUFFIXES if folder.startswith(SIDE) else ():
            file = os.path.join(folder, name.rpartition(".")[2] + suffix)
            if os.path.exists(file.replace(SIDE, REPOSITORY, 1)) and not os.path.exists(file):
                _refuse_unbuilt(name, file)


def _installed_from_repository() -> dict[str, str]:
    """The top-level names that pip has copied or built from the repository, with their projects."""
    projects = {}
    for folder in sys.path:
        for file in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
            try:
                with open(file, "rb") as origin:
                    url = urllib.parse.urlparse(json.load(origin)["url"])
                project = urllib.parse.unquote(url.path)
                # A wheel that lies in the repository is not built from it.
                if url.scheme != "file" or os.path.isfile(project) or on_side(project) == project:
                    continue
                with open(os.path.join(os.path.dirname(file), "RECORD"), encoding="utf-8") as rows:
                    files = [row.split(",")[0] for row in rows]
            except (OSError, ValueError, KeyError):
                continue
            for name in files:
                if name.endswith((".py", ".so")) and not name.startswith(("..", "__editable__")):
                    projects[name.split("/")[0].split(".")[0]] = on_side(project)
    return projects


class _Redirect:
    """Comes before the other finders, such as those of editable installs, and moves their finds."""

    def __init__(self) -> None:
        self._projects = _installed_from_repository()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top == "stepbench":
            return None
        _check_left_out(name, sys.path if path is None else path)
        others = [each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")]
        found = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if found is None:
            return None
        places = [found.origin] if found.has_location else found.submodule_search_locations
        old = [place for place in places or [] if place and os.path.isabs(place)]
        moved = [on_side(place) for place in old]
        is_copy = top in self._projects and not any(place.startswith(SIDE) for place in moved)
        if moved == old and not (is_copy and old):
            return found
        if is_copy and path is None:
            folders = [os.path.join(self._projects[top], each) for each in _SOURCES]
        else:
            # A package or a module may have been the other in this revision.
            is_package = found.has_location and found.submodule_search_locations is not None
            folders = [os.path.dirname(os.path.dirname(x) if is_package else x) for x in moved]
            folders = [each for each in [*folders, *(path or [])] if each.startswith(SIDE)]
        return self._find_in(name, folders, moved[0], found)

    def _find_in(self, name: str, folders: list[str], file: str, found: ModuleSpec) -> ModuleSpec:
        # A project may give its package another name than its folder has.
        if found.has_location and file.startswith(SIDE) and os.path.isfile(file):
            spec = importlib.util.spec_from_file_location(name, file)
        else:
            spec = PathFinder.find_spec(name, folders)
        if spec is None:
            _refuse_unbuilt(name, file)
            raise ModuleNotFoundError(
                f"No module named '{name}' in this revision. If it has one, install the project "
                "with pip install -e",
                name=name,
            )
        return spec


def _run_next_sitecustomize() -> None:
    """This file hides any other of its name, such as a distribution's."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != here])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    _run_next_sitecustomize()
if SIDE and not any(type(each).__name__ == "_Redirect" for each in sys.meta_path):
    _own = os.path.dirname(__file__)
    _home = os.path.dirname(os.path.dirname(_own))
    # The folder that holds stepbench may be in the repository, and may hold the user's code too.
    sys.path[:] = [
        *(on_side(each) if os.path.isabs(each) and each != _own else each for each in sys.path),
        *(each for each in sys.path if each == _home and on_side(each) != each),
    ]
    sys.meta_path.insert(0, _Redirect())
