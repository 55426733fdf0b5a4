"""Makes the build tree's package importable, here and in the processes that tests start."""

import os
import sys

import pytest

from tests.python.support import PACKAGE, PythonBench

sys.path.insert(0, str(PACKAGE))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE), prepend=os.pathsep)


@pytest.fixture
def python_bench(tmp_path):
    return PythonBench(sys.executable, tmp_path)


@pytest.fixture(scope="session")
def perf_events():
    import stepbench

    result = stepbench.run(int, warmup=0, iters=1, ops=False, traced_iters=1).to_dict()
    if result["sampling"]["refused"]:
        pytest.skip("the kernel refuses perf events")
