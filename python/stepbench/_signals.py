"""Shares Ctrl-C with the core, and turns the core's timeout into an exception."""

import functools
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import ParamSpec, TypeVar

from stepbench._errors import Timeout, is_harness

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


class _State:
    core_has_ctrl_c = False


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _give_ctrl_c(to_core: bool) -> None:
    if _State.core_has_ctrl_c != to_core:
        _State.core_has_ctrl_c = to_core
        signal.signal(signal.SIGINT, signal.SIG_DFL if to_core else signal.default_int_handler)


os.register_at_fork(after_in_child=functools.partial(_give_ctrl_c, to_core=False))


@contextmanager
def interrupts_to_core() -> Iterator[None]:
    """Lets the core take Ctrl-C, which Python would notice only on its main thread, in bytecode."""
    if not _on_main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    _give_ctrl_c(to_core=True)
    try:
        yield
    finally:
        _give_ctrl_c(to_core=False)


def interruptible(set_up: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """In set-up, the core lets Ctrl-C end the process. This raises KeyboardInterrupt instead."""

    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Returned:
        if not _State.core_has_ctrl_c or not _on_main_thread():
            return set_up(*args, **kwargs)
        _give_ctrl_c(to_core=False)
        try:
            return set_up(*args, **kwargs)
        finally:
            _give_ctrl_c(to_core=True)

    return call


def raise_timeout_on(number: int, overdue: Callable[[], str]) -> Callable[[], object] | None:
    """Makes that signal raise Timeout, and returns what undoes that. Only the main thread can."""
    if not _on_main_thread():
        return None

    def on_signal(_: int, frame: FrameType | None) -> None:
        if verdict := overdue():
            raise Timeout(verdict + _place_of(frame))

    earlier = signal.signal(number, on_signal)
    return lambda: _on_main_thread() and signal.signal(number, earlier)


def _place_of(innermost: FrameType | None) -> str:
    most = 8
    places = []
    for frame, line in traceback.walk_stack(innermost) if innermost else []:
        code = frame.f_code
        if not is_harness(code.co_filename):
            places.append(f"{code.co_name} ({code.co_filename}:{line})")
        elif code.co_name in ("_bench", "run", "compare", "latency"):
            break
    if len(places) > most:  # the user's own frames are mostly the outermost
        places[most // 2 : -most // 2] = ["…"]
    return "; it was in " + ", called from ".join(places) if places else ""
