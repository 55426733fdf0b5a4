"""Replaces an attribute of somebody else's class or module for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def patched(owner: Any, name: str, replacement: Any) -> Iterator[None]:
    """Sets an attribute for a while. A patch that somebody else put on top of it is left alone."""
    missing = object()
    before = vars(owner).get(name, missing)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        if vars(owner).get(name) is replacement:
            if before is missing:
                delattr(owner, name)
            else:
                setattr(owner, name, before)
