import collections
import threading
import time

import jax
import numpy as np
import pytest

import stepbench
from tests.python.support import checked, example, finding, python
from tests.testing.programs import codes, share

QUICK = {"warmup": 3, "iters": 10, "traced_iters": 10}


@jax.jit
def power(x):
    return x @ x @ x


@pytest.fixture(scope="module")
def matrix():
    return jax.device_put(np.eye(400, dtype=np.float32))


@pytest.mark.parametrize("returned", [True, False])
def test_a_step_ends_only_when_its_arrays_are_ready(matrix, returned):
    kept, ready = [matrix], []

    def step():
        ready.append(kept[0].is_ready())
        kept[0] = power(matrix)
        return {"nested": kept} if returned else None

    result = checked(stepbench.run(step, **QUICK))
    assert all(ready[1:])
    assert ("async_not_awaited" in codes(result)) == (not returned)


def test_a_step_that_uses_no_jax_gets_no_warning(matrix):
    assert "async_not_awaited" not in codes(checked(stepbench.run(lambda: None, **QUICK)))


def test_op_counts_match_jaxs_own_profiler(tmp_path):
    step = example("mlp")["jax"]()
    result = checked(stepbench.run(step, **QUICK))
    with jax.profiler.trace("own"):
        for _ in range(10):
            step().block_until_ready()
    profile = jax.profiler.ProfileData.from_file(str(next(tmp_path.rglob("*.xplane.pb"))))
    theirs = collections.Counter(
        event.name
        for plane in profile.planes
        for line in plane.lines
        for event in line.events
        if "hlo_op" in dict(event.stats)
    )
    assert len(theirs) > 10
    assert {
        op["name"]: op["count"] for op in result["ops"] if op["category"] == "host_ops"
    } == theirs
    assert share(result, "host_ops") > 0.1


def test_the_first_call_and_a_retrace_show_as_compile():
    result = checked(stepbench.run(example("retrace")["changing_shape"](change_at=8), **QUICK))
    assert result["first_call"]["compile_ns"] > result["first_call"]["wall_ns"] / 2
    assert "measured step 5" in finding(result, "recompilation")["message"]
    assert result["compiles"][-1]["compile_ns"] > result["samples_ns"][5] / 2


def test_latency_workers_run_under_the_callers_precision():
    seen = set()

    def step():
        seen.add((threading.get_ident(), jax.config.jax_default_matmul_precision))
        time.sleep(0.002)
        return jax.numpy.ones(1)

    with jax.default_matmul_precision("bfloat16"):
        stepbench.latency(step, "offline", concurrency=2, warmup=1, iters=100, trace=False)
    assert [precision for _, precision in seen] == ["bfloat16"] * 2


def test_an_op_that_a_thread_pool_finishes_is_an_op_to_its_end():
    x, kernel = jax.numpy.ones((2, 48, 48, 32)), jax.numpy.ones((7, 7, 32, 32))
    layouts = "NHWC", "HWIO", "NHWC"
    convolve = jax.jit(
        lambda *pair: jax.lax.conv_general_dilated(*pair, (1, 1), "SAME", dimension_numbers=layouts)
    )
    result = checked(stepbench.run(lambda: convolve(x, kernel), **QUICK))
    assert share(result, "host_ops") > 0.75 and "blocked" not in codes(result)
    assert result["critical_path"]["workers_ns"] > 0.7 * result["stats"]["mean_ns"]


def test_on_one_cpu_its_worker_does_not_claim_the_steps_python():
    printed = python("""
        import os, time
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        import jax, stepbench
        x, product, loops_ns = jax.numpy.ones((700, 700)), jax.jit(lambda x: x @ x), []
        def step():
            y, start = product(x), time.thread_time_ns()
            for _ in range(500_000):
                pass
            loops_ns.append(time.thread_time_ns() - start)
            return y
        result = stepbench.run(step, warmup=5, iters=40).to_dict()
        use = result["thread_use"]
        print(result["breakdown_ns"]["python"] * 40 / sum(loops_ns[5:45]))
        print(use["yielded_ns"] / use["preempted_ns"])
    """)
    found, yielded = map(float, printed.split())
    assert found == pytest.approx(1, abs=0.2) and yielded > 0.5


def test_named_scopes_are_layers_with_flops_and_a_printed_loss_is_a_named_sync(matrix):
    def loss(weights):
        x = matrix
        for index, each in enumerate(weights):
            with jax.named_scope(f"block_{index}"), jax.named_scope("dense"):
                x = jax.numpy.tanh(x @ each)
        return x.sum()

    weights, gradient = [matrix * 2, matrix * 3], jax.jit(jax.value_and_grad(loss))

    def step():
        value, gradients = gradient(weights)
        float(np.asarray(value))
        return gradients

    result = checked(stepbench.run(step, warmup=3, iters=40))
    layers = {layer["path"]: layer for layer in result["layers"]}
    assert [layers[f"block_{index}.dense"]["flops"] for index in (0, 1)] == pytest.approx(
        [4 * 400**3, 6 * 400**3]
    )
    assert layers["block_1.dense"]["folded"] == "block_*.dense"
    assert layers["block_1"]["backward_ns"] > layers["block_1"]["forward_ns"] > 0
    assert share(result, "host_ops") > 5 * share(result, "transfer")
    waiting = max(result["lines"], key=lambda line: line["sync_ns"])
    assert waiting["sync"] and waiting["line"] == step.__code__.co_firstlineno + 2
