import concurrent.futures
import gc
import importlib
import itertools
import json
import signal
import sys
import threading
import time
import traceback

import pytest

import stepbench
from tests.python.support import calls_per_step, checked, finding, python
from tests.testing.programs import codes, share

QUICK = {"warmup": 2, "iters": 10, "traced_iters": 5}


def test_a_run_makes_exactly_the_calls_that_it_reports():
    calls = itertools.count()
    result = checked(stepbench.run(lambda: next(calls), **QUICK))
    assert (len(result["warmup"]["samples_ns"]), len(result["samples_ns"])) == (2, 10)
    assert len(result["steps"]) == result["traced_pass"]["steps"] == 5
    assert next(calls) == 2 + 10 + 1 + 5  # tracers set themselves up in one more


def test_a_result_prints_saves_and_loads(tmp_path):
    result = stepbench.run(int, name="mine", **QUICK)
    assert "step time" in str(result)
    result.save(tmp_path / "run")
    assert json.loads((tmp_path / "run" / "result.json").read_text()) == result.to_dict()
    assert stepbench.load(tmp_path / "run").samples_ns == result.samples_ns
    with pytest.raises(stepbench.InputError, match="earlier run"):
        result.save(tmp_path / "run")


def test_the_package_imports_no_framework_and_no_numpy():
    loaded = python("import sys, stepbench; stepbench.run(int, 1, 1); print(*sys.modules)").split()
    assert not {"numpy", "torch", "tensorflow", "keras", "jax", "onnxruntime"} & set(loaded)


def test_data_is_taken_epoch_after_epoch_and_counts_as_input():
    class Loader:
        def __iter__(self):
            for batch in "abc":
                time.sleep(0.002)
                yield batch

    seen = []
    result = checked(stepbench.run(seen.append, data=Loader(), **QUICK))
    assert "".join(seen) == "abc" * 6
    assert share(result, "input") > 0.5
    assert "input_bound" in codes(result)


@pytest.mark.parametrize(("batches", "ledgers"), [(12, 10), (15, 2)])
def test_data_that_ends_after_the_measured_steps_only_shortens_the_traced_pass(batches, ledgers):
    result = checked(stepbench.run(abs, data=iter(range(batches)), **QUICK))
    assert result["complete"] and len(result["steps"]) == ledgers
    assert "data ran out" in result["notes"][0]


def test_the_users_exception_comes_back_with_its_traceback_and_the_samples_so_far():
    calls = itertools.count()
    planted = KeyError("planted")

    def failing_step():
        if next(calls) == 7:
            raise planted

    with pytest.raises(KeyError) as caught:
        stepbench.run(failing_step, **QUICK)
    assert caught.value is planted
    assert traceback.extract_tb(planted.__traceback__)[-1].name == "failing_step"
    assert len(checked(planted.partial_result)["samples_ns"]) == 5


def test_ctrl_c_stops_a_step_that_runs_no_bytecode():
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            stepbench.run(int, warmup=100_000_000, iters=100_000_000)
    finally:
        signal.signal(signal.SIGALRM, before)


async def coroutine():
    pass


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        (None, {}, "without calling it"),
        (int, {"iters": 0}, "iters must be"),
        (int, {"warmup": "soon"}, "warmup: .*soon"),
        (lambda batch: None, {}, "needs data"),
        (lambda: None, {"data": [1]}, "one batch"),
        (abs, {"data": 3}, "iterable"),
        (abs, {"data": iter([1, 2])}, "ran out after 2 batches"),
        (coroutine, {}, "unfinished coroutine"),
        (lambda: [(i for i in "a")], {}, "never ran"),
        (lambda: lambda: None, {}, "stepbench.setup"),
    ],
)
def test_bad_input_is_named(step, options, message):
    with pytest.raises(stepbench.InputError, match=message):
        stepbench.run(step, **{**QUICK, **options})


def test_runs_cannot_nest_and_leave_no_hooks_behind():
    machinery = importlib.import_module("importlib._bootstrap")
    before = list(gc.callbacks), machinery._find_and_load
    with pytest.raises(stepbench.Error, match="cannot nest"):
        stepbench.run(lambda: stepbench.run(int, **QUICK), **QUICK)
    assert (gc.callbacks, machinery._find_and_load) == before


def test_a_step_ends_when_its_future_or_its_own_wait_does():
    with concurrent.futures.ThreadPoolExecutor() as pool:
        assert min(stepbench.run(lambda: pool.submit(time.sleep, 0.002), **QUICK).samples_ns) > 2e6
    assert min(stepbench.run(lambda: 0.002, wait=time.sleep, **QUICK).samples_ns) > 2e6


