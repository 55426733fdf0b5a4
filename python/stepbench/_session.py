"""What one measurement knows about Python and the frameworks. The C++ core drives it."""

import gc
import inspect
import sys
import traceback
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from types import FrameType
from typing import Any, Protocol

from stepbench._aids import aid_findings
from stepbench._apart import Surroundings
from stepbench._buffers import buffers_of
from stepbench._errors import InputError, one_line
from stepbench._findings import Finding, StepCosts
from stepbench._generation import Generation
from stepbench._hooks import hooks
from stepbench._probes import Probes
from stepbench._scratch import scratch_folder
from stepbench._waits import refuse_unstarted
from stepbench._workload import Workload
from stepbench.frameworks import FRAMEWORKS
from stepbench.frameworks.base import Fetches, Framework, Program, Request, TraceFile, Wait


class Abandonable(Protocol):
    def close_if_abandoned(self) -> None: ...


abandonable: "weakref.WeakSet[Abandonable]" = weakref.WeakSet()
"""Owners of a measurement that an exception can leave open, where it would block the next one."""


def stack_frames() -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_stack(sys._getframe())]


class Session:
    def __init__(self, workload: Workload) -> None:
        for owner in list(abandonable):
            owner.close_if_abandoned()
        self.workload = workload
        self.surroundings: Surroundings | None = None
        """Set for an arm that shares its process with others."""
        self.notes: list[str] = []
        self.findings: list[Finding] = []
        self.asides: dict[str, tuple[int, float]] = {}
        """How often and for how long a loop did something else, such as an evaluation."""
        self.waits_for_gpu = self.profiles_gpu = True
        """The core sets these from the GPU options."""
        self.generation = Generation()
        self._profiles: list[Profile] = []
        self._blind: list[Framework] = []
        self._open = True
        hooks.acquire()

    def close(self) -> None:
        if self._open:
            self._open = False
            self.pause()
            self.generation.close()
            hooks.release()

    def bursty(self) -> bool:
        """Whether input that is fetched ahead makes some steps pay for others."""
        return self.workload.data is not None or any(each.prefetches() for each in _in_use())

    def choose_wait(self, outcome: Any, found_arrays: bool) -> Callable[[Any], object] | None:
        """For a type of result: what completes the work, beyond the futures and arrays in it."""
        refuse_unstarted(outcome)
        if inspect.isfunction(outcome) or isinstance(outcome, Workload):
            raise InputError(
                "the step returned another step. If it is set-up, mark it with @stepbench.setup"
            )
        if self.workload.wait is not None:
            return self.workload.wait
        waits: list[Wait] = []
        for framework in _in_use():
            waits += framework.waits(found_arrays)
            if framework.loses_work(outcome) and framework not in self._blind:
                self._blind.append(framework)
        if len(waits) <= 1:
            return waits[0] if waits else None
        return lambda outcome: [wait(outcome) for wait in waits]

    def on_other_device(self) -> bool:
        return any(framework.on_other_device() for framework in _in_use())

    def waits_anyway(self) -> bool:
        """Whether a step's result is waited for although the GPU is not."""
        return self.workload.wait is not None or not self.on_other_device()

    def streams(self) -> list[tuple[int, int]]:
        return [stream for framework in _in_use() for stream in framework.streams()]

    def reset(self) -> None:
        """Runs the workload's hook, and waits for its work, which must not reach into the step."""
        if self.workload.reset is not None:
            self.workload.reset()
            for framework in _in_use():
                for wait in framework.waits(found_arrays=False):
                    wait(None)

    def pause(self) -> None:
        if self.surroundings is not None:
            self.surroundings.leave()

    def resume(self) -> None:
        if self.surroundings is not None:
            self.surroundings.enter()

    def buffers(self) -> list[tuple[int, int]]:
        return buffers_of(self.workload.step, self.workload.data)

    def largest_across_ranks(self, values: list[float]) -> list[float] | None:
        answers = (framework.largest_across_ranks(values) for framework in _in_use())
        return next(filter(None, answers), None)

    def profiles(self) -> "list[Profile]":
        """One for each framework in use. CUPTI takes one client, so only one may trace the GPU."""
        used = _in_use() if self.workload.ops else []
        owner = next((each for each in used if each.uses_cupti() and self.profiles_gpu), None)
        for framework in used:
            if (
                framework is not owner
                and framework.uses_cupti()
                and not framework.profiles_host_alone()
            ):
                self.notes.append(
                    f"{framework.title}'s profiler always traces the GPU, so it was left off, and "
                    "its ops are missing."
                )
            elif owner and owner is not framework and framework.blocks_cupti():
                self.notes.append(
                    f"{framework.title}'s profiler was left off, since it would keep "
                    f"{owner.title}'s from tracing the GPU."
                )
            else:
                self._profiles.append(Profile(framework, framework is owner, self.findings))
        return self._profiles

    def probes(self) -> Probes | None:
        installers = [install for each in FRAMEWORKS for install in each.probes()]
        return Probes(installers) if installers and self.workload.ops else None

    def metrics(self) -> dict[str, float]:
        report = self.workload.metrics
        return {str(name): float(value) for name, value in report().items()} if report else {}

    def frameworks(self) -> list[tuple[str, str]]:
        """The name and version of each whose ops were seen or, without profilers, that was used."""
        seen = [profile.framework for profile in self._profiles if profile.events]
        chosen = seen if self._profiles else _in_use()
        return [(each.name, each.version()) for each in chosen]

    def all_findings(
        self, step_ns: float, python_ns: float, calls: dict[str, float]
    ) -> list[Finding]:
        costs = StepCosts(step_ns, python_ns, calls)
        idle = [profile.framework for profile in self._profiles if profile.events == 0]
        used = [framework for framework in _in_use() if framework not in idle]
        unawaited = [
            Finding(
                "async_not_awaited",
                f"The step returns nothing to wait for, and {framework.name} works in the "
                "background. Arrays that the step keeps were waited for, but work whose result it "
                "drops may be missing from the time.",
                "Return the step's results, or in a loop give them to profiler.step. Pass wait= if "
                "the step waits by itself.",
                step_ns,
            )
            for framework in self._blind
            if framework not in idle
        ]
        self.notes += [note for framework in _in_use() for note in framework.notes(costs)]
        aids = (aid for framework in used for aid in framework.aids(costs))
        failures = [finding._replace(stake_ns=step_ns) for finding in self.findings]
        own = [finding for framework in used for finding in framework.findings(costs)]
        return failures + unawaited + own + aid_findings(aids, costs) + hooks.findings()


