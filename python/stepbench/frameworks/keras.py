"""Keras, whose ops are those of its back end. On JAX, nothing else shows its input."""

from collections.abc import Callable, Iterator
from typing import Any

from stepbench import _core
from stepbench.frameworks.base import Framework, Hook, Private, patched

_EPOCHS = Private(
    "keras.src.backend.jax.trainer",
    "JAXEpochIterator._get_iterator",
    "timing Keras's input",
    "keras.src.backend.jax",
)
_EPOCH_CLASS = _EPOCHS._replace(path="JAXEpochIterator")


class Keras(Framework):
    name = "keras"
    title = "Keras"
    privates = (_EPOCHS,)

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {"input": _watch_input}


def _watch_input() -> Hook | None:
    if (batches_of := _EPOCHS.get()) is None:
        return None
    return patched(_EPOCH_CLASS.get(), "_get_iterator", lambda epoch: _Timed(batches_of(epoch)))


class _Timed:
    def __init__(self, batches: Any) -> None:
        self._batches = iter(batches)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return _core.fetch(next, self._batches)
