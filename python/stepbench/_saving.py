"""Saves results for a program whose own work matters more than the report."""

import atexit
import itertools
import os
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

from stepbench import _core
from stepbench._errors import Error, InputError
from stepbench._messages import say


def folder_for(
    out: str | os.PathLike[str] | None, name: str, overwrite: bool
) -> _core.RunFolder | None:
    """Only a wrong `out` raises. A full disk, or a job that starts again, must not end the loop."""
    if out and not overwrite and _core.has_run(out, name):
        # Each rank counts its own earlier runs, and so they all arrive at the same number.
        later = map(Path(out).joinpath, (f"run-{number}" for number in itertools.count(2)))
        out = next(folder for folder in later if not _core.has_run(folder, name))
    try:
        return _core.RunFolder(out, name, overwrite)
    except Error as error:
        if out is not None and isinstance(error, InputError):
            raise
        say(f"stepbench: {error}")
    with suppress(Error, OSError):
        return _core.RunFolder(tempfile.gettempdir(), f"stepbench {name}", False, inside=True)
    return None


def save_or_warn(result: _core.Result, folder: _core.RunFolder) -> bool:
    try:
        folder.save(result)
    except Error as error:
        message = f"stepbench could not save its report: {error}"
        try:
            warnings.warn(message, stacklevel=4)
        except (Warning, OSError, ValueError):  # warnings are errors, or standard error is closed
            say(message)
        return False
    return True


def uncaught_error() -> BaseException | None:
    """At exit: the exception that ended the script, if one did."""
    goes_on = hasattr(sys, "ps1") or "pytest" in sys.modules  # both keep an exception they caught
    return None if goes_on else getattr(sys, "last_value", None)


@atexit.register
def _save_partial_result() -> None:
    result = getattr(uncaught_error(), "partial_result", None)
    if not isinstance(result, _core.Result) or not result.samples_ns:
        return
    folder = folder_for(None, result.name, False)
    if folder is not None and save_or_warn(result, folder):
        say(f"stepbench: the samples so far are saved in {folder.path}")
