"""The package's exceptions, and how the user's own are described."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PACKAGE = str(Path(__file__).parent) + "/"


class Error(RuntimeError):
    """Work that was asked for correctly has failed."""


class InputError(Error, ValueError):
    """An option, a parameter or a file is wrong, and the message says how."""


def one_line(error: BaseException) -> str:
    """The exception's type and message, for a result's `error`."""
    if isinstance(error, Error):
        text = str(error)
    else:
        text = "".join(traceback.format_exception_only(error))
    return " ".join(text.split()).encode(errors="replace").decode()


def print_traceback(error: BaseException) -> None:
    """Prints it as Python would, from the user's first frame on."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((_PACKAGE, "<frozen importlib")):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


@contextmanager
def interrupts_to_core() -> Iterator[None]:
    """Lets the core take Ctrl-C, which Python would notice only on its main thread, in bytecode."""
    usual = signal.default_int_handler
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
