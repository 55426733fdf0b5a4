"""What the harness needs from a framework."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

Wait = Callable[[Any], object]
Mode = Callable[[], AbstractContextManager[object]]

THREAD_MARK = "stepbench thread"
"""A range of this name tells the core which thread of an XPlane runs the steps."""


class TraceFile(NamedTuple):
    path: Path
    base_ns: int = 0
    """The Unix time that the file's times count from, where the file does not say."""


class Request(NamedTuple):
    """What a profiler is to record."""

    folder: Path
    gpu: bool
    op_sizes: bool


class Setting(NamedTuple):
    """A process-wide setting that affects speed."""

    get: Callable[[], Any]
    set: Callable[[Any], object]


class Framework(ABC):
    name: str
    """That of its top module."""

    def version(self) -> str:
        return str(getattr(sys.modules[self.name], "__version__", ""))

    @abstractmethod
    def in_use(self) -> bool:
        """Whether it has run anything. Frameworks import each other, so loaded is not used."""

    @abstractmethod
    def profile(self, request: Request) -> AbstractContextManager[list[TraceFile]]:
        """Runs its profiler. On leaving, the list holds the files that it wrote."""

    def uses_cupti(self) -> bool:
        """Whether it runs on a GPU that its own profiler traces."""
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

    def watch_compiles(self) -> AbstractContextManager[object] | None:
        """Records its compilation as spans. None while its compiler is not loaded."""
        return None


def loaded(name: str, attribute: str) -> Any:
    """The module, if it has been imported and has that attribute; else None."""
    module = sys.modules.get(name)
    return module if hasattr(module, attribute) else None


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


def xplane_files(folder: Path) -> list[TraceFile]:
    return [TraceFile(path) for path in sorted(folder.rglob("*.xplane.pb"))]
