import collections
import inspect
import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import stepbench
from tests.python.support import checked, example, finding, python
from tests.testing import onnx_models
from tests.testing.programs import share

QUICK = {"warmup": 3, "iters": 10, "traced_iters": 10}
FEED = {"images": np.ones((128, 784), np.float32)}


@pytest.fixture
def model():
    Path("mlp.onnx").write_bytes(example("mlp")["onnx_model"]())
    return "mlp.onnx"


def test_op_counts_match_its_own_profiler_and_the_session_is_left_as_it_was(model, tmp_path):
    session = onnxruntime.InferenceSession(model)
    run, expected = session.run, session.run(None, FEED)[0]

    def step():
        assert np.array_equal(run(None, FEED)[0], expected)

    result = checked(stepbench.run(step, **QUICK))
    assert not session.get_session_options().enable_profiling
    assert inspect.getattr_static(type(session), "_sess", None) is None
    assert [path.name for path in tmp_path.iterdir()] == [model]

    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    own = onnxruntime.InferenceSession(model, options)
    for _ in range(10):
        own.run(None, FEED)
    events = json.loads(Path(own.end_profiling()).read_text())
    theirs = collections.Counter(event["name"] for event in events if event["cat"] == "Node")
    assert {
        op["name"]: op["count"] for op in result["ops"] if op["category"] == "host_ops"
    } == theirs
    assert share(result, "host_ops") > 0.1


def test_a_model_file_that_is_gone_costs_only_the_ops(model):
    session = onnxruntime.InferenceSession(model)
    Path(model).unlink()
    result = checked(stepbench.run(lambda: session.run(None, FEED), **QUICK))
    assert result["complete"]
    assert "onnxruntime" in finding(result, "no_framework_ops")["message"]


GEMM_AND_RELU = """
    import onnx.parser, onnxruntime, numpy as np
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[64,64] x) => (float[64,64] y)'
    text += '{ product = Gemm(x, x) y = Relu(product) }'
    model = onnx.parser.parse_model(text).SerializeToString()
    feed = {"x": np.ones((64, 64), "float32")}
"""


@pytest.mark.parametrize("first", ["stepbench", "onnxruntime"])
def test_the_twin_keeps_disabled_optimizers_and_writes_none_of_the_users_files(first):
    printed = python(f"""
    import os, {first}, stepbench
    {GEMM_AND_RELU}
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = "optimized.onnx"
    disabled = ["GemmActivationFusion"]
    session = onnxruntime.InferenceSession(model, options, disabled_optimizers=disabled)
    os.remove("optimized.onnx")
    result = stepbench.run(lambda: session.run(None, feed), warmup=1, iters=5).to_dict()
    print(sorted(op["name"][:4] for op in result["ops"] if op["category"] == "host_ops"))
    print(os.listdir(), session.get_session_options().optimized_model_filepath)
    """)
    assert printed == "['Gemm', 'Relu']\n[] optimized.onnx\n"


@pytest.mark.parametrize("bound_in_loop", [False, True])
def test_a_loop_with_an_io_binding_goes_on_and_its_runs_are_ops(model, bound_in_loop):
    session, binding = onnxruntime.InferenceSession(model), None
    with stepbench.Profiler(steps=(10, 19), save=False, quiet=True) as profiler:
        for _ in profiler.iterate(range(25)):
            if bound_in_loop or binding is None:
                binding = session.io_binding()
                binding.bind_cpu_input("images", FEED["images"])
                binding.bind_output(session.get_outputs()[0].name)
            session.run_with_iobinding(binding)
    result = checked(profiler.result)
    assert result["complete"] and share(result, "host_ops") > 0.4
    assert "run_with_iobinding is one op" in " ".join(result["notes"])


def test_the_node_paths_of_a_real_model_are_layers():
    session = onnxruntime.InferenceSession(onnx_models.minilm())
    feed = {each.name: np.ones((1, 64), np.int64) for each in session.get_inputs()}
    result = checked(stepbench.run(lambda: session.run(None, feed), **QUICK))
    dense = next(
        each for each in result["layers"] if each["path"] == "encoder.layer.3.intermediate.dense"
    )
    assert dense["folded"] == "encoder.layer.*.intermediate.dense"
    assert dense["flops"] == pytest.approx(2 * 64 * 384 * 1536)
