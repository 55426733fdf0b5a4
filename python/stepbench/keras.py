"""The Keras callback. Importing this module imports Keras."""

import os
import sys
import threading
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

import keras

from stepbench._core import Result
from stepbench._profiler import Profiler, window_of
from stepbench._session import abandonable

__all__ = ["Callback"]


def _stack() -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_stack(sys._getframe())]


class Callback(keras.callbacks.Callback):  # type: ignore[misc]
    """Reports on the batches from first to last of `profile_batch` in fit, evaluate or predict.

    Batches count from 0, and on across epochs. The validation within `fit` is left out. Each call
    gets its own report: the first in `out`, later ones in folders below it.
    """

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
        self._profiler: Profiler | None = None
        self._caller: tuple[int, FrameType] | None = None

    @property
    def result(self) -> Result | None:
        """That of the latest call, from the moment its window closes."""
        return self._profiler.result if self._profiler else None

    def close(self) -> None:
        """Reports on the batches so far. Keras does not tell callbacks of an exception."""
        self._mode = ""
        self._caller = None
        if self._profiler:
            self._profiler.close()

    def close_if_abandoned(self) -> None:
        if self._caller is None:
            return
        thread, frame = self._caller
        if thread == threading.get_ident() and frame not in _stack():
            self.close()

    def _begin(self, mode: str) -> None:
        self.close()
        self._calls += 1
        out = self._out
        if out is not None and self._calls > 1:
            out /= f"{mode}-{self._calls}"
        self._mode = mode
        self._profiler = Profiler(
            self._window, out=out, name=f"{self.model.name}.{mode}", **self._options
        )
        params = self.params or {}
        if steps := params.get("steps"):
            epochs = params.get("epochs") or 1
            together = getattr(self.model, "steps_per_execution", None) or 1
            self._profiler.expect_steps(int(steps * epochs // together))
        callers = (frame for frame in _stack() if frame.f_code.co_name == mode)
        if frame := next(callers, None):
            self._caller = threading.get_ident(), frame
            abandonable.add(self)

    def _step(self, mode: str, logs: Any) -> None:
        if self._profiler and mode == self._mode:
            self._profiler.step(logs)

    def on_train_begin(self, logs: Any = None) -> None:
        self._begin("fit")

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._profiler:
            self._profiler.discard()
            self._profiler.resume()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._step("fit", logs)

    def on_train_end(self, logs: Any = None) -> None:
        self.close()

    def on_test_begin(self, logs: Any = None) -> None:
        if self._mode != "fit":
            self._begin("evaluate")

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        self._step("evaluate", logs)

    def on_test_end(self, logs: Any = None) -> None:
        if self._mode == "evaluate":
            self.close()

    def on_predict_begin(self, logs: Any = None) -> None:
        self._begin("predict")

    def on_predict_batch_end(self, batch: int, logs: Any = None) -> None:
        self._step("predict", logs)

    def on_predict_end(self, logs: Any = None) -> None:
        self.close()
