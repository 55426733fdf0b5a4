"""Comparisons of Python steps: what they return, and what they must not share."""

import dataclasses
import gc
import hashlib
import itertools
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import stepbench
from tests.python.support import checked, finding
from tests.testing.programs import codes

BRIEF = {"budget": 0.03, "trace": False}
GATE = ("--fail-if-slower", "10%")


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def comparison(*arms, **options):
    return checked(stepbench.compare(*arms, **(BRIEF | options)))["comparisons"][0]


@dataclasses.dataclass
class Reply:
    logits: object
    text: str = "a cat"


X = np.linspace(0.1, 1, 50_000)
ONE_WRONG = np.where(np.arange(50_000) == 12_345, 0, X)


@pytest.mark.parametrize(
    ("first", "second", "outputs"),
    [
        (X, X.astype("f") * np.float32(1.00001), "equal"),
        (X, X.astype(np.float16), "equal"),
        (X, X * 1.00001, "differ"),
        (X, ONE_WRONG, "differ"),
        (X, X[1:], "differ"),
        (X[None], [X], "equal"),
        (np.arange(20), list(range(20)), "equal"),
        (float(np.float32(0.1)), 0.1, "equal"),
        (10**6, 10**6 + 1, "differ"),
        (1.0, float("inf"), "differ"),
        ({"a": 1, "b": X}, {"b": X, "a": 1}, "equal"),
        (Reply(X), Reply(X, "a dog"), "differ"),
        (Reply(X), Reply(X * np.nan), "nan"),
        (X * np.nan, X * np.nan, "both_nan"),
        (0.5086564, 0.5086563, "equal"),
        (X, [], "differ"),
        (X, None, "differ"),
        (None, None, "unchecked"),
        (X, object(), "unchecked"),
    ],
)
def test_outputs_are_compared_within_their_types_tolerance(first, second, outputs):
    result = checked(stepbench.compare(lambda: first, lambda: second, **BRIEF))
    assert result["comparisons"][0]["outputs"] == outputs
    assert ("outputs_differ" in codes(result)) == (outputs in ("differ", "nan"))
    assert ("output_is_nan" in codes(result)) == (outputs == "both_nan")


def test_a_step_that_trains_is_not_held_to_its_output_but_one_that_takes_batches_is():
    assert comparison(itertools.count().__next__, itertools.count(5).__next__)["outputs"] == "vary"
    assert comparison(lambda x: 2 * x, lambda x: 3 * x, data=[1, 2, 3])["outputs"] == "differ"
    shuffled = (stepbench.Workload(abs, data=data) for data in ([1, 2, 3], [2, 3, 1]))
    assert comparison(*shuffled)["outputs"] == "unchecked"


def test_a_step_may_take_its_batch_apart():
    def arm():
        batches = ({"labels": i} for i in itertools.count())
        return stepbench.Workload(lambda batch: batch.pop("labels"), data=batches)

    assert comparison(arm(), arm())["outputs"] == "equal"


STALLING = """
import random, time, stepbench

def step(stalls=False):
    time.sleep(0.2 if stalls and random.random() < 0.02 else 0.001)
"""


@pytest.mark.full
def test_rare_random_stalls_are_measured_until_they_fail_the_gate(python_bench):
    write("work.py", STALLING)
    flags = "--workload", "work.py:step", "--vary", "stalls=false,true", "--no-trace", *GATE
    assert python_bench.result("compare", *flags, status=3)["comparisons"][0]["statistic"] == "mean"


PRODUCT = """
import random, stepbench

@stepbench.setup
def product(broken=False, seeded=True):
    weight = 0.5 if seeded else random.random()
    return lambda: float("nan") if broken else sum([weight] * 1000)
"""


def test_an_arm_that_returns_nan_is_not_faster_and_fails_the_gate(python_bench):
    write("work.py", PRODUCT)
    flags = "compare", "--workload", "work.py:product", "--budget", "0.2s", "--no-trace", *GATE
    result = python_bench.result(*flags, "--vary", "broken=false,true", status=3)
    assert result["comparisons"][0]["verdict"] == "inconclusive"
    assert "NaN in broken=true only" in finding(result, "outputs_differ")["message"]
    # Weights that are drawn anew in each process differ from themselves.
    unseeded = python_bench.result(*flags[:-2], "--vary", "seeded=false,false")
    assert unseeded["comparisons"][0]["outputs"] == "vary"


SETTLING = """
import itertools, time, stepbench

@stepbench.setup
def step(compiles=False):
    calls = itertools.count()
    return lambda: time.sleep(0.003 if compiles and next(calls) < 12 else 0.0005)
"""


def test_every_process_gets_past_a_short_warm_up(python_bench):
    write("work.py", SETTLING)
    flags = "--workload", "work.py:step", "--vary", "compiles=false,true", "--no-trace"
    result = python_bench.result("compare", *flags)
    assert all(process["median_ns"] < 2e6 for process in result["arms"][1]["processes"])


FIRST_UPDATE = """
import itertools, time, stepbench

@stepbench.setup
def step(every=8):
    calls = itertools.count(1)
    def step():
        call = next(calls)
        time.sleep(0.3 if call == every else 0.06 if call % every == 0 else 0.021)
    return step
"""


