"""For a process that measures one git revision, in a copy of the user's repository."""

import importlib
import os
import sys


def enter() -> None:
    """From now on, this process and the Pythons that it starts import that revision's code."""
    if "STEPBENCH_SIDE" in os.environ:
        importlib.import_module("stepbench._sides.sitecustomize")
        paths = os.path.dirname(__file__), os.environ.get("PYTHONPATH")
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        sys.path_importer_cache.clear()
