"""What tf.data's autotuner has counted. It does so always, so this costs the steps nothing."""

import gc
import importlib
import sys
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from stepbench.frameworks.base import BACKGROUND_STAGE, Fetches, Private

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
def _in_use() -> Iterator[list[tuple[Any, Any]]]:
    """On leaving: the counts from before and after, of each iterator that was drawn from."""
    # A strong reference would keep a finished epoch's threads and buffers alive.
    before = [(weakref.ref(each), model) for each in iterators() if (model := _model_of(each))]
    found: list[tuple[Any, Any]] = []
    yield found
    for alive, first in before:
        if (last := _model_of(alive())) and _taken(last) > _taken(first):
            found.append((first, last))


@contextmanager
def watch() -> Iterator[list[Fetches]]:
    found: list[Fetches] = []
    with _in_use() as used:
        yield found
    for first, last in used:
        found.append(Fetches([1000 * gap for gap in first.gap_times], _taken(last) - _taken(first)))


@contextmanager
def stage_times() -> Iterator[dict[str, float]]:
    """Each stage's own time for a batch: as it was before the profiler, which slows the stages."""
    found: dict[str, float] = {}
    with _in_use() as used:
        yield found
    for first, last in used[:1]:
        names: Counter[str] = Counter()
        # A higher id is nearer to the source. Buffers ran ahead at first, so the elements for a
        # batch are those of the traced pass.
        for key, node in sorted(last.nodes.items(), reverse=True):
            earlier = first.nodes[key] if key in first.nodes else type(node)()
            timed = earlier if earlier.num_elements else node
            if key == last.output or not timed.num_elements:
                continue
            each = (node.num_elements - earlier.num_elements) / (_taken(last) - _taken(first))
            names[node.name] += 1
            name = node.name + (f" {names[node.name]}" if names[node.name] > 1 else "")
            found[BACKGROUND_STAGE + name] = each * timed.processing_time / timed.num_elements