def test_the_first_time_that_a_periodic_cost_is_paid_is_warm_up_in_every_process(python_bench):
    write("work.py", FIRST_UPDATE)
    flags = "--workload", "work.py:step", "--vary", "every=8,4", "--no-trace", "--budget", "5s"
    result = python_bench.result("compare", *flags)
    assert [cost["period"] for cost in result["arms"][0]["periodic_costs"]][:1] == [8]
    assert result["arms"][0]["stats"]["max_ns"] < 0.3e9


def write_checkouts():
    for tree, ms in (("main", 1), ("branch", 5)):
        write(f"{tree}/model.py", f"MS = {ms}\n")
        write(f"{tree}/lazy.py", f"MS = {ms}\n")
        step = "def step():\n import lazy\n time.sleep(min(model.MS, lazy.MS) / 1000)\n"
        write(f"{tree}/b.py", "import model, time\n" + step)


def test_two_checkouts_share_no_module(python_bench):
    write_checkouts()
    arms = "main/b.py:step", "branch/b.py:step"
    assert comparison(*arms, budget=1)["ratio"] > 2
    flags = "compare", "--vary", "workload=" + ",".join(arms), "--budget", "1s", "--no-trace"
    assert python_bench.result(*flags)["comparisons"][0]["ratio"] > 2


def test_files_cannot_be_mixed_with_functions_or_their_options():
    with pytest.raises(stepbench.InputError, match="all the steps as functions"):
        stepbench.compare("a.py:step", int)
    with pytest.raises(stepbench.InputError, match="data: a step from a file"):
        stepbench.compare("a.py:step", "b.py:step", data=[1])


def test_two_checkouts_share_no_module_in_a_rank_of_a_job_either(python_bench, monkeypatch):
    write_checkouts()
    monkeypatch.setenv("SLURM_PROCID", "1")
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "2")
    flags = "compare", "--vary", "workload=main/b.py:step,branch/b.py:step", "--no-trace"
    result = python_bench.result(*flags, *GATE, status=3)
    assert result["comparisons"][0]["ratio"] > 2 and result["settings"]["rank"] == 1


def test_ranks_that_cannot_talk_make_the_same_calls_in_the_same_order(monkeypatch):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")

    def calls_of(rank, delay):
        monkeypatch.setenv("OMPI_COMM_WORLD_RANK", str(rank))
        calls = []
        arms = [lambda _, arm=arm: calls.append(arm) or time.sleep(delay) for arm in "AB"]
        stepbench.compare(*arms, data=[0], budget=0.01)
        return calls

    assert calls_of(0, 0) == calls_of(1, 0.001)


def test_each_arm_keeps_its_own_settings_and_the_callers_come_back():
    seen = set()

    def arm(name, interval):
        @stepbench.setup
        def set_up():
            if interval:
                gc.disable()
                sys.setswitchinterval(interval)
            return lambda: seen.add((name, gc.isenabled(), round(sys.getswitchinterval(), 4)))

        return set_up

    stepbench.compare(arm("usual", None), arm("tuned", 0.5), **BRIEF)
    assert seen == {("usual", True, 0.005), ("tuned", False, 0.5)}
    assert gc.isenabled() and sys.getswitchinterval() == pytest.approx(0.005)


def test_a_thread_that_one_arm_leaves_running_has_ended_before_the_others_turn():
    block, overlaps, threads = bytes(8 << 20), [], []

    def work_on(started):
        started.set()
        hashlib.sha256(block)  # without the GIL, as a native pool would

    def leaves_work():
        threads[:] = [thread for thread in threads if thread.is_alive()]
        if not threads:
            started = threading.Event()
            threads.append(threading.Thread(target=work_on, args=(started,)))
            threads[0].start()
            started.wait()
        time.sleep(0.0002)

    def looks():
        stats = [Path(f"/proc/self/task/{thread.native_id}/stat") for thread in threads]
        time.sleep(0.001)  # lets a thread that waits for the GIL end
        overlaps.append(any(stat.exists() for stat in stats))

    stepbench.compare(leaves_work, looks, budget=0.5, trace=False)
    assert sum(overlaps) < len(overlaps) / 4


BACKGROUND = """
import os, threading, time, stepbench

@stepbench.setup
def work(busy=False):
    def run_on():
        while True:
            os.write(log, b"t")

    log = os.open("log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    if busy:
        threading.Thread(target=run_on, daemon=True).start()
    return lambda: busy or (os.write(log, b"<"), time.sleep(0.001), os.write(log, b">"))
"""


def test_an_arms_process_is_stopped_during_the_others_turn(python_bench):
    write("work.py", BACKGROUND)
    flags = "--workload", "work.py:work", "--vary", "busy=false,true", "--budget", "0.3s"
    python_bench("compare", *flags, "--no-trace", "--no-save")
    log = Path("log").read_text()
    assert "t" in log and log.count("<>") == log.count("<") > 0


def test_only_arms_with_arrays_of_their_own_get_an_allowance_for_where_those_lie():
    def adder(values):
        return lambda: values + 1

    assert comparison(adder(X), adder(X))["layout_allowance"] == 0
    assert comparison(adder(X), adder(X.copy()))["layout_allowance"] >= 0.07
    assert comparison(lambda: X.sum(), lambda: ONE_WRONG.sum())["layout_allowance"] >= 0.07
