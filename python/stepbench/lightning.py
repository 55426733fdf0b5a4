"""The callback for Lightning. Importing this module imports the package that is in use."""

import functools
import importlib
import importlib.util
import sys
from contextlib import ExitStack
from typing import Any

from stepbench._patching import patched
from stepbench._trainers import TrainerRuns

__all__ = ["Callback"]


def _package() -> Any:
    """Lightning comes under two names, and a Trainer takes only its own package's callbacks."""
    names = "lightning.pytorch", "pytorch_lightning"
    installed = names[0] if importlib.util.find_spec("lightning") else names[1]
    return importlib.import_module(next((name for name in names if name in sys.modules), installed))


_Base: Any = _package().Callback


class Callback(TrainerRuns, _Base):  # type: ignore[misc]
    """A step ends with each batch in which an optimizer ran, so it has all its batches."""

    _patches: ExitStack | None = None
    _optimizer_steps = 0

    def close(self) -> None:
        if self._patches:
            self._patches.close()
        super().close()

    def on_train_start(self, trainer: Any, module: Any) -> None:
        # Asking a Trainer for its estimate would start a DataLoader.
        per_epoch = -(-trainer.num_training_batches // trainer.accumulate_grad_batches)
        epochs = trainer.max_epochs - trainer.current_epoch if (trainer.max_epochs or 0) > 0 else 0
        limits = trainer.max_steps - trainer.global_step, per_epoch * epochs
        self._begin(
            f"{type(module).__name__}.fit", min((each for each in limits if each > 0), default=0)
        )
        self._optimizer_steps = trainer.global_step
        self._patches = ExitStack()
        # No hook surrounds these.
        self._set_apart(type(trainer), "save_checkpoint", "checkpoint")
        for kind in {type(logger) for logger in trainer.loggers}:
            self._set_apart(kind, "log_metrics", "logging")
            self._set_apart(kind, "save", "logging")

    def _set_apart(self, kind: type, method: str, name: str) -> None:
        original = getattr(kind, method)

        @functools.wraps(original)
        def apart(*args: Any, **kwargs: Any) -> Any:
            profiler = self._profiler
            if profiler is None or profiler.paused:
                return original(*args, **kwargs)
            profiler.pause(name)
            try:
                return original(*args, **kwargs)
            finally:
                profiler.resume()

        if self._patches:
            self._patches.enter_context(patched(kind, method, apart))

    def on_train_epoch_start(self, *args: Any) -> None:
        self._start_afresh()

    def on_train_batch_end(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        if self._profiler and trainer.global_step != self._optimizer_steps:
            self._optimizer_steps = trainer.global_step
            self._profiler.step()

    def on_validation_start(self, *args: Any) -> None:
        if self._profiler:
            self._profiler.pause("evaluation")

    def on_validation_end(self, *args: Any) -> None:
        if self._profiler:
            self._profiler.resume()

    def on_train_end(self, *args: Any) -> None:
        self.close()

    def on_exception(self, *args: Any) -> None:
        self.close()
