"""Debuggers, profilers and the like that were left on while the step was measured."""

import subprocess
import sys
import tracemalloc
from collections.abc import Iterable, Iterator
from typing import Any

from stepbench._core import duration_text
from stepbench._findings import Aid, Finding, StepCosts

# Calls, lines and allocations: what these aids take their toll on.
_PROGRAM = """
from time import perf_counter_ns

def scaled(values, factor):
    return [value * factor for value in values]

def once():
    start = perf_counter_ns()
    for i in range(300):
        total = sum(scaled((i, i + 1000, i + 2000), 1.5))
    return perf_counter_ns() - start

fastest = min(once() for _ in range(7))
"""
_TOOLS = {
    "coverage": ("A coverage tool", "Run without coverage: pytest --no-cov."),
    "bdb": ("A debugger", "Run without the debugger."),
    "pdb": ("A debugger", "Run without the debugger."),
    "pydevd": ("A debugger", "Run without the debugger."),
    "debugpy": ("A debugger", "Run without the debugger."),
    "profile": ("A profiler", "Stop the profiler."),
}


def aid_findings(of_frameworks: Iterable[Aid], costs: StepCosts) -> list[Finding]:
    aids = [*of_frameworks, *_interpreter_aids(costs)]
    if not aids:
        return []
    message = " ".join(f"{aid.name} is on, and {aid.cost}." for aid in aids)
    stake_ns = min(sum(aid.cost_ns for aid in aids), costs.step_ns)
    return [Finding("debugging_aid", message, " ".join(aid.remedy for aid in aids), stake_ns)]


def _interpreter_aids(costs: StepCosts) -> list[Aid]:
    found = dict(_switched_on())
    if not found:
        return []
    first, *others = found
    name = " and ".join([first, *(each[0].lower() + each[1:] for each in others)])
    factor = _python_slowdown()
    cost_ns = costs.python_ns * (1 - 1 / max(factor, 1))
    if costs.python_ns <= 0.01 * costs.step_ns:  # also where nothing was traced
        cost = "slows the step's Python code"
    elif factor < 1.5:  # a coverage tool skips all files but the user's
        cost, cost_ns = f"costs up to the {duration_text(costs.python_ns)} in Python", 0
    else:
        cost = (
            f"makes a test program in Python {factor:.1f}× as slow. By that, it costs about "
            f"{cost_ns / costs.step_ns:.0%} of the step ({duration_text(cost_ns)})"
        )
    return [Aid(name, " ".join(dict.fromkeys(found.values())), cost, cost_ns)]


def _switched_on() -> Iterator[tuple[str, str]]:
    """The name and the remedy of each."""
    if tracemalloc.is_tracing():
        yield "tracemalloc", "Call tracemalloc.stop(), and unset PYTHONTRACEMALLOC."
    if (hook := sys.gettrace()) is not None:
        yield _tool_of(_owner(hook), "A trace function (sys.settrace)", "Call sys.settrace(None).")
    if (watch := sys.getprofile()) is not None:
        yield _tool_of(_owner(watch), "A profiler (sys.setprofile)", "Stop the profiler.")
    monitoring = getattr(sys, "monitoring", None)  # from Python 3.12
    for number in range(6):
        if monitoring and (tool := monitoring.get_tool(number)) and monitoring.get_events(number):
            yield _tool_of(tool, "A tool that uses sys.monitoring", "Run without that tool.")


def _owner(hook: Any) -> str:
    return str(getattr(hook, "__module__", None) or type(hook).__module__)


def _tool_of(owner: str, name: str, remedy: str) -> tuple[str, str]:
    return next((tool for word, tool in _TOOLS.items() if word in owner.lower()), (name, remedy))


def _python_slowdown() -> float:
    """The program's time here, over that in a fresh interpreter; 1 if none can be started."""
    here: dict[str, Any] = {}
    exec(_PROGRAM, here)
    command = [sys.executable, "-I", "-S", "-c", _PROGRAM + "print(fastest)"]
    try:
        clean = subprocess.run(command, capture_output=True, timeout=10, check=True)
        return float(here["fastest"] / int(clean.stdout))
    except (OSError, ValueError, subprocess.SubprocessError):
        return 1
