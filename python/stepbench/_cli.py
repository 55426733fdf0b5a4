"""The `bench` command: the C++ command line, able to load Python workloads."""

import contextlib
import os
import sys

from stepbench import _core, _errors, _loader


def main() -> int:
    words = [os.fsencode(word) for word in sys.argv[1:]]
    again = [os.fsencode(sys.executable), b"-m", b"stepbench"]
    # Standard output is for the result, so the workload's prints go with the messages.
    with contextlib.redirect_stdout(sys.stderr), _errors.interrupts_to_core():
        return _core.bench_main(
            words, again, lambda name: _loader.load(os.fsdecode(name)), _errors.print_traceback
        )
