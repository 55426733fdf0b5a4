import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

from stepbench._loader import Spec
from stepbench._session import Session

_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Path = str | os.PathLike[str]
_Options = dict[str, object]

version: str

class Result:
    """Everything that one measurement found. Print it for the report."""

    @property
    def name(self) -> str: ...
    @property
    def samples_ns(self) -> list[float]: ...
    @property
    def median_ns(self) -> float | None: ...
    def to_json(self) -> str:
        """The text of result.json."""
    def to_dict(self) -> dict[str, Any]:
        """The contents of result.json."""
    def to_html(self) -> str:
        """The text of report.html."""
    def save(self, folder: _Path, overwrite: bool = False) -> None:
        """Writes a run folder. Refuses to replace an earlier run, unless `overwrite`."""

def load(path: _Path) -> Result:
    """Reads a run folder's result, without its trace."""

class Span:
    def __enter__(self) -> None: ...
    def __exit__(self, kind: object, error: object, traceback: object, /) -> Literal[None]: ...
    def __call__(self, function: _Function, /) -> _Function: ...

@overload
def span(name: str, category: str = "host_ops") -> Span:
    """Times a block or a function for the ledger row `category`."""

@overload
def span(function: _Function, /) -> _Function: ...
def declare_work(*, flops: float = 0, bytes: float = 0) -> None:
    """Adds work to the innermost span on this thread, for the hpc analysis."""

def count_items(count: float, unit: str = "") -> None:
    """Reports the work of the current step, such as its tokens, for the throughput."""

def fetch(function: Callable[[Any], _Value], argument: object, /) -> _Value:
    """Calls the function, and times that as the step's `input`."""

def duration_text(ns: float, /) -> str: ...
def onnx_calibration_model(nodes: int, /) -> bytes: ...
def record_past_span(name: str, category: str, start_ns: int, end_ns: int, /) -> None: ...
def on_garbage_collection(phase: str, details: dict[str, int], /) -> None: ...
def keywords(command: str, /) -> list[tuple[str, object, str]]: ...
def run(
    spec: Spec, options: _Options, fresh: Callable[[], tuple[list[bytes], str]], /
) -> Result: ...
def compare(specs: list[Spec], options: _Options, /) -> Result: ...
def compare_files(
    arms: list[tuple[str, bytes]],
    options: _Options,
    own_command: list[bytes],
    load: Callable[[bytes, list[bytes]], Spec],
    /,
) -> Result: ...
def latency(spec: Spec, options: _Options, /) -> Result: ...
def analyze(traces: list[_Path], options: _Options, /) -> Result: ...
def bench_main(
    words: list[bytes],
    own_command: list[bytes],
    load: Callable[[bytes, list[bytes]], Spec],
    show_exception: Callable[[BaseException], None],
    /,
) -> int: ...

class Loop:
    def __init__(
        self,
        session: Session,
        name: str,
        window: tuple[int, int] | None,
        options: _Options,
        folder: RunFolder | None,
    ) -> None: ...
    def expect_steps(self, total: int, /) -> None: ...
    def resume(self) -> None: ...
    def pause(self) -> None: ...
    def discard(self) -> None: ...
    def step(self) -> None: ...
    def step_if_untimed(self) -> bool: ...
    def finish(self, failure: BaseException | None, /) -> Result: ...
    @property
    def paused(self) -> bool: ...
    @property
    def timing(self) -> bool: ...
    @property
    def window_closed(self) -> bool: ...

class Completion:
    """Waits until the work behind what a step returned is done."""

    def __init__(self, session: Session, owns_outcome: bool, /) -> None: ...
    def __call__(self, outcome: object, /) -> None: ...

def has_run(out: _Path, name: str, /) -> bool: ...

class RunFolder:
    def __init__(
        self, out: _Path | None, name: str, overwrite: bool, inside: bool = False
    ) -> None: ...
    def keep_earlier_run(self) -> None: ...
    def save(self, result: Result, /) -> None: ...
    @property
    def path(self) -> Path: ...
