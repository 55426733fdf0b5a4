"""What the harness needs from a framework."""

import functools
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from stepbench import _core
from stepbench._findings import Aid, Finding, StepCosts
from stepbench._patching import patched
from stepbench._probes import Probes

Wait = Callable[[Any], object]
Mode = Callable[[], AbstractContextManager[object]]
Hook = AbstractContextManager[object]
Program = Callable[[], object]

THREAD_MARK = "stepbench thread"
"""A range of this name tells the core which thread of an XPlane runs the steps."""

BACKGROUND_STAGE = "ns a batch in "
"""Starts the name of a counter for an input stage. trace/conventions.hpp has all such names."""


class TraceFile(NamedTuple):
    path: Path
    base_ns: int = 0
    """The Unix time that the file's times count from, where the file does not say."""


class Fetches(NamedTuple):
    """An iterator that a framework's graph draws from, where no span of ours can see it."""

    gaps_ns: list[int]
    """Before the traced pass: the latest times from the end of a fetch to the next, in order."""
    taken: int
    """How many fetches the traced pass made."""


class Request(NamedTuple):
    """What a profiler is to record."""

    folder: Path
    gpu: bool


class Setting(NamedTuple):
    """A process-wide setting that affects speed."""

    get: Callable[[], Any]
    set: Callable[[Any], object]


class Private(NamedTuple):
    """A name that its owner may change in any release. Each adapter lists all of its own."""

    module: str
    path: str
    purpose: str
    """What stops working without it."""
    comes_with: str
    """The module whose import should make it exist."""

    def get(self) -> Any:
        """None if it is not there, or not yet."""
        first, *rest = self.path.split(".")
        found = _contents(self.module).get(first)
        return functools.reduce(lambda owner, name: getattr(owner, name, None), rest, found)

    def is_missing(self) -> bool:
        contents = _contents(self.comes_with)
        importing = getattr(contents.get("__spec__"), "_initializing", False)
        lazy = type(sys.modules.get(self.comes_with)).__name__ == "_LazyModule"
        return bool(contents) and not importing and not lazy and self.get() is None

    def __str__(self) -> str:
        return f"{self.module}.{self.path}"


class Framework:
    name: str
    """That of its top module."""
    title: str
    privates: tuple[Private, ...] = ()
    splits_the_heap = False
    """Whether its profiler needs tracers/collect/reused_holes.hpp."""

    def version(self) -> str:
        return str(getattr(sys.modules[self.name], "__version__", ""))

    def in_use(self) -> bool:
        """Whether it has run ops. Being loaded is not enough: frameworks import each other."""
        return False

    def profile(self, request: Request) -> AbstractContextManager[list[TraceFile]]:
        """Runs its profiler. On leaving, the list holds the files that it wrote."""
        return nullcontext([])

    def fetches(self) -> AbstractContextManager[list[Fetches]]:
        """Lasts for the traced pass. On leaving, the list holds the iterators that it used."""
        return nullcontext([])

    def counters(self) -> AbstractContextManager[dict[str, float]]:
        """Lasts for the traced pass. On leaving, it holds facts about that pass, by name."""
        return nullcontext({})

    def probes(self) -> list[Callable[[Probes], None]]:
        """What times its layers and input stages in the traced pass."""
        return []

    def numbered_scopes(self) -> set[str]:
        """The layers whose name scopes have a number added."""
        return set()

    def findings(self, costs: StepCosts) -> list[Finding]:
        return []

    def calibration(self) -> list[Program]:
        """Programs of many tiny ops on the CPU, by which the core measures that profiler's cost.

        They must leave no trace in the user's program, and so draw no random numbers.
        """
        return []

    def launch_calibration(self) -> list[Program]:
        """The same on the GPU, for what tracing the GPU adds to each launch."""
        return []

    def aids(self, costs: StepCosts) -> list[Aid]:
        return []

    def notes(self, costs: StepCosts) -> list[str]:
        return []

    def uses_cupti(self) -> bool:
        """Whether it runs on a GPU that its own profiler traces."""
        return False

    def on_other_device(self) -> bool:
        """Whether it runs on an accelerator whose streams the core cannot follow."""
        return False

    def streams(self) -> list[tuple[int, int]]:
        """The handle and the device of each CUDA stream that this thread's ops go to."""
        return []

    def profiles_host_alone(self) -> bool:
        """Whether its profiler can be kept from tracing the GPU."""
        return True

    def blocks_cupti(self) -> bool:
        """Whether its profiler takes CUPTI for good, even where it traces the host alone."""
        return False

    def prefetches(self) -> bool:
        """Whether it has an input pipeline that runs ahead on threads of its own."""
        return False

    def finisher(self, kind: type) -> Wait | None:
        """If that is its type of future: what waits for one, and returns its value."""
        return None

    def waits(self, found_arrays: bool) -> list[Wait]:
        """What else completes a step's work, after any arrays that it returned were waited for."""
        return []

    def loses_work(self, outcome: Any) -> bool:
        """Whether those waits may miss some."""
        return False

    def save_settings(self) -> Callable[[], None] | None:
        """A function to pickle, which gives a fresh process the settings that affect speed."""
        return None

    def settings(self) -> dict[str, Setting]:
        """Those that each arm of a comparison keeps for itself, in the order of setting them."""
        return {}

    def shared_set_up(self) -> AbstractContextManager[object]:
        """Lets an arm repeat set-up that a process can do only once, and another arm has done."""
        return nullcontext()

    def largest_across_ranks(self, values: list[float]) -> list[float] | None:
        """The largest of each value among all ranks, if it has connected them."""
        return None

    def thread_modes(self) -> list[Mode]:
        """What gives a new thread the modes of this one, such as that gradients are off."""
        return []

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        """By what it records as spans. Each gives None while that part is not loaded."""
        return {}


def _contents(name: str) -> dict[str, Any]:
    """A module's names. Asking the module itself would make a lazy import run."""
    module = sys.modules.get(name)
    return object.__getattribute__(module, "__dict__") if isinstance(module, ModuleType) else {}


def loaded(name: str, attribute: str) -> Any:
    """The module, if it has been imported and has that attribute; else None."""
    return sys.modules[name] if attribute in _contents(name) else None


def timed_fetches(iterator: type | None) -> Hook | None:
    """Makes `next` on that class of iterator count as input."""
    if iterator is None:
        return None
    fetch = vars(iterator)["__next__"]

    def timed_next(self: object) -> Any:
        return _core.fetch(fetch, self)

    return patched(iterator, "__next__", timed_next)


def xplane_files(folder: Path) -> list[TraceFile]:
    return [TraceFile(path) for path in sorted(folder.rglob("*.xplane.pb"))]
