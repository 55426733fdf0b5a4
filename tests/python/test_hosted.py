"""The program that stepbench runs in behaves as it would without it."""

import ctypes
import itertools
import json
import re
import weakref
from pathlib import Path

import pytest

import stepbench
from tests.python.support import checked, python


@pytest.mark.parametrize("options", [{}, {"collect": "hotspots"}])
def test_fixed_counts_bound_the_calls_and_the_result_gives_their_total(options):
    calls = itertools.count()
    result = stepbench.run(lambda: next(calls), warmup=5, iters=100, **options)
    total = next(calls)
    assert total == checked(result)["calls"] and 150 < total <= 211
    assert f"{total} in all" in str(result)


def test_a_loads_total_has_the_calls_of_every_worker():
    calls = itertools.count()
    result = stepbench.latency(lambda: next(calls), "offline", concurrency=2, warmup=5, iters=50)
    assert next(calls) == checked(result)["calls"] <= 2 * 5 + 3 * 50 + 6


@pytest.mark.parametrize("way", ["run", "latency", "loop"])
def test_a_forked_child_obeys_sigterm(python_bench, way):
    Path("forks.py").write_text(
        "import multiprocessing, time\n"
        "def step():\n"
        "    child = multiprocessing.get_context('fork').Process(target=time.sleep, args=(20,))\n"
        "    child.start(), child.terminate(), child.join()\n"
        "    assert child.exitcode == -15\n"
    )
    if way == "loop":
        python("import forks, stepbench\nfor _ in stepbench.profile(range(9), 5): forks.step()")
        assert len(list(Path("runs").glob("*/result.json"))) == 1
    else:
        flags = ["--workload", "forks.py:step", "--warmup", 0, "--iters", 3]
        assert python_bench.result(way, *flags)["complete"]


def test_the_programs_signal_handlers_are_left_alone_and_ours_go_again():
    printed = python("""
        import os, re, signal, stepbench
        def caught():
            return re.search("SigCgt:.*", open("/proc/self/status").read())[0]
        got = []
        signal.signal(signal.SIGTERM, lambda *_: got.append(1))
        stepbench.run(int, iters=1)  # the first thread makes the C library take a signal
        before = caught()
        result = stepbench.run(lambda: os.kill(os.getpid(), 15), warmup=0, iters=3, trace=False)
        print(len(got), result.to_dict()['complete'], caught() == before)
    """)
    assert printed == "3 True True\n"


@pytest.mark.parametrize(
    "ours",
    [
        "result = stepbench.run(lambda: 0); result.save('a'); result.to_dict(); del result",
        "[stepbench.run(step, iters=300) for _ in range(2)]",
        "[0 for _ in stepbench.profile(range(30_000), steps=(10_000, 19_000))]",
    ],
)
def test_a_step_takes_as_many_page_faults_after_our_run_as_before(ours):
    printed = python(f"""
        import resource, stepbench
        def step():
            return len([bytearray(1_500_000) for _ in range(4)])
        def faults():
            before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
            for _ in range(50): step()
            return (resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before) / 50
        faults()
        before = faults()
        {ours}
        print(before, faults())
    """)
    before, after = map(float, printed.split())
    assert before > 1000 and after > 0.7 * before


def test_a_run_takes_little_address_space():
    printed = python("""
        import re, stepbench
        def size():
            return int(re.search(r"VmPeak:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
        before = size()
        stepbench.run(int, iters=20)
        print(size() - before)
    """)
    assert int(printed) < 200  # MiB, of which glibc takes 128 for a thread's heap


@pytest.mark.parametrize("steps", [(10, 10**9), (10**8, 10**8 + 9)])
def test_a_loop_of_a_million_steps_has_bounded_memory(steps):
    printed = python(f"""
        import stepbench
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * 4096
        with stepbench.Profiler(steps={steps}, quiet=True) as profiler:
            for i in range(1_000_000):
                with stepbench.span(f"step {{i}}"):
                    profiler.step()
                if i == 100_000:
                    before = resident()
            print(resident() - before)
    """)
    assert int(printed) < 2**20


def test_steps_before_the_window_do_not_use_up_its_trace():
    with stepbench.Profiler(steps=(40, 60), save=False, quiet=True, trace_cap="16MiB") as profiler:
        for _ in profiler.iterate(range(70)):
            for _ in range(2000):
                with stepbench.span("work"):
                    pass
    result = checked(profiler.result)
    assert len(result["steps"]) + len(result["set_apart"]) >= 21
    assert result["quality"]["dropped_spans"] == 0


