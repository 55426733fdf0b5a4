"""The Keras callback. Importing this module imports Keras."""

import os
import threading
from pathlib import Path
from types import FrameType
from typing import Any

import keras

from stepbench._core import Result
from stepbench._profiler import Profiler, window_of
from stepbench._session import abandonable, stack_frames

__all__ = ["Callback"]


class _Batches:
    """Counts an epoch's batches. Each begins on the loop's thread, and may end on another."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()
        self.begun = self.ended = self.marked = 0
        self.logs: Any = None
        """Of the latest that has ended, at loop pace."""
        self._change = threading.Condition()
        self._patience_s = 60.0

    def end_one(self) -> None:
        with self._change:
            self.ended += 1
            self._change.notify()

    def wait_until_ended(self, count: int) -> None:
        """If an earlier callback raises, ours is not called. After one timeout, it never waits."""
        with self._change:
            if not self._change.wait_for(lambda: self.ended >= count, self._patience_s):
                self._patience_s = 0


def _wait_for(logs: Any) -> None:
    for value in keras.tree.flatten(logs):
        if hasattr(value, "block_until_ready"):
            value.block_until_ready()


class Callback(keras.callbacks.Callback):  # type: ignore[misc]
    """Reports on the batches from first to last of `profile_batch` in fit, evaluate or predict.

    Batches count from 0, and on across epochs. The validation within `fit` is left out. Each call
    gets its own report: the first in `out`, later ones in folders below it.
    """

    async_safe = True
    """Lets Keras end batches on other threads, and so run ahead, as it does without a callback."""

    def __init__(
        self,
        profile_batch: int | tuple[int, int] | None = None,
        *,
        out: str | os.PathLike[str] | None = None,
        save: bool = True,
        overwrite: bool = False,
        quiet: bool = False,
    ) -> None:
        super().__init__()
        self._window = window_of(profile_batch)
        self._out = None if out is None else Path(out)
        self._options: dict[str, Any] = {"save": save, "overwrite": overwrite, "quiet": quiet}
        self._calls = 0
        self._mode = ""
        self._runs_ahead = False
        self._profiler: Profiler | None = None
        self._caller: tuple[int, FrameType] | None = None
        self._batches = _Batches()

    @property
    def result(self) -> Result | None:
        """That of the latest call, from the moment its window closes."""
        return self._profiler.result if self._profiler else None

    def close(self) -> None:
        """Reports on the batches so far. Keras does not tell callbacks of an exception."""
        self._end_last_step()
        self._mode = ""
        self._caller = None
        if self._profiler:
            self._profiler.close()

    def close_if_abandoned(self) -> None:
        if self._caller is None:
            return
        thread, frame = self._caller
        if thread == threading.get_ident() and frame not in stack_frames():
            self.close()

    def _begin(self, mode: str) -> None:
        self.close()
        self._calls += 1
        out = self._out
        if out is not None and self._calls > 1:
            out /= f"{mode}-{self._calls}"
        self._mode = mode
        name = f"{self.model.name}.{mode}"
        self._profiler = Profiler(
            self._window, out=out, name=name, wait=self._wait_at_end_of_block, **self._options
        )
        params = self.params or {}
        if steps := params.get("steps"):
            epochs = params.get("epochs") or 1
            together = getattr(self.model, "steps_per_execution", None) or 1
            self._profiler.expect_steps(int(steps * epochs // together))
        callers = (frame for frame in stack_frames() if frame.f_code.co_name == mode)
        if frame := next(callers, None):
            self._caller = threading.get_ident(), frame
            abandonable.add(self)

    def _begin_batch(self, mode: str) -> None:
        if self._profiler is None or mode != self._mode:
            return
        batches = self._batches
        if batches.marked < batches.begun:
            if self._profiler.timing and not self._runs_ahead:
                # With a long queue of batches, a short window would time only their dispatch.
                batches.wait_until_ended(batches.begun - 1)
            self._mark()
        batches.begun += 1

    def _end_batch(self, mode: str, logs: Any) -> None:
        if self._profiler is None or mode != self._mode:
            return
        batches = self._batches
        if self._runs_ahead:
            batches.logs = logs
        elif self._profiler.timing:
            _wait_for(logs)
        batches.end_one()
        if threading.get_ident() == batches.thread:
            self._mark()

    def _wait_at_end_of_block(self, _: object) -> None:
        """On the CPU a batch is waited for where it ends, which may be on another thread."""
        if self._runs_ahead:
            self._batches.wait_until_ended(self._batches.begun)
            _wait_for(self._batches.logs)

    def _mark(self) -> None:
        self._batches.marked += 1
        if self._profiler:
            if self._batches.marked == 1:
                self._runs_ahead = self._profiler.runs_ahead
            self._profiler.step()

    def _end_last_step(self) -> None:
        """No batch follows an epoch's last. One that found the data at its end never ended."""
        batches = self._batches
        mine = threading.get_ident() == batches.thread
        if self._profiler and mine and batches.marked < batches.begun <= batches.ended:
            self._mark()
        self._batches = _Batches()

    def on_train_begin(self, logs: Any = None) -> None:
        self._begin("fit")

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._profiler:
            self._profiler.discard()
            self._profiler.resume()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._end_last_step()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._begin_batch("fit")

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._end_batch("fit", logs)

    def on_train_end(self, logs: Any = None) -> None:
        self.close()

    def on_test_begin(self, logs: Any = None) -> None:
        if self._mode != "fit":
            self._begin("evaluate")
        elif self._profiler:
            self._profiler.pause()

    def on_test_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._begin_batch("evaluate")

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        self._end_batch("evaluate", logs)

    def on_test_end(self, logs: Any = None) -> None:
        if self._mode == "evaluate":
            self.close()
        elif self._profiler:
            self._profiler.resume()

    def on_predict_begin(self, logs: Any = None) -> None:
        self._begin("predict")

    def on_predict_batch_begin(self, batch: int, logs: Any = None) -> None:
        self._begin_batch("predict")

    def on_predict_batch_end(self, batch: int, logs: Any = None) -> None:
        self._end_batch("predict", logs)

    def on_predict_end(self, logs: Any = None) -> None:
        self.close()
