import subprocess
from pathlib import Path

import pytest

from tests.testing.programs import BUILD, ROOT


@pytest.fixture(scope="session")
def nvtx_program(tmp_path_factory):
    """tests/programs/nvtx_ranges.c, built against the NVTX headers that our own build found."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    headers = Path(cache.split("STEPBENCH_NVTX_INCLUDE:PATH=")[1].splitlines()[0])
    if not headers.exists():
        pytest.skip("there are no NVTX headers")
    program = tmp_path_factory.mktemp("nvtx") / "nvtx_ranges"
    source = ROOT / "tests" / "programs" / "nvtx_ranges.c"
    subprocess.run(
        ["cc", "-O1", "-I", headers, source, "-o", program, "-ldl", "-pthread"], check=True
    )
    return program
