"""Runs frameworks/NAME_cases.py with the pinned frameworks and the newest, in one process each."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.gpu.conftest import stand_ins
from tests.testing.programs import FRAMEWORKS_PYTHON, NEWEST_PYTHON, ROOT


@pytest.mark.full
@pytest.mark.parametrize(
    "name",
    [
        "torch",
        "attribution",
        "trainer",
        "record",
        "tensorflow",
        "jax",
        "keras_jax",
        "onnxruntime",
        "gpu",
    ],
)
@pytest.mark.parametrize("python", [FRAMEWORKS_PYTHON, NEWEST_PYTHON], ids=["pinned", "newest"])
def test_the_cases_of_a_framework_pass(name, python):
    cases = Path(__file__).parent / "frameworks" / f"{name}_cases.py"
    done = subprocess.run(
        [python, "-m", "pytest", "--all", "-p", "no:cacheprovider", cases],
        cwd=ROOT,
        env={
            **os.environ,
            "OMP_NUM_THREADS": "1",
            "TF_CPP_MIN_LOG_LEVEL": "2",
            "USE_TF": "0",
            **(stand_ins() if name == "gpu" else {}),
        },
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
