"""Runs a step that is a generator. Each item that it yields counts as a token."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Callable
from typing import Any

from stepbench import _core
from stepbench._streams import wait_for_current_streams


class Generation:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    def run(self, items: Any, complete: Callable[[Any], None], keep: bool, wait: bool) -> Any:
        """Returns the items if it is to `keep` them, or `items` if those are not ours to run.

        With `wait`, a token is ready only when the GPU has made it.
        """
        kept: list[Any] = []
        marks = _core.tokens_so_far()

        def take(item: Any) -> None:
            nonlocal marks
            complete(item)
            if wait:
                wait_for_current_streams()
            # A step that marks its tokens itself may yield anything.
            if _core.tokens_so_far() == marks:
                _core.token_ready()
                marks += 1
            if keep:
                kept.append(item)

        if inspect.isgenerator(items):
            if inspect.getgeneratorstate(items) != inspect.GEN_CREATED:
                return items  # an iterator that the step draws from
            for item in items:
                take(item)
        elif asyncio._get_running_loop() is None:
            self._loop = self._loop or asyncio.new_event_loop()
            self._loop.run_until_complete(_take_all(items, take))
        else:
            return items
        return kept

    def close(self) -> None:
        if self._loop is not None and not self._loop.is_running():
            self._loop.close()


async def _take_all(items: AsyncGenerator[Any, Any], take: Callable[[Any], None]) -> None:
    async for item in items:
        take(item)
