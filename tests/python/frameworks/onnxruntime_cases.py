import collections
import inspect
import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import stepbench
from tests.python.support import checked, example, finding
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
