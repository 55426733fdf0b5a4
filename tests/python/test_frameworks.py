"""Runs frameworks/NAME_cases.py with the frameworks' Python, in one process each."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.testing.programs import FRAMEWORKS_PYTHON, ROOT


@pytest.mark.full
@pytest.mark.parametrize("name", ["torch", "tensorflow", "jax", "onnxruntime"])
def test_the_cases_of_a_framework_pass(name):
    cases = Path(__file__).parent / "frameworks" / f"{name}_cases.py"
    done = subprocess.run(
        [FRAMEWORKS_PYTHON, "-m", "pytest", "--all", "-p", "no:cacheprovider", cases],
        cwd=ROOT,
        env={**os.environ, "OMP_NUM_THREADS": "1", "TF_CPP_MIN_LOG_LEVEL": "2"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
