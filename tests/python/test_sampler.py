import ctypes
import json
import os
import threading
import time

import numpy as np
import pytest

import stepbench
from tests.python.support import Stopwatch, checked, finding, python
from tests.testing.programs import ROOT, share

pytestmark = pytest.mark.usefixtures("perf_events")


def python_loop(count=60_000):
    total = 0
    for i in range(count):
        total += i * i


def nap():
    time.sleep(0.002)


def check_planted_costs():
    stopwatch = Stopwatch()
    source, matrix = np.ones(16 << 20, np.uint8), np.ones((130, 130), np.int64)

    def loader():
        while True:
            yield stopwatch("input", nap)

    def step(_):
        stopwatch("python", python_loop)
        stopwatch("wait", nap)
        stopwatch("transfer", np.copyto, np.empty_like(source), source)  # with its page faults
        stopwatch("other_code", np.matmul, matrix, matrix)  # integers: on this thread, without BLAS

    result = checked(stepbench.run(step, warmup=3, iters=10, data=loader(), traced_iters=150))
    stopwatch.check(result)
    return result


def test_planted_costs_land_in_their_rows_and_the_functions_are_named():
    result = check_planted_costs()
    assert share(result, "unattributed") < 0.05
    functions = {each["name"]: each for each in result["sampling"]["functions"]}
    assert functions["python_loop"]["file"].endswith("/test_sampler.py")
    assert functions["python_loop"]["self_ns"] > result["ledger_ns"]["python"] / 2
    assert functions["nap"]["wait_ns"] > result["ledger_ns"]["wait"] / 2
    assert "pytest_pyfunc_call" not in functions  # it only started the run
    libraries = result["sampling"]["libraries"]
    assert "multiarray" in next(each for each in libraries if each["row"] == "other_code")["name"]


def test_a_clock_read_is_its_callers_whatever_a_span_left_on_the_stack():
    def step():
        with stepbench.span("load", "input"):
            pass
        for _ in range(40_000):
            time.perf_counter()

    result = checked(stepbench.run(step, warmup=2, iters=5, traced_iters=100))
    assert share(result, "other_code") < 0.05 * share(result, "python")


def test_they_also_do_for_a_user_without_privileges_on_one_cpu():
    named = python(f"""
        import ctypes, os, sys
        sys.path.insert(0, {str(ROOT)!r})
        from tests.python.test_sampler import check_planted_costs, checked, stepbench
        checked(stepbench.run(int, 1, 1, traced_iters=1))  # reads its files while it still may
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        if os.getuid() == 0:
            os.setuid(65534)
            ctypes.CDLL(None).prctl(4, 1)  # PR_SET_DUMPABLE, as for a process started by that user
        print(*[each["name"] for each in check_planted_costs()["sampling"]["functions"]])
    """)
    assert "python_loop" in named.split()


def test_the_traced_pass_lasts_long_enough_within_its_cap():
    result = checked(stepbench.run(python_loop, warmup=1, max_time=0.3))
    assert 0.2e9 < sum(step["wall_ns"] for step in result["steps"]) < 1.5e9
    assert "interpreter" in finding(result, "overhead_bound")["message"]


def test_the_workload_sees_no_interrupted_call_and_can_fork():
    usleep = ctypes.CDLL(None).usleep  # unlike Python's own sleep, it does not retry
    statuses = []
    stop = threading.Event()

    def rival():  # fights for the GIL
        while not stop.is_set():
            python_loop(1000)

    def step():
        python_loop(10_000)
        statuses.append(usleep(2000))
        child = os.fork()
        if child == 0:
            with stepbench.span("in the child"):
                os._exit(0)
        statuses.append(os.waitpid(child, 0)[1])

    thread = threading.Thread(target=rival)
    thread.start()
    try:
        stepbench.run(step, warmup=0, iters=1, traced_iters=20)
    finally:
        stop.set()
        thread.join()
    assert statuses == [0] * 44


def test_frames_that_come_and_go_are_read_safely():
    def step():
        for depth in range(0, 400, 40):
            code = "def größe(n): return n and größe(n - 1) + sum(i for i in range(9))"
            exec(f"{code}\ngröße({depth})", {})

    result = checked(stepbench.run(step, warmup=1, iters=5, traced_iters=200))
    assert any(each["name"] == "größe" for each in result["sampling"]["functions"])


def test_a_function_at_a_freed_one_s_address_gets_its_own_name():
    names, addresses = [], []

    def step():
        names.append(f"made_{len(names)}")
        scope = {"sleep": time.sleep}
        exec(f"def {names[-1]}(): sleep(0.04)", scope)
        function = scope.pop(names[-1])  # so that no cycle keeps it alive
        addresses.append(id(function.__code__))
        function()

    result = checked(stepbench.run(step, warmup=1, iters=5, traced_iters=12))
    traced = result["traced_pass"]["steps"]
    assert len(set(addresses[-traced:])) < traced == 12, "no address was reused"
    named = {each["name"] for each in result["sampling"]["functions"]}
    assert len({name for name in named if name.startswith("made_")}) >= traced


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="names a system call by its number")
def test_where_perf_events_are_refused_it_says_so_and_still_names_functions():
    result = json.loads(
        python("""
        import ctypes, struct, stepbench
        # As a container would: load the call's number; if it is perf_event_open, EPERM; else allow.
        rules = [(0x20, 0, 0, 0), (0x15, 0, 1, 298), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
        program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *r) for r in rules))
        prctl = ctypes.CDLL(None).prctl
        assert prctl(38, 1, 0, 0, 0) == 0
        assert prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(program))) == 0

        def busy():
            for _ in range(50_000):
                pass

        print(stepbench.run(busy, warmup=1, iters=5, max_time=0.3).to_json())
    """)
    )
    assert "not permitted" in finding(result, "sampler_refused")["message"]
    assert result["ledger_ns"]["python"] is None
    assert result["sampling"]["functions"][0]["name"] == "busy"


def test_it_serves_a_cpp_workload_too(bench):
    result = bench.result("--workload", "mnist_mlp", "--sample", "--max-time", "0.3s")
    assert result["traced_pass"]["steps"] > 100
    assert result["sampling"]["refused"] == ""
    assert result["ledger_ns"]["python"] is None


def test_time_in_a_library_counts_for_the_users_line_that_called_it():
    # The encoder is a nest of generators, which yield while their stack is being read.
    table, times = [{str(key): [key] for key in range(200)}] * 20, []

    def step():
        sum(range(10_000))
        start = time.perf_counter_ns()
        json.dumps(table, indent=1)
        times.append(time.perf_counter_ns() - start)

    result = stepbench.run(step, warmup=5, iters=200).to_dict()
    first = result["lines"][0]
    assert (first["file"].rpartition("/")[2], first["line"]) == (
        "test_sampler.py",
        step.__code__.co_firstlineno + 3,
    )
    assert first["ns"] == pytest.approx(sum(times[5:205]) / 200, rel=0.1)
    assert not any("json" in line["file"] for line in result["lines"])


def test_a_step_without_any_op_or_span_has_its_lines():
    def step():
        sum(range(10_000))
        sum(range(90_000))

    result = stepbench.run(step, warmup=5, iters=300).to_dict()
    assert not result["ops"]
    assert result["lines"][0]["line"] == step.__code__.co_firstlineno + 2
    assert result["lines"][0]["ns"] / result["stats"]["mean_ns"] == pytest.approx(0.9, abs=0.15)
