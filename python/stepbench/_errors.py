"""The package's exceptions, and how the user's own are described."""

import traceback
from pathlib import Path

_PACKAGE = str(Path(__file__).parent) + "/"


class Error(RuntimeError):
    """Work that was asked for correctly has failed."""


class InputError(Error, ValueError):
    """An option, a parameter or a file is wrong, and the message says how."""


class Timeout(Error):
    """A step took longer than its `timeout`. The message says where it was."""


def one_line(error: BaseException) -> str:
    """The exception's type and message, for a result's `error`."""
    if isinstance(error, Error):
        text = str(error)
    else:
        text = "".join(traceback.format_exception_only(error))
    return " ".join(text.split()).encode(errors="replace").decode()


def is_harness(file: str) -> bool:
    return file.startswith((_PACKAGE, "<frozen importlib"))


def print_traceback(error: BaseException) -> None:
    """Prints it as Python would, from the user's first frame on."""
    frames = error.__traceback__
    while frames and is_harness(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
