"""Measures a loop that the user's own code runs."""

import atexit
import operator
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from stepbench import _core, _fresh
from stepbench._errors import InputError
from stepbench._messages import say
from stepbench._options import with_keywords_of
from stepbench._saving import folder_for, save_or_warn, uncaught_error
from stepbench._session import Session
from stepbench._workload import Workload

_Batch = TypeVar("_Batch")


def window_of(steps: int | tuple[int, int] | None) -> tuple[int, int] | None:
    if steps is None:
        return None
    ends = (steps, steps) if isinstance(steps, int) else steps
    if not (
        isinstance(ends, tuple | list)
        and len(ends) == 2
        and all(isinstance(end, int) for end in ends)
        and 0 <= ends[0] <= ends[1] < 2**62
    ):
        raise InputError(f"expected a step or (first, last), counted from 0, not {steps!r}")
    return ends[0], ends[1]


_open_profilers: "weakref.WeakSet[Profiler]" = weakref.WeakSet()


@atexit.register
def _close_open_profilers() -> None:
    for profiler in list(_open_profilers):
        if profiler._thread == threading.get_ident():
            profiler._finish(uncaught_error())


class Profiler:
    """Reports on the steps from first to last of `steps`, counted from 0, in an existing loop.

        with stepbench.Profiler(steps=(500, 520)) as profiler:
            for batch in loader:
                loss = train(batch)
                profiler.step(loss)

    Without `steps`, the window is steps 30 to 49, or later ones if the loop is still warming up.
    As soon as the window closes, the report is printed and saved in `out` (by default a new folder
    under runs/). From then on every method does nothing, and the loop goes on undisturbed.
    """

    @with_keywords_of("loop")
    def __init__(
        self,
        steps: int | tuple[int, int] | None = None,
        *,
        out: str | os.PathLike[str] | None = None,
        name: str = "loop",
        save: bool = True,
        overwrite: bool = False,
        quiet: bool = False,
        wait: Callable[[Any], object] | None = None,
        ops: bool = True,
        sample: bool = True,
        **options: object,
    ) -> None:
        self.result: _core.Result | None = None
        """Set when the window closes, or the loop ends."""
        self.folder: Path | None = None
        """Where the result was saved."""
        self._loop: _core.Loop | None = None
        _fresh.note_measurement()
        window = window_of(steps)
        self._quiet = quiet
        self._process = os.getpid()
        self._thread = threading.get_ident()
        self._marks = 0
        self._untimed = False
        self._marked_ns = time.monotonic_ns()
        self._aside: tuple[str | None, int] | None = None
        self._session = Session(Workload(lambda: None, wait=wait, ops=ops, sample=sample))
        try:
            self._destination = folder_for(out, name, overwrite) if save else None
            self._loop = _core.Loop(self._session, name, window, options, self._destination)
        except BaseException:
            self._destination = None
            self._session.close()
            raise
        _open_profilers.add(self)
        self._loop.resume()

    def expect_steps(self, total: int) -> None:
        """Says how many steps the whole loop has, so that the default window stays within them."""
        if self._loop is not None:
            self._loop.expect_steps(min(total, 2**62))

    @property
    def timing(self) -> bool:
        """Whether this step or the next is timed. Other steps need not be waited for."""
        return self._loop is not None and self._loop.timing

    @property
    def runs_ahead(self) -> bool:
        """Whether the loop uses a device and is timed at loop pace, with no wait after a step."""
        return self._loop is not None and self._loop.runs_ahead

    @property
    def paused(self) -> bool:
        return self._loop is None or self._loop.paused

    def step(self, outcome: Any = None) -> None:
        """Ends a step and begins the next. Pass the step's results if they are asynchronous."""
        loop = self._loop
        if loop is None:
            return
        self._untimed = loop.step_if_untimed()
        if self._untimed:
            self._marks += 1
        elif not loop.paused:
            self._marks += 1
            loop.step(outcome)
            if loop.window_closed:
                self.close()
        self._marked_ns = time.monotonic_ns()

    def pause(self, name: str | None = None) -> None:
        """Until `resume`, no time counts and `step` is ignored: for validation or a checkpoint.

        With a name, the report shows that time apart.
        """
        if self._loop is not None:
            self._loop.pause()
            self._aside = self._aside or (name, time.monotonic_ns())

    def resume(self) -> None:
        if self._loop is None:
            return
        if self._aside is not None:
            (name, since_ns), self._aside = self._aside, None
            self._marked_ns = time.monotonic_ns()
            if name is not None:
                count, total_ns = self._session.asides.get(name, (0, 0))
                self._session.asides[name] = count + 1, total_ns + self._marked_ns - since_ns
        self._loop.resume()

    def discard(self, name: str | None = None) -> None:
        """Pauses, and forgets the time since the last step. A name is as for `pause`."""
        if self._loop is not None:
            self._loop.discard()
            self._aside = self._aside or (name, self._marked_ns)

    def iterate(self, batches: Iterable[_Batch]) -> Iterator[_Batch]:
        """Yields the batches, and makes a step of each, with its fetch as `input`.

        Steps count on from one call to the next, and the time between two loops is left out.
        """
        self.discard()
        self.resume()
        try:
            source: Iterator[_Batch] = _core.fetch(iter, batches)
            while self._loop is not None:
                marks = self._marks
                try:
                    # No variable may hold the batch: that would delay freeing it.
                    yield next(source) if self._untimed else _core.fetch(next, source)
                except StopIteration:
                    return
                if self._marks == marks:  # unless the loop's body marked it, to pass its results
                    self.step()
            yield from source
        finally:
            self.discard()

    def close(self) -> None:
        """Reports on the whole steps so far, if the window has not closed yet."""
        self._finish(None)

    def _finish(self, failure: BaseException | None, may_replace: bool = True) -> None:
        loop, self._loop = self._loop, None
        if loop is None or os.getpid() != self._process:
            return
        destination, self._destination = self._destination, None
        try:
            result = self.result = loop.finish(failure)
        finally:
            self._session.close()
        if destination is not None:
            if not may_replace:
                destination.keep_earlier_run()
            if save_or_warn(result, destination):
                self.folder = destination.path
        if not self._quiet:
            say(f"\n{result}" + (f"\nsaved in {self.folder}" if self.folder else ""))

    def __enter__(self) -> "Profiler":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, GeneratorExit):
            # A generator is closed alike after a `break` and after an exception in the loop's body.
            return self._finish(None, may_replace=False)
        ended_well = isinstance(error, SystemExit) and not error.code
        return self._finish(None if ended_well else error)

    def __del__(self) -> None:
        self._finish(None, may_replace=False)


def _length_of(batches: Iterable[Any]) -> int:
    """0 where it is unknown. Some loaders have a `__len__` that raises."""
    try:
        return operator.length_hint(batches)
    except Exception:
        return 0


def profile(
    batches: Iterable[_Batch],
    steps: int | tuple[int, int] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    name: str = "loop",
    overwrite: bool = False,
) -> Iterator[_Batch]:
    """Wraps one loop's iterable: `for batch in stepbench.profile(loader, steps=(500, 520))`.

    For a window that spans epochs, use `Profiler.iterate`.
    """
    with Profiler(steps, out=out, name=name, overwrite=overwrite) as profiler:
        if steps is None and (total := _length_of(batches)):
            profiler.expect_steps(total)
        yield from profiler.iterate(batches)
