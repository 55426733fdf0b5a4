"""Keeps the workers of pytest-xdist from running anything while one of them times a step."""

import fcntl
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from stepbench._pytest.measurer import uses_bench


class Turns:
    """Each test holds a lock that it shares with the others. A step is timed with it held alone."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)  # the worker may be on another machine
        self._running = open(folder / "running", "w")  # noqa: SIM115
        # Whoever waits for the others holds this, so that they start no further tests.
        self._door = open(folder / "door", "w")  # noqa: SIM115
        self._needed = False

    def _take(self, mode: int) -> None:
        fcntl.flock(self._running, fcntl.LOCK_UN)
        fcntl.flock(self._door, fcntl.LOCK_EX)
        try:
            fcntl.flock(self._running, mode)
        finally:
            fcntl.flock(self._door, fcntl.LOCK_UN)

    @contextmanager
    def alone(self) -> Iterator[None]:
        self._take(fcntl.LOCK_EX)
        try:
            yield
        finally:
            self._take(fcntl.LOCK_SH)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._needed = any(map(uses_bench, session.items))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self) -> Generator[None, None, None]:
        if self._needed:
            self._take(fcntl.LOCK_SH)
        yield
        fcntl.flock(self._running, fcntl.LOCK_UN)

    def pytest_unconfigure(self) -> None:
        self._running.close()
        self._door.close()
