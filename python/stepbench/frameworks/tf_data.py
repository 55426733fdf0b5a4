"""What tf.data's autotuner has counted. It does so always, so this costs the steps nothing."""

import gc
import importlib
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from stepbench.frameworks.base import Fetches, Private

ITERATOR = Private(
    "tensorflow.python.data.ops.iterator_ops",
    "OwnedIterator",
    "timing tf.data's iterators",
    "tensorflow",
)


def iterators() -> list[Any]:
    kind = ITERATOR.get()
    return [each for each in gc.get_referrers(kind) if type(each) is kind] if kind else []


def _model_of(iterator: Any) -> Any:
    """None if autotuning is off, or this TensorFlow cannot give its counts."""
    tf = sys.modules["tensorflow"]
    try:
        text = tf.raw_ops.IteratorGetModelProto(iterator=iterator._iterator_resource).numpy()
        messages = importlib.import_module("tensorflow.core.framework.model_pb2")
        return messages.ModelProto.FromString(text)
    except (AttributeError, ImportError, tf.errors.OpError):
        return None


def _taken(model: Any) -> int:
    return int(model.nodes[model.output].num_elements)


@contextmanager
def watch() -> Iterator[list[Fetches]]:
    # A strong reference would keep a finished epoch's threads and buffers alive.
    before = [(weakref.ref(each), model) for each in iterators() if (model := _model_of(each))]
    found: list[Fetches] = []
    yield found
    for alive, first in before:
        if (last := _model_of(alive())) and (count := _taken(last) - _taken(first)):
            found.append(Fetches([1000 * gap for gap in first.gap_times], count))
