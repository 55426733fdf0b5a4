"""torch.compile: the time that it takes, and where it breaks its graphs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stepbench import _core
from stepbench._findings import Finding, StepCosts
from stepbench.frameworks.base import Hook, Private

COMPILER = Private(
    "torch._dynamo.callback", "callback_handler", "timing torch.compile", "torch._dynamo"
)
_BREAKS = Private(
    "torch._dynamo.utils", "graph_break_reasons", "naming graph breaks", "torch._dynamo"
)
PRIVATES = COMPILER, _BREAKS


def graph_breaks(costs: StepCosts) -> list[Finding]:
    regions = sum(name.startswith("Torch-Compiled Region") for name in costs.calls)
    breaks = list(dict.fromkeys(_break_text(each) for each in _BREAKS.get() or ()))
    if not regions or not breaks:
        return []
    listed = "; ".join(breaks[:5]) + ("; and more" if len(breaks) > 5 else "")
    message = (
        f"The step runs {regions} compiled region{'s' if regions > 1 else ''}. "
        f"In this process, torch.compile broke its graph at {listed}."
    )
    remedy = (
        "Move those lines out of the compiled code. "
        "With fullgraph=True, torch.compile explains each one."
    )
    return [Finding("graph_breaks", message, remedy)]


def _break_text(cause: Any) -> str:
    frames = cause.user_stack
    own = [frame for frame in frames if not _core.is_installed_file(frame.filename)] or frames
    place = f"{Path(own[-1].filename).name}:{own[-1].lineno}" if own else "an unknown line"
    return f"{place} ({str(cause.reason).strip().partition(chr(10))[0][:80]})"


def watch_compilation() -> Hook | None:
    return _watch_dynamo(handler) if (handler := COMPILER.get()) else None


@contextmanager
def _watch_dynamo(handler: Any) -> Iterator[None]:
    span = _core.span("torch.compile", "compile")

    def start(*_: object) -> None:
        span.__enter__()

    def end(*_: object) -> None:
        span.__exit__(None, None, None)

    handler.register_start_callback(start)
    handler.register_end_callback(end)
    try:
        yield
    finally:
        if start in handler.start_callbacks:  # torch.compiler.reset() clears them
            handler.remove_start_callback(start)
            handler.remove_end_callback(end)
