"""Writes to standard error, which in a long job may be closed, full, or read by nobody."""

import io
import os
import select
import sys
from contextlib import suppress
from typing import Any, TextIO


def say(text: str) -> None:
    """Prints a line if it can. It neither raises nor waits for more than a moment."""
    own = sys.__stderr__
    with suppress(OSError, ValueError):
        if own is not None and sys.stderr is own:
            # Not through the stream: what stayed in its buffer would make the exit status 120.
            _write_patiently(own.fileno(), f"{text}\n".encode(own.encoding, "replace"))
        elif sys.stderr is not None:
            print(text, file=sys.stderr)


def _write_patiently(descriptor: int, data: bytes) -> None:
    writable = select.poll()
    writable.register(descriptor, select.POLLOUT)
    while data and writable.poll(1000):
        data = data[os.write(descriptor, data[: select.PIPE_BUF]) :]


class _Lossy(io.FileIO):
    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data) or 0
        return len(data)


def lossy_standard_error() -> TextIO:
    """For a workload's prints, which must not fail because we sent them there."""
    try:
        file = _Lossy(2, "w", closefd=False)
    except OSError:
        file = _Lossy(os.devnull, "w")
    return io.TextIOWrapper(io.BufferedWriter(file), errors="backslashreplace", line_buffering=True)
