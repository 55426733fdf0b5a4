"""How users describe a step that needs more than a bare function."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsFloat, TypeVar

from stepbench._errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Workload:
    """A step with what belongs to it. It serves wherever a plain function does."""

    step: Callable[..., Any]
    data: Iterable[Any] | None = None
    """The step is called with each batch, epoch after epoch. Fetching one counts as `input`."""
    wait: Callable[[Any], object] | None = None
    """Given what the step returned, blocks until its work is complete. Replaces the usual wait."""
    metrics: Callable[[], Mapping[str, SupportsFloat]] | None = None
    """Called once, after the last step, for figures such as the loss."""
    items_per_step: float = 1
    items: str = "steps"
    """The unit of throughput. A step whose work varies reports it with `count_items`."""
    ops: bool = True
    """Whether the frameworks' profilers run in the traced pass."""
    sample: bool = True
    """Whether the sampler does."""
    reset: Callable[[], object] | None = None
    """Called before each step, untimed: for a step whose state would grow."""

    def __post_init__(self) -> None:
        if not callable(self.step):
            kind = type(self.step).__name__
            raise InputError(f"the step is a {kind}: pass the function itself, without calling it")
        if self.reset is not None and not callable(self.reset):
            raise InputError(f"reset must be a function, not {type(self.reset).__name__}")
        if self.data is not None and not (
            hasattr(self.data, "__iter__") or hasattr(self.data, "__getitem__")
        ):
            raise InputError(f"data must be an iterable of batches, not {type(self.data).__name__}")


def setup(function: _Function) -> _Function:
    """Marks a function as set-up for `bench --workload FILE.py:FUNCTION`.

    It is called once, untimed, with parameters from `--set`, and returns the step or a Workload.
    """
    function.__dict__["stepbench_setup"] = True
    return function


def is_setup(function: object) -> bool:
    return getattr(function, "stepbench_setup", False) is True


def as_workload(step: "Callable[..., Any] | Workload") -> Workload:
    return step if isinstance(step, Workload) else Workload(step)