def test_a_workload_brings_its_metrics_and_unit():
    workload = stepbench.Workload(int, metrics=lambda: {"loss": 2}, items="texts", sample=False)
    result = checked(stepbench.run(workload, **QUICK))
    assert result["metrics"] == {"loss": 2}
    assert result["throughput"]["unit"] == "texts"
    assert result["traced_pass"] is None


def test_garbage_collection_is_shown():
    result = checked(stepbench.run(gc.collect, **QUICK))
    assert result["garbage_collection"]["collections"] == 10
    assert calls_per_step(result, lambda name: name == "garbage collection (generation 2)") == 1
    assert "gc.freeze" in finding(result, "garbage_collection")["remedy"]


def test_a_module_that_the_first_call_loads_counts_as_compile(tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("import time\ntime.sleep(0.05)")
    monkeypatch.syspath_prepend(tmp_path)
    result = checked(stepbench.run(lambda: __import__("slow_module"), **QUICK))
    del sys.modules["slow_module"]
    assert result["first_call"]["compile_ns"] > 50e6
    assert [each["name"] for each in result["compiles"]] == ["import slow_module"]


def test_compare_names_its_arms_and_gives_a_verdict():
    arms = {"short": lambda: sum(range(1000)), "long": lambda: sum(range(4000))}
    result = checked(stepbench.compare(arms, budget=0.5))
    assert [arm["name"] for arm in result["arms"]] == ["short", "long"]
    assert result["comparisons"][0]["verdict"] == "slower"
    assert stepbench.compare(*arms.values(), budget="0.1s").name == "step 1 against step 2"
    with pytest.raises(ZeroDivisionError):
        stepbench.compare(int, lambda: 1 / 0)


def test_a_notebook_shows_the_page_in_a_frame_with_names_as_text():
    shown = stepbench.run(int, name='"><script>', **QUICK)._repr_html_()
    assert shown.startswith("<iframe") and shown.count("<") == 2


def test_a_loader_that_runs_ahead_gains_nothing_from_the_other_arms_turn():
    class Prefetching:
        """Looks like a DataLoader whose workers make a batch in 4 ms, and queue up to 16."""

        num_workers, prefetch_factor = 8, 2

        def __iter__(self):
            ready = time.monotonic()
            while True:
                ready = max(ready, time.monotonic() - 16 * 0.004) + 0.004
                time.sleep(max(ready - time.monotonic(), 0))
                yield

    arms = stepbench.Workload(bool, data=Prefetching()), lambda: time.sleep(0.004)
    assert checked(stepbench.compare(*arms, budget=1.5))["arms"][0]["stats"]["mean_ns"] > 3e6


LOAD = {"warmup": 2, "iters": 40, "traced_iters": 3}


def test_latency_serves_queries_on_threads_that_keep_their_state():
    local, fresh = threading.local(), []

    def query():
        if not hasattr(local, "ready"):
            local.ready = True
            fresh.append(threading.get_native_id())
        time.sleep(0.001)

    result = checked(stepbench.latency(query, rate=500, concurrency=2, **LOAD))
    assert result["latency"]["scenario"] == "server"
    assert len(result["samples_ns"]) == 40 and min(result["samples_ns"]) > 1e6
    assert 2 <= len(fresh) <= 3


def test_latency_workers_share_a_generator():
    def batches():
        for number in itertools.count():
            time.sleep(0.001)
            yield number

    seen = []
    checked(stepbench.latency(seen.append, "offline", data=batches(), concurrency=2, **LOAD))
    assert len(seen) > 40 and sorted(seen) == list(range(len(seen)))


def test_an_exception_on_a_latency_worker_comes_back():
    main = threading.get_ident()

    def query():
        time.sleep(0.001)
        assert threading.get_ident() == main, "planted"

    with pytest.raises(AssertionError, match="planted"):
        stepbench.latency(query, "offline", concurrency=2, **LOAD)


def test_analyze_gives_a_saved_run_its_sampled_rows_again():
    result = stepbench.run(lambda: sum(range(50_000)), warmup=1, iters=5, traced_iters=50)
    result.save("run")
    assert checked(stepbench.analyze("run"))["ledger_ns"] == result.to_dict()["ledger_ns"]
    with pytest.raises(stepbench.InputError, match="absent"):
        stepbench.analyze("absent")
