"""Measures a step function, and accounts for where its time goes.

    result = stepbench.run(step, warmup=5, iters=100)
    print(result)

The manual is docs/python.md in the source tree.

PYTEST_DONT_REWRITE: else pytest warns where a program imports this before it starts pytest.
"""

import sys

if not getattr(sys, "_is_gil_enabled", lambda: True)():
    # Loading the compiled module would switch the GIL on, and so change the program's speed.
    raise ImportError(
        "stepbench needs the GIL, and this Python runs without it. Use a regular Python, or set "
        "PYTHON_GIL=1 to measure this one with the GIL on."
    )

from stepbench._api import analyze, compare, latency, run, whatif
from stepbench._core import Result, count_items, declare_work, load, span, token_ready
from stepbench._core import version as __version__
from stepbench._errors import Error, InputError, Timeout
from stepbench._profiler import Profiler, profile
from stepbench._streams import use_stream
from stepbench._workload import Workload, setup

__all__ = [
    "Error",
    "InputError",
    "Profiler",
    "Result",
    "Timeout",
    "Workload",
    "__version__",
    "analyze",
    "compare",
    "count_items",
    "declare_work",
    "latency",
    "load",
    "profile",
    "run",
    "setup",
    "span",
    "token_ready",
    "use_stream",
    "whatif",
]
