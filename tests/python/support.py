"""What the tests of the Python package share."""

import runpy
import subprocess
import sys
import textwrap
import time
from collections import defaultdict

import pytest

from tests.testing.programs import BUILD, ROOT, Program, check_result

PACKAGE = BUILD / "python"
EXAMPLES = ROOT / "examples" / "python"


class PythonBench(Program):
    """`python -m stepbench`, with `path` as the Python."""

    def command(self, *arguments):
        return super().command("-m", "stepbench", *arguments)


def checked(result):
    return check_result(result.to_dict())


def example(name):
    """The globals of a file in examples/python."""
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def python(source, interpreter=sys.executable):
    """What a program prints in a process of its own."""
    command = [interpreter, "-c", textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def calls_per_step(result, is_op):
    count = sum(op["count"] for op in result["ops"] if is_op(op["name"]))
    return count / len(result["steps"])


def finding(result, code):
    (found,) = [each for each in result["findings"] if each["code"] == code]
    return found


class Stopwatch:
    """Times planted costs from within the step, as the truth for their rows.

    Outside any span, time that the thread is preempted has a row of its own, so there the truth is
    CPU time. That keeps the comparison exact on a busy machine.
    """

    def __init__(self):
        self.times = defaultdict(list)

    def __call__(self, row, work, *arguments):
        sampled = row in ("python", "transfer", "other_code")
        clock = time.thread_time_ns if sampled else time.perf_counter_ns
        start = clock()
        work(*arguments)
        self.times[row].append(clock() - start)

    def check(self, result):
        wall = sum(step["wall_ns"] for step in result["steps"])
        truth = {row: sum(ns[-len(result["steps"]) :]) / wall for row, ns in self.times.items()}
        found = {row: result["ledger_ns"][row] / wall for row in truth}
        assert found == pytest.approx(truth, abs=0.05)