class Profile:
    """A framework's profiler for one traced pass. If it fails, the run goes on without its ops."""

    def __init__(self, framework: Framework, gpu: bool, findings: list[Finding]) -> None:
        self.framework = framework
        self.name = f"{framework.title}'s profiler"
        self.gpu = gpu
        self.events: int | None = None
        self.fetches: list[Fetches] = []
        self.counters: dict[str, float] = {}
        self.numbered_scopes: set[str] = set()
        self._calibrates = False
        self._findings = findings
        self._files: list[TraceFile] = []
        self._running = ExitStack()
        self._folder = ExitStack()

    def calibration(self) -> "tuple[Profile, list[Program]]":
        """A second profile, on the host alone, and programs for it. Without any if one fails."""
        return self._twin(self.framework.calibration, gpu=False)

    def launch_calibration(self) -> "tuple[Profile, list[Program]]":
        return self._twin(self.framework.launch_calibration, gpu=True)

    def _twin(
        self, make: Callable[[], list[Program]], gpu: bool
    ) -> "tuple[Profile, list[Program]]":
        try:
            programs = make()
            for program in programs:
                program()
        except Exception:  # the report then says that this profiler's cost was not taken out
            programs = []
        twin = Profile(self.framework, gpu, [])
        twin._calibrates = True
        return twin, programs

    def start(self) -> None:
        try:
            folder = self._folder.enter_context(scratch_folder())
            if not self._calibrates:
                if gc.isenabled():
                    # The calibration's records are cyclic garbage. Freeing them takes up to 0.2 s,
                    # which must not fall in a traced step.
                    gc.collect(1)
                self.fetches = self._running.enter_context(self.framework.fetches())
                self.counters = self._running.enter_context(self.framework.counters())
            self._files = self._running.enter_context(
                self.framework.profile(Request(folder, self.gpu))
            )
        except Exception as error:
            self.fail(one_line(error))

    def stop(self) -> list[TraceFile]:
        try:
            self._running.close()
            if self.framework.name == "tensorflow" and not self._calibrates:
                self.numbered_scopes = set().union(*(each.numbered_scopes() for each in FRAMEWORKS))
        except Exception as error:
            self.fail(one_line(error))
        return self._files

    def finish(self, events: int) -> None:
        """The core has read the files, and found this many events."""
        self.events = events
        self._folder.close()

    def fail(self, cause: str) -> None:
        self._findings.append(
            Finding(
                "no_framework_ops",
                f"The profiler of {self.framework.name} failed ({cause}), so its ops are missing "
                "and their time counts as framework or other_code.",
                "If another profiler is running, stop it for this measurement.",
            )
        )


def _in_use() -> list[Framework]:
    return [framework for framework in FRAMEWORKS if framework.in_use()]
