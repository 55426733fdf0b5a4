"""What stands behind the `bench` fixture differs with the kind of pytest run."""

import os
from pathlib import Path
from typing import Any, Protocol

import pytest

from stepbench._api import Count, Step
from stepbench._core import Result


class Bench(Protocol):
    """The type of the `bench` fixture."""

    def __call__(
        self, step: Step, /, warmup: Count = "auto", iters: Count = "auto", **options: Any
    ) -> Result: ...


class Measurer(Protocol):
    def measure(self, item: pytest.Item, label: str, step: Step, options: dict[str, Any]) -> Result:
        """`label` follows the test's id in the benchmark's name."""


MEASURER = pytest.StashKey[Measurer]()


def uses_bench(item: pytest.Item) -> bool:
    return "bench" in getattr(item, "fixturenames", ())


def compared_name(root: str | Path, file: str | Path, nodeid: str) -> str:
    """A test's id, by whichever links its file was reached."""
    _, colons, test = nodeid.partition("::")
    return os.path.relpath(os.path.realpath(file), os.path.realpath(root)) + colons + test
