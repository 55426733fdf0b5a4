"""The step time and the unexplained share that torch.profiler and XProf give, beside ours."""

import contextlib
import json
import os
import tempfile
from statistics import median

from tests.speed.common import Figure, python_peer

NEEDS = ["install_frameworks", "build_python", "venv_install tensorboard"]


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
    """The overview page's median step, and the share that it calls "All others"."""
    from xprof.convert.raw_to_tool_data import xspace_to_tool_data

    table = json.loads(xspace_to_tool_data([path], "overview_page", {})[0])[1]
    names = [column["id"] for column in table["cols"]]
    steps_ms, others_ms = (
        [row["c"][names.index(name)]["v"] for row in table["rows"]]
        for name in ("stepTimeMs", "otherTimeMs")
    )
    return 1e6 * median(steps_ms), sum(others_ms) / sum(steps_ms)


def measure(options):
    for framework, tool, read in (
        ("pytorch", "torch.profiler", tuple),
        ("tensorflow", "XProf", read_with_xprof),
    ):
        with tempfile.TemporaryDirectory() as folder:
            rounds = python_peer("profiled_step.py", framework, options.trials or 15, folder)
            for each in rounds:
                each["theirs"] = read(each["theirs"])
        for side, name in ("theirs", tool), ("ours", "stepbench"):
            ratio = median(each[side][0] / each["bare"] for each in rounds)
            yield Figure(f"{framework}: step time by {name} / a bare loop", ratio)
            share = median(each[side][1] for each in rounds)
            yield Figure(f"{framework}: % of it that {name} leaves unexplained", 100 * share)
