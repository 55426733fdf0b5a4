"""Steps that yield tokens. Sleeps stand for waits whose length the tests know."""

import asyncio
import time

import pytest

import stepbench
from tests.python.support import checked
from tests.testing.programs import codes


def tokens():
    time.sleep(0.02)
    for token in range(4):
        yield token
        time.sleep(0.002)


async def async_tokens():
    await asyncio.sleep(0.02)
    for token in range(4):
        yield token
        await asyncio.sleep(0.002)


def marked_tokens():
    for _ in tokens():
        stepbench.token_ready()


def text_in_pairs():
    for token in tokens():
        stepbench.token_ready()
        if token % 2:
            yield "two tokens"


@pytest.mark.parametrize("step", [tokens, async_tokens, marked_tokens, text_in_pairs])
def test_a_run_times_each_token(step):
    result = checked(stepbench.run(step, warmup=2, iters=10))
    times = result["tokens"]
    assert (times["per_step"], times["ttft"]["count"], times["itl"]["count"]) == (4, 10, 30)
    assert times["ttft"]["median_ns"] >= 20e6 > times["itl"]["median_ns"] >= 2e6
    assert times["per_second"] == pytest.approx(4e9 / result["stats"]["mean_ns"], rel=0.01)
    assert [phase["name"] for phase in result["phases"]] == ["prefill", "decode", "rest"]


def test_under_load_the_first_token_counts_from_the_querys_arrival():
    result = stepbench.latency(tokens, rate=30, iters=30).to_dict()
    waiting_ns = result["latency"]["queueing"]["mean_ns"]
    assert waiting_ns > 2e6
    assert result["tokens"]["ttft"]["mean_ns"] >= waiting_ns + 20e6


@pytest.mark.parametrize("metric", ["ttft", "itl", "tpot"])
def test_each_limit_on_tokens_can_be_met_or_missed(metric):
    for limit, met in ("1s", True), ("1ms", False):
        slo = {f"slo_{metric}": f"p50={limit}"}
        result = stepbench.latency(tokens, scenario="single", iters=10, trace=True, **slo).to_dict()
        assert [(each["metric"], each["met"]) for each in result["latency"]["token_slos"]] == [
            (metric, met)
        ]
        assert ("token_slo_missed" in codes(result)) != met


def test_a_limit_on_tokens_is_refused_for_a_step_that_has_none():
    with pytest.raises(stepbench.InputError, match="produced none"):
        stepbench.latency(lambda: None, scenario="single", iters=50, slo_ttft="p50=1s")


def test_compare_checks_what_generators_yield():
    result = stepbench.compare(
        {"a": lambda: (x for x in (1, 2)), "b": lambda: (x for x in (1, 3))}, budget=0.3
    )
    assert "outputs_differ" in codes(result.to_dict())


def test_an_error_in_a_generator_comes_through():
    def failing():
        yield 1
        raise KeyError("no such token")

    with pytest.raises(KeyError, match="no such token"):
        stepbench.run(failing, warmup=1, iters=2)
