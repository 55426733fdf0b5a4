"""What each type of object means for the question whether a step's work is done.

The core searches everything that a step returns, and asks `role_of` about each type once.
"""

import asyncio
import collections
import dataclasses
import enum
import inspect
import threading
import time
import types
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from stepbench._errors import InputError
from stepbench.frameworks import FRAMEWORKS


class Role(enum.IntEnum):
    PLAIN = 0
    CONTAINER = 1
    HOLDER = 2
    """Any other object with attributes. The search goes only four of them deep."""
    ARRAY = 3
    FUTURE = 4
    """Finishing it gives its value, which is searched too."""
    RETURNED_WORK = 5
    """Like a future, but not within a holder, which may keep one that is never meant to end."""


_CONTAINERS = (list, tuple, set, frozenset, collections.deque, Mapping, types.SimpleNamespace)
_LAZY = (types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType)
# Their objects lead to the machinery of the whole process, rather than to one step's results.
_MACHINERY = frozenset(
    [
        "builtins",
        "asyncio",
        "concurrent",
        "functools",
        "keras",
        "logging",
        "multiprocessing",
        "numpy",
        "queue",
        "stepbench",
        "tensorflow",
        "threading",
        "torch",
        "weakref",
        "_thread",
    ]
)


def role_of(kind: type) -> tuple[int, Callable[[Any], object] | None]:
    """The role of that type's objects and, if they stand for work, what finishes one."""
    for framework in FRAMEWORKS:
        if finish := framework.finisher(kind):
            return Role.FUTURE, finish
    if hasattr(kind, "block_until_ready"):
        return Role.ARRAY, _finish_array
    if issubclass(kind, _LAZY) or hasattr(kind, "__await__") or hasattr(kind, "__anext__"):
        return Role.RETURNED_WORK, _refuse_unless_done
    if _has_methods(kind, "result", "done"):
        return Role.FUTURE, _finish_future
    if _has_methods(kind, "get", "ready", "successful"):  # multiprocessing's AsyncResult
        return Role.FUTURE, lambda pending: pending.get()
    if issubclass(kind, threading.Thread):
        return Role.RETURNED_WORK, _finish_thread
    if issubclass(kind, _CONTAINERS) or dataclasses.is_dataclass(kind):
        return Role.CONTAINER, None
    packages = {str(base.__module__).partition(".")[0] for base in kind.__mro__[:-1]}
    return Role.PLAIN if packages & _MACHINERY else Role.HOLDER, None


def refuse_unstarted(outcome: Any) -> None:
    """Refuses a generator or a coroutine, which does nothing until somebody runs it."""
    if isinstance(outcome, _LAZY):
        _refuse(outcome)


def ends_soon(future: Any) -> bool:
    """Whether it is done within a second. If not, it may be a server's, and never end."""
    tests = (getattr(future, name, None) for name in ("done", "ready", "is_completed"))
    is_done = next(filter(None, tests), lambda: True)
    give_up = time.monotonic() + 1
    while not is_done() and time.monotonic() < give_up:
        time.sleep(0.0002)
    return bool(is_done())


def _has_methods(kind: type, *names: str) -> bool:
    return all(callable(getattr(kind, name, None)) for name in names)


def _finish_array(array: Any) -> None:
    try:
        array.block_until_ready()
    except RuntimeError:
        if not array.is_deleted():  # one that was donated to later work is no fault
            raise


def _finish_future(future: Any) -> Any:
    return None if hasattr(future, "cancelled") and future.cancelled() else future.result()


def _finish_thread(thread: threading.Thread) -> None:
    if thread.is_alive() and thread is not threading.current_thread():
        thread.join()


def _refuse_unless_done(work: Any) -> Any:
    if asyncio.isfuture(work) and work.done():
        return _finish_future(work)
    if inspect.isgenerator(work) and inspect.getgeneratorstate(work) != inspect.GEN_CREATED:
        return None  # an iterator that the step draws from
    _refuse(work)


def _refuse(work: Any) -> NoReturn:
    kind = type(work).__name__
    if inspect.isgenerator(work):
        raise InputError(
            "the step's result holds a generator whose body never ran, so its work would not be "
            "timed; return the generator alone, or run it to its end, as list(...) does"
        )
    if inspect.iscoroutine(work):
        work.close()
    raise InputError(
        f"the step returned an unfinished {kind}, so its work would not be timed; measure a "
        "function that runs it to its end, as with loop.run_until_complete(...). In a notebook, "
        "whose own loop is running, use `await asyncio.to_thread(stepbench.run, step)` "
        "and a new loop"
    )
