import threading
import time

import pytest

import stepbench
from tests.python.support import checked


def ops_of(step):
    result = checked(stepbench.run(step, warmup=1, iters=4, sample=False))
    return {op["name"]: op for op in result["ops"]}


def test_a_span_is_a_context_manager_and_a_decorator():
    @stepbench.span
    def bare():
        """Its own docstring."""
        return 3

    @stepbench.span("countdown", "transfer")
    def countdown(n):
        return n and countdown(n - 1)

    def step():
        with stepbench.span("lœad", category="input"):
            assert bare() == 3
        countdown(2)
        bare()

    ops = ops_of(step)
    assert (ops["lœad"]["count"], ops["lœad"]["category"]) == (4, "input")
    assert (ops["countdown"]["count"], ops["countdown"]["category"]) == (12, "transfer")
    assert ops[bare.__qualname__]["category"] == "host_ops"
    assert bare.__doc__ == "Its own docstring."


def test_a_span_records_an_exception_and_lets_it_through():
    def step():
        with pytest.raises(KeyError), stepbench.span("failing"):
            raise KeyError

    assert ops_of(step)["failing"]["count"] == 4


def test_a_decorated_generator_is_timed_while_it_makes_items():
    @stepbench.span("read", "input")
    def read():
        for item in range(2):
            time.sleep(0.001)
            yield item

    op = ops_of(lambda: [*read()])["read"]
    assert op["count"] == 12 and op["total_ns"] > 8e6


def test_one_span_can_be_open_on_two_threads_at_once():
    span = stepbench.span("shared")

    def step():
        entered, leave = threading.Event(), threading.Event()

        def other():
            with span:
                entered.set()
                leave.wait()

        thread = threading.Thread(target=other)
        with span:
            thread.start()
            entered.wait()
        leave.set()
        thread.join()

    assert ops_of(step)["shared"]["count"] == 8


def test_a_wrong_category_and_an_async_function_are_refused():
    async def later():
        pass

    with pytest.raises(stepbench.InputError, match="did you mean 'input'"):
        stepbench.span("load", "inptu")
    with pytest.raises(TypeError, match="async"):
        stepbench.span(later)
