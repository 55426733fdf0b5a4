"""Time in the right row, and the causes that no op shows."""

import importlib
import importlib.util
import json
import sys
import textwrap
import threading
import time
from pathlib import Path

import pytest

import stepbench
from tests.python.support import checked, finding, python
from tests.testing.programs import FREE_THREADED_PYTHON, codes, share

FEW = {"warmup": 5, "iters": 40, "traced_iters": 40}


def add_up():
    return sum(i for i in range(20_000))


@pytest.fixture
def beside():
    """Repeats a function on another thread until the test ends."""
    done, threads = threading.Event(), []

    def start(work):
        def repeat():
            while not done.is_set():
                work()

        threads.append(threading.Thread(target=repeat))
        threads[-1].start()

    yield start
    done.set()
    for thread in threads:
        thread.join()


def result_in_own_process(source):
    lines = f"import stepbench\n{textwrap.dedent(source)}\nprint(result.to_json())"
    return json.loads(python(lines))


def test_a_span_on_an_unrelated_thread_is_listed_but_claims_no_time(beside):
    beside(stepbench.span("upload")(lambda: time.sleep(0.01)))
    result = checked(stepbench.run(add_up, warmup=5, iters=100))
    assert share(result, "host_ops") == 0
    assert [op["background"] for op in result["ops"] if op["name"] == "upload"] == [True]


def test_waiting_for_the_gil_is_named_and_a_sleep_is_not_taken_for_it(beside):
    def step():
        time.sleep(0.001)

    assert "gil_contention" not in codes(checked(stepbench.run(step, **FEW)))
    beside(add_up)
    result = checked(stepbench.run(step, **FEW))
    truth_ns = result["stats"]["mean_ns"] - 1.1e6
    assert finding(result, "gil_contention")["stake_ns"] == pytest.approx(truth_ns, rel=0.3)


@pytest.mark.parametrize("fresh", [True, False])
def test_page_faults_on_fresh_memory_are_named(fresh):
    result = result_in_own_process(f"""
        import mmap
        kept = mmap.mmap(-1, 1 << 20)
        def step():
            block = mmap.mmap(-1, 1 << 20, mmap.MAP_PRIVATE) if {fresh} else kept
            block[::4096] = bytes(256)
        result = stepbench.run(step, warmup=5, iters=200)
    """)
    assert ("page_faults" in codes(result)) == fresh
    if fresh:
        assert "256 page faults" in finding(result, "page_faults")["message"]
        assert finding(result, "page_faults")["stake_ns"] > 0.3 * result["stats"]["median_ns"]


@pytest.mark.parametrize(
    ("switch", "name"),
    [
        ("import tracemalloc; tracemalloc.start()", "tracemalloc"),
        ("import sys; follow = lambda *_: follow; sys.settrace(follow)", "A trace function"),
        ("import cProfile; profile = cProfile.Profile(); profile.enable()", "A profiler"),
        ("import bdb; debugger = bdb.Bdb(); debugger.reset(); debugger.set_trace()", "A debugger"),
        ("pass", None),
    ],
)
def test_an_aid_that_was_left_on_is_named(switch, name):
    result = result_in_own_process(f"""
        {switch}
        result = stepbench.run(lambda: [i * 0.5 for i in range(5000)], warmup=5, iters=40)
    """)
    messages = [each["message"] for each in result["findings"] if each["code"] == "debugging_aid"]
    assert [message[: len(name)] for message in messages] == ([name] if name else [])


def test_nothing_of_ours_runs_when_a_step_asks_for_a_loaded_or_a_missing_module():
    files = set()

    def step():
        sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
        importlib.import_module("json")
        try:
            import a_module_that_is_not_there  # noqa: F401
        except ImportError:
            sys.setprofile(None)

    result = checked(stepbench.run(step, **FEW))
    assert [file for file in files if "/stepbench/" in file] == []
    assert result["compiles"] == []


def test_an_import_that_fails_is_no_compilation_and_one_that_works_is(tmp_path, monkeypatch):
    Path("needs_a_gpu.py").write_text("raise ImportError('no GPU')")
    Path("late_module.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    calls = iter(range(1000))

    def step():
        with pytest.raises(ImportError):
            importlib.import_module("needs_a_gpu")
        if next(calls) == 10:
            importlib.import_module("late_module")

    compiles = checked(stepbench.run(step, **FEW))["compiles"]
    assert [(each["index"], each["name"]) for each in compiles] == [(5, "import late_module")]


def test_a_framework_that_is_imported_lazily_stays_unloaded(tmp_path, monkeypatch):
    Path("torch.py").write_text("raise SystemExit('it was loaded')")
    spec = importlib.util.spec_from_file_location("torch", tmp_path / "torch.py")
    spec.loader = importlib.util.LazyLoader(spec.loader)
    monkeypatch.setitem(sys.modules, "torch", importlib.util.module_from_spec(spec))
    spec.loader.exec_module(sys.modules["torch"])
    assert "framework_changed" not in codes(checked(stepbench.run(add_up, **FEW)))


def test_libraries_that_another_thread_loads_meanwhile_are_safe():
    printed = python("""
        import ctypes, threading, stepbench
        libc, done = ctypes.CDLL(None), False
        libc.dlopen.restype = ctypes.c_void_p
        def load():
            while not done:
                libc.dlclose(ctypes.c_void_p(libc.dlopen(b"libsqlite3.so.0", 1)))
        thread = threading.Thread(target=load)
        thread.start()
        for _ in range(60):
            stepbench.run(int, warmup=0, iters=1, collect="memory", sample=False)
        done = True
        thread.join()
        print("alive")
    """)
    assert printed == "alive\n"


@pytest.mark.full
def test_free_threaded_python_is_refused_before_its_gil_comes_on():
    source = """
        import sys
        try:
            import stepbench
        except ImportError as error:
            print(sys._is_gil_enabled(), error)
    """
    assert python(source, FREE_THREADED_PYTHON).startswith("False stepbench needs the GIL")