def test_span_names_made_at_run_time_do_not_spoil_a_later_run():
    numbers = itertools.count()
    decode = stepbench.span("decode")

    def serve():
        for _ in range(1000):
            with stepbench.span(f"request {next(numbers)}"), decode:
                pass

    def later():
        with decode, stepbench.span("encode"):
            pass

    for _ in range(3):
        stepbench.run(serve, warmup=0, iters=100, sample=False, ops=False)
        ops = checked(stepbench.run(later, warmup=0, iters=5))["ops"]
        assert {"decode", "encode"} <= {op["name"] for op in ops}


@pytest.mark.parametrize(
    "work",
    [
        "stepbench.run(nap, iters=100_000)",
        "stepbench.run(lambda _: 0, iters=100_000, data=iter(nap, 1))",
        "stepbench.latency(nap, rate=500, concurrency=2, duration=60, warmup=1, trace=False)",
        "[nap() for _ in stepbench.profile(range(10**6), steps=(10, 5000))]",
        "stepbench.span('open')(time.sleep)(60)",
    ],
)
def test_a_daemon_thread_that_measures_lets_the_process_exit(work):
    printed = python(f"""
        import stepbench, threading, time
        nap = lambda: time.sleep(0.001)
        threading.Thread(target=lambda: {work}, daemon=True).start()
        time.sleep(0.5)
        print("done")
    """)
    assert printed == "done\n"


@pytest.mark.parametrize("command", [[], ["latency"], ["compare", "--vary", "size=1,2"]])
def test_json_is_all_that_standard_output_has(python_bench, command):
    Path("loud.py").write_text(
        "import atexit, ctypes, os\n"
        "os.system('echo loading')\n"
        "atexit.register(print, 'goodbye')\n"
        "atexit.register(ctypes.CDLL(None).puts, b'farewell')\n"
        "def step(size=1): pass\n"
    )
    short = ["--budget", "100ms"] if "compare" in command else ["--iters", 5]
    done = python_bench(*command, "--workload", "loud.py:step", *short, "--json", "--no-save")
    assert json.loads(done.stdout)["complete"]
    assert all(word in done.stderr for word in ("loading", "goodbye", "farewell"))


@pytest.mark.parametrize("form", [[], ["--markdown"], ["--benchmark-json"], ["--json"]])
def test_no_report_says_nan(python_bench, form):
    Path("zeros.txt").write_text("0\n" * 12)
    Path("one.txt").write_text("3\n")
    Path("odd.py").write_text(
        "import stepbench\n"
        "diverged = stepbench.Workload(int, metrics=lambda: {'loss': float('nan')})\n"
        "def fails(size=1): 1 / 0\n"
    )
    for command in (
        ["--workload", "odd.py:diverged", "--warmup", 0, "--iters", 1],
        ["--workload", "odd.py:fails"],
        ["latency", "--workload", "odd.py:fails", "--rate", 100],
        ["compare", "--workload", "odd.py:fails", "--vary", "size=1,2"],
        ["stats", "zeros.txt", "--unit", "ms"],
        ["compare", "one.txt", "one.txt", "--unit", "ms"],
    ):
        printed = python_bench(*command, *form, "--no-save", status=None).stdout
        assert printed and not re.search(r"\bnan\b", printed, re.IGNORECASE), printed


@pytest.mark.parametrize("hard_limit", [64, 4096])
def test_collecting_from_many_threads_leaves_the_program_its_descriptors(perf_events, hard_limit):
    printed = python(f"""
        import os, resource, threading, stepbench
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, {hard_limit}))
        for _ in range(100):
            threading.Thread(target=threading.Event().wait, daemon=True).start()
        def step():
            for descriptor in [os.open(os.devnull, os.O_RDONLY) for _ in range(20)]:
                os.close(descriptor)
        result = stepbench.run(step, iters=20, collect="threading,memory-access").to_dict()
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        print(result["quality"].get("unwatched_threads"), limit)
    """)
    assert printed == "0 64\n"


def test_the_loop_profiler_keeps_no_batch_alive():
    class Batch:
        pass

    with stepbench.Profiler(save=False, quiet=True) as profiler:
        for batch in profiler.iterate(Batch() for _ in range(60)):
            seen = weakref.ref(batch)
            del batch
            assert seen() is None


def test_the_loop_profiler_leaves_the_heap_alone_between_steps():
    class HeapInfo(ctypes.Structure):
        _fields_ = (("others", ctypes.c_size_t * 7), ("used", ctypes.c_size_t * 3))

    heap_info = ctypes.CDLL(None).mallinfo2
    heap_info.restype = HeapInfo
    changes = 0
    with stepbench.Profiler(steps=(10**6, 10**6 + 9), save=False, quiet=True) as profiler:
        for _ in range(1000):
            before = heap_info().used[0]
            profiler.step()
            changes += heap_info().used[0] != before
    assert changes < 50
