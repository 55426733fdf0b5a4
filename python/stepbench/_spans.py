"""The decorator form of `span`."""

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any

from stepbench import _core


def decorate(function: Callable[..., Any], name: str, category: str) -> Callable[..., Any]:
    """Times each call. Of a generator, it times the making of each item."""
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("a span cannot decorate an async function: other tasks run within it")
    span = _core.span(name, category)

    @functools.wraps(function)
    def timed(*args: Any, **kwargs: Any) -> Any:
        with span:
            return function(*args, **kwargs)

    @functools.wraps(function)
    def timed_items(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        items = function(*args, **kwargs)
        advance, value = items.send, None
        while True:
            try:
                with span:
                    item = advance(value)
            except StopIteration as end:
                return end.value
            try:
                advance, value = items.send, (yield item)
            except BaseException as error:
                advance, value = items.throw, error

    return timed_items if inspect.isgeneratorfunction(function) else timed
