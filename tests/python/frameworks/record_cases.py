"""bench record on unchanged PyTorch and Keras scripts."""

import json
import os
import subprocess
import sys

import pytest

from tests.python.frameworks.case_support import by
from tests.testing.programs import BUILD


def recorded(folder, script, *arguments, env=None):
    (folder / "train.py").write_text(script)
    command = [BUILD / "bench", "record", "--json", "--no-save", "--", sys.executable, "train.py"]
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=env, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


SCRIPT = """
import sys, torch
model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.ReLU(), torch.nn.Linear(256, 8))
x, mode = torch.randn(32, 64), sys.argv[1]
optimizer = torch.optim.SGD(model.parameters(), 0.01)
for step in range(40):
    if mode == "predict":
        with torch.no_grad():
            model(x)
        continue
    if mode == "profiled" and step == 7:
        with torch.profiler.profile() as own:
            model(x)
        assert len(own.events()) > 0
    model(x).sum().backward()
    optimizer.step()
"""


@pytest.mark.parametrize("mode", ["train", "predict", "profiled"])
def test_record_finds_the_steps_ops_and_layers_of_an_unchanged_script(tmp_path, mode):
    result = recorded(tmp_path, SCRIPT, mode)
    assert result["stats"]["n"] > 20
    assert by("name", result["ops"])["aten::addmm"]["count"] == 2 * len(result["steps"])
    assert (
        by("path", result["layers"])["2"]["flops"] == (2 if mode == "predict" else 6) * 32 * 256 * 8
    )


KERAS_SCRIPT = """
import keras, numpy as np
layers = [keras.layers.Dense(1024, name="wide"), keras.layers.Dense(1, name="narrow")]
model = keras.Sequential([keras.Input((1024,)), *layers])
model.compile("sgd", "mse")
model.fit(np.zeros((256 * 40, 1024), "f"), np.zeros(256 * 40), batch_size=256, verbose=0)
"""


@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_record_gives_keras_the_work_of_the_frameworks_own_threads(tmp_path, backend):
    result = recorded(tmp_path, KERAS_SCRIPT, env={**os.environ, "KERAS_BACKEND": backend})
    assert "wide" in result["costs"][0]["name"]
    assert result["breakdown_ns"]["host_ops"] > 0.5 * result["stats"]["mean_ns"]
