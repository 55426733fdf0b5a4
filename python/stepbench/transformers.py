"""The callback for the Hugging Face Trainer. Importing this module imports Transformers."""

from types import FrameType
from typing import Any

from transformers import TrainerCallback

from stepbench._session import abandonable, stack_frames
from stepbench._trainers import TrainerRuns

__all__ = ["Callback"]


class Callback(TrainerRuns, TrainerCallback):  # type: ignore[misc]
    """A step lasts from the end of one optimizer step to the end of the next, so it includes the
    fetching of its batches. The Trainer logs, evaluates and saves right after a step, and calls
    back only afterwards: each such call sets the time since the step apart.
    """

    _evaluating = False
    _training: FrameType | None = None

    def close_if_abandoned(self) -> None:
        """The Trainer does not tell callbacks of an exception."""
        if self._training is not None and self._training not in stack_frames():
            self.close()

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        name = f"{type(kwargs.get('model')).__name__}.train"
        self._begin(name, state.max_steps - state.global_step)
        self._training = next(
            (each for each in stack_frames() if each.f_code.co_name == "train"), None
        )
        abandonable.add(self)

    def on_epoch_begin(self, *args: Any, **kwargs: Any) -> None:
        self._start_afresh()

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        if self._profiler:
            self._profiler.step()

    def on_prediction_step(self, *args: Any, **kwargs: Any) -> None:
        self._evaluating = True
        if self._profiler:
            self._profiler.discard("evaluation")

    def on_evaluate(self, *args: Any, **kwargs: Any) -> None:
        self._evaluating = False
        self._start_afresh("evaluation")

    on_predict = on_evaluate

    def on_log(self, *args: Any, **kwargs: Any) -> None:
        if not self._evaluating:
            self._start_afresh("logging")

    def on_save(self, *args: Any, **kwargs: Any) -> None:
        self._start_afresh("checkpoint")

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        self._training = None
        self.close()
