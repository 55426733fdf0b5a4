"""Hands a step to fresh processes, for `run(step, processes=N)`.

It works as multiprocessing's "spawn" does: the new process imports the main script again, and then
unpickles the step.
"""

import multiprocessing.spawn
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from stepbench._errors import InputError, interrupts_to_core, one_line
from stepbench._loader import Spec
from stepbench.frameworks import FRAMEWORKS

_WORKER = """import sys
sys.path.append(sys.argv.pop(1))
from stepbench._cli import fresh_main
sys.exit(fresh_main())"""
_ADVICE = "define it, or a @stepbench.setup function that makes it, at the top level of a file"


class _Reached(BaseException):
    """Ends the import of a main script that has come to its first measurement."""

    def __init__(self, spec: Spec | None) -> None:
        self.spec = spec


class _State:
    importing_main = False
    measurements = 0


def note_measurement(spec: Spec | None = None) -> None:
    """Called as each measurement begins. A fresh process must not repeat the script's own."""
    if _State.importing_main:
        raise _Reached(spec)
    _State.measurements += 1


def hand_over(make_spec: Callable[[], Spec], cleanup: ExitStack) -> tuple[list[bytes], str]:
    """Pickles `make_spec`. Returns a fresh process's command, and the workload's name there."""
    main = sys.modules["__main__"]
    setting: dict[str, Any] = {"sys_path": sys.path, "sys_argv": sys.argv}
    if main.__spec__ is not None:
        setting["init_main_from_name"] = main.__spec__.name
    elif os.path.isfile(getattr(main, "__file__", "")):
        setting["init_main_from_path"] = os.path.abspath(main.__file__ or "")
    restore = [each.save_settings() for each in FRAMEWORKS if each.in_use()]

    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stepbench-"))
    path = os.path.join(folder, "step.pickle")
    with open(path, "wb") as file:
        pickle.dump((setting, _State.measurements), file)
        pickler = pickle.Pickler(file) if len(setting) > 2 else _PicklerWithoutMain(file)
        try:
            pickler.dump((make_spec, restore))
        except Exception as error:
            raise InputError(
                f"processes: a fresh process cannot be handed this step ({one_line(error)}); "
                + _ADVICE
            ) from None
    cleanup.enter_context(interrupts_to_core())
    packages = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    command = [sys.executable, "-c", _WORKER, packages, path]
    return [os.fsencode(word) for word in command], "__main__.py:step"


class _PicklerWithoutMain(pickle.Pickler):
    """For a notebook or a prompt, whose definitions no other process can import."""

    def reducer_override(self, value: Any) -> Any:
        if getattr(value, "__module__", None) == "__main__":
            raise pickle.PicklingError(f"{value!r} is not defined in a file")
        return NotImplemented


def take_over(path: str) -> Spec:
    """In the fresh process: the step that `hand_over` pickled."""
    with open(path, "rb") as file:
        setting, measurements = pickle.load(file)
        _State.importing_main = True
        try:
            multiprocessing.spawn.prepare(setting)
        except _Reached as reached:
            # The script has no `if __name__ == "__main__"`, and is now just where the caller was.
            if reached.spec is not None and measurements == 1:
                return reached.spec
            raise InputError(
                "processes: a fresh process imports the script again, which would repeat its "
                'earlier measurements; put them under `if __name__ == "__main__":`'
            ) from None
        finally:
            _State.importing_main = False
        try:
            make_spec, restore = pickle.load(file)
        except AttributeError as error:
            raise InputError(
                f"processes: a fresh process cannot find the step ({error}); {_ADVICE}, "
                'outside `if __name__ == "__main__":`'
            ) from None
    for apply in filter(None, restore):
        apply()
    spec: Spec = make_spec()
    return spec
