"""The `bench` command: the C++ command line, able to load Python workloads."""

import contextlib
import os
import sys
from collections.abc import Callable

from stepbench import _core, _errors, _fresh, _loader


def main(load: Callable[[str], _loader.Spec] = _loader.load) -> int:
    words = [os.fsencode(word) for word in sys.argv[1:]]
    again = [os.fsencode(sys.executable), b"-m", b"stepbench"]
    # Standard output is for the result, so the workload's prints go with the messages.
    with contextlib.redirect_stdout(sys.stderr), _errors.interrupts_to_core():
        return _core.bench_main(
            words, again, lambda name: load(os.fsdecode(name)), _errors.print_traceback
        )


def fresh_main() -> int:
    """A worker of `run(step, processes=N)`. Its first argument names the pickled step."""
    path = sys.argv.pop(1)
    return main(lambda _: _fresh.take_over(path))
