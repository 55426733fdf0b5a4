"""Hands a step to fresh processes, for `run(step, processes=N)`.

It works as multiprocessing's "spawn" does: the new process imports the main script again, and then
unpickles the step.
"""

import functools
import multiprocessing.spawn
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO, Any, NoReturn

from stepbench._errors import InputError, one_line
from stepbench._loader import Spec
from stepbench._scratch import scratch_folder
from stepbench.frameworks import FRAMEWORKS

_WORKER = """import sys
sys.path.append(sys.argv.pop(1))
from stepbench._cli import {entry}
sys.exit({entry}())"""
_ADVICE = "define it, or a @stepbench.setup function that makes it, at the top level of a file"


Work = Callable[[Callable[[], Spec]], int]
"""Does a worker's task with the step that its argument loads. Returns the exit status."""


class _Done(BaseException):
    """Ends the import of the main script, after the worker's task was done within it."""

    def __init__(self, status: int) -> None:
        self.status = status


class _State:
    measurements = 0
    on_measurement: Callable[[Spec | None], NoReturn] | None = None


def note_measurement(spec: Spec | None = None) -> None:
    """Called as each measurement begins. A fresh process must not repeat the script's own."""
    if _State.on_measurement is not None:
        _State.on_measurement(spec)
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

    folder = cleanup.enter_context(scratch_folder())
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
    return [*bench_command("fresh_main"), os.fsencode(path)], "__main__.py:step"


def bench_command(entry: str = "main") -> list[bytes]:
    """Starts that function of stepbench._cli in a Python like this one."""
    packages = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    command = [sys.executable, *flags, "-c", _WORKER.format(entry=entry), packages]
    return [os.fsencode(word) for word in command]


class _PicklerWithoutMain(pickle.Pickler):
    """For a notebook or a prompt, whose definitions no other process can import."""

    def reducer_override(self, value: Any) -> Any:
        if getattr(value, "__module__", None) == "__main__":
            raise pickle.PicklingError(f"{value!r} is not defined in a file")
        return NotImplemented


def take_over(path: str, work: Work) -> int:
    """In the fresh process: calls `work` with the step that `hand_over` pickled."""
    with open(path, "rb") as file:
        setting, measurements = pickle.load(file)

        # A script with no `if __name__ == "__main__"` comes to the very call that started this
        # process. The work is done right there, inside the same `with` blocks as the caller's.
        def work_here(spec: Spec | None) -> NoReturn:
            _State.on_measurement = None
            if spec is not None and measurements == 1:
                raise _Done(work(lambda: spec))
            raise InputError(
                "processes: a fresh process imports the script again, which would repeat its "
                'earlier measurements; put them under `if __name__ == "__main__":`'
            )

        _State.on_measurement = work_here
        try:
            multiprocessing.spawn.prepare(setting)
        except _Done as done:
            return done.status
        except Exception as error:
            return work(functools.partial(_raise, error))
        _State.on_measurement = None
        return work(lambda: _unpickle_step(file))


def _raise(error: Exception) -> NoReturn:
    raise error


def _unpickle_step(file: IO[bytes]) -> Spec:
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
