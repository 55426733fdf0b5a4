"""A user's project in a git repository, for the tests of the gate."""

import os
import subprocess
import sys
from pathlib import Path

from tests.testing.repositories import Repository

TESTS = """
    import pytest
    import model

    @pytest.fixture(scope="module")
    def count():
        return 2000

    @pytest.mark.parametrize("scale", [1, 2])
    def test_steady(bench, count, scale):
        assert bench(lambda: model.steady(count * scale)).median_ns > 0

    def test_forward(bench):
        bench(model.forward, warmup=3)

    def test_plain():
        pass
"""


def model(repeats=1):
    """Its `forward` takes about `repeats` times as long, and returns the same."""
    return f"""
        def steady(count=2000):
            return sum(range(count))

        def forward():
            for _ in range({repeats}):
                total = sum(range(4000))
            return total
    """


def project(folder, files=None):
    repository = Repository(folder)
    repository.commit({".gitignore": "__pycache__\n.pytest_cache\n"} | (files or {}))
    return repository


def pytest_command(*flags):
    return [sys.executable, "-m", "pytest", "-p", "stepbench.pytest_plugin", *map(str, flags)]


def run_pytest(folder, *flags, status=0, env=None):
    """What it prints."""
    done = subprocess.run(
        pytest_command(*flags),
        cwd=folder,
        env=os.environ | {"COLUMNS": "200"} | (env or {}),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def with_path(*folders):
    return {"PYTHONPATH": os.pathsep.join([*map(str, folders), os.environ["PYTHONPATH"]])}


def lines_of(file):
    return Path(file).read_text().splitlines()
