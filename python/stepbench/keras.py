"""The Keras callback. Importing this module imports Keras."""

import os
from pathlib import Path
from typing import Any

import keras

from stepbench._core import Result
from stepbench._profiler import DEFAULT_WINDOW, Profiler, window_of

__all__ = ["Callback"]


class Callback(keras.callbacks.Callback):  # type: ignore[misc]
    """Reports on the batches from first to last of `profile_batch` in fit, evaluate or predict.

    Batches count from 0, and on across epochs. The validation within `fit` is left out. Each call
    gets its own report: the first in `out`, later ones in folders below it.
    """

    def __init__(
        self,
        profile_batch: int | tuple[int, int] = DEFAULT_WINDOW,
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

    @property
    def result(self) -> Result | None:
        """That of the latest call, from the moment its window closes."""
        return self._profiler.result if self._profiler else None

    def _begin(self, mode: str) -> None:
        self._end()  # Keras tells callbacks nothing of a call that ended in an exception
        self._calls += 1
        out = self._out
        if out is not None and self._calls > 1:
            out /= f"{mode}-{self._calls}"
        self._mode = mode
        self._profiler = Profiler(
            self._window, out=out, name=f"{self.model.name}.{mode}", **self._options
        )

    def _step(self, mode: str, logs: Any) -> None:
        if self._profiler and mode == self._mode:
            self._profiler.step(logs)

    def _end(self) -> None:
        self._mode = ""
        if self._profiler:
            self._profiler.close()

    def on_train_begin(self, logs: Any = None) -> None:
        self._begin("fit")

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self._profiler:
            self._profiler.discard()
            self._profiler.resume()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._step("fit", logs)

    def on_train_end(self, logs: Any = None) -> None:
        self._end()

    def on_test_begin(self, logs: Any = None) -> None:
        if self._mode != "fit":
            self._begin("evaluate")

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        self._step("evaluate", logs)

    def on_test_end(self, logs: Any = None) -> None:
        if self._mode == "evaluate":
            self._end()

    def on_predict_begin(self, logs: Any = None) -> None:
        self._begin("predict")

    def on_predict_batch_end(self, batch: int, logs: Any = None) -> None:
        self._step("predict", logs)

    def on_predict_end(self, logs: Any = None) -> None:
        self._end()
