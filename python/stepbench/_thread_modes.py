"""Gives the workers of a latency run the modes that frameworks keep for each thread."""

import dataclasses
import itertools
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from stepbench._loader import Spec
from stepbench._options import Value
from stepbench._session import Session
from stepbench.frameworks import FRAMEWORKS
from stepbench.frameworks.base import Mode


def with_callers_modes(spec: Spec) -> Spec:
    """The same workload, whose further workers run under the modes of the thread that makes them.

    The modes are read after each set-up, which may have changed them.
    """
    made = itertools.count()

    def make(values: Mapping[str, Value]) -> Session:
        session = spec.make(values)
        if next(made) == 0:  # it runs on the caller's thread
            return session
        if modes := [mode for each in FRAMEWORKS if each.in_use() for mode in each.thread_modes()]:
            step = _under(modes, session.workload.step)
            session.workload = dataclasses.replace(session.workload, step=step)
        return session

    return spec._replace(make=make)


_thread = threading.local()

_entered: list[AbstractContextManager[object]] = []
"""A worker enters its modes once, since doing so for each call would add to the latency.

It never leaves them: a framework's state for a thread is gone before Python's, so leaving as the
thread ends can crash. They are kept here so that collecting them does not leave them either.
"""


def _under(modes: list[Mode], step: Callable[..., Any]) -> Callable[..., Any]:
    caller = threading.get_ident()

    def step_in_worker(*batch: Any) -> Any:
        if threading.get_ident() != caller and not hasattr(_thread, "entered"):
            _thread.entered = True
            for mode in modes:
                _entered.append(context := mode())
                context.__enter__()
        return step(*batch)

    return step_in_worker
