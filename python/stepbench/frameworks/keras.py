"""Keras, whose ops are those of its back end. On JAX, nothing else shows its input."""

from collections.abc import Callable, Iterator
from typing import Any

from stepbench import _core
from stepbench._patching import patched
from stepbench._probes import Probes, Site, layer_name, live_objects, shapes_of
from stepbench.frameworks.base import Framework, Hook, Private

_EPOCHS = Private(
    "keras.src.backend.jax.trainer",
    "JAXEpochIterator._get_iterator",
    "timing Keras's input",
    "keras.src.backend.jax",
)
_EPOCH_CLASS = _EPOCHS._replace(path="JAXEpochIterator")
_LAYER = Private("keras.src.layers.layer", "Layer", "timing Keras's layers", "keras.src.layers")


class Keras(Framework):
    name = "keras"
    title = "Keras"
    privates = _EPOCHS, _LAYER

    def probes(self) -> list[Callable[[Probes], None]]:
        return [_install] if _LAYER.get() else []

    def numbered_scopes(self) -> set[str]:
        layers = live_objects(kind) if (kind := _LAYER.get()) else []
        return {name for layer in layers if isinstance(name := vars(layer).get("name"), str)}

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {"input": _watch_input}


def _install(probes: Probes) -> None:
    """For layers that run eagerly. In a graph, the ops' name scopes show them."""

    def describe(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> int:
        layer, *inputs = arguments
        name = layer_name(f".{layer.name}", type(layer).__name__)
        return probes.add(Site(name, shapes=shapes_of([*inputs, *keywords.values()])))

    probes.time_method(_LAYER.get(), "__call__", describe)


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
