"""How far torch.profiler, XProf and stepbench are from the true time of planted costs."""

import contextlib
import json
import os
import tempfile
from statistics import mean, median

from tests.speed.common import Figure, python_peer

NEEDS = ["install_frameworks", "build_python", "venv_install tensorboard"]
COSTS = ["input", "op", "python", "copy"]


@contextlib.contextmanager
def without_native_logs():
    stderr = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@without_native_logs()
def read_with_xprof(path):
    """The mean step on the overview page, which shows all time outside ops as "All others"."""
    from xprof.convert.raw_to_tool_data import xspace_to_tool_data

    table = json.loads(xspace_to_tool_data([path], "overview_page", {})[0])[1]
    names = [column["id"] for column in table["cols"]]
    columns = {"step": "stepTimeMs", "input": "infeedTimeMs", "op": "hostComputeTimeMs"}
    columns |= {"python": "otherTimeMs", "copy": "otherTimeMs"}
    return {
        kind: 1e6 * mean(row["c"][names.index(name)]["v"] for row in table["rows"])
        for kind, name in columns.items()
    }


def measured_rounds(framework, count):
    """The rounds of peers/profiled_step.py, with XProf's reading in place of each trace's path."""
    with tempfile.TemporaryDirectory() as folder:
        rounds = python_peer("profiled_step.py", framework, count, folder)
        for each in rounds:
            for tool in [tool for tool in each if tool.startswith("XProf")]:
                each[tool] = {cost: read_with_xprof(path) for cost, path in each[tool].items()}
    return rounds


def added_ns(rounds, tool, cost):
    """How much a planted cost adds to the tool's figure for that kind of cost."""
    return median(each[tool][cost][cost] - each[tool]["none"][cost] for each in rounds)


def step_ns(rounds, tool):
    return median(each[tool]["none"]["step"] for each in rounds)


def errors(what, ns_by_tool):
    """A figure for each tool. A tool that ran with several settings gets the best of them."""
    truth = ns_by_tool.pop("truth")
    best = {}
    for tool, ns in sorted(ns_by_tool.items(), key=lambda item: abs(item[1] - truth)):
        best.setdefault(tool.split(",")[0], (tool, ns))
    for name, (tool, ns) in sorted(best.items()):
        detail = f"{ns / 1e3:.0f} µs against {truth / 1e3:.0f} µs{tool.removeprefix(name)}"
        yield Figure(f"{what}: % error of {name}", 100 * (ns / truth - 1), detail=detail)


def measure(options):
    for framework in "pytorch", "tensorflow":
        rounds = measured_rounds(framework, options.trials or 15)
        tools = rounds[0]
        yield from errors(f"{framework}, step", {tool: step_ns(rounds, tool) for tool in tools})
        for cost in COSTS:
            added = {tool: added_ns(rounds, tool, cost) for tool in tools}
            yield from errors(f"{framework}, {cost}", added)
