"""Folders for temporary files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Unlike a TemporaryDirectory, it is not removed by a forked child that exits."""
    folder, process = tempfile.mkdtemp(prefix="stepbench-"), os.getpid()
    try:
        yield Path(folder)
    finally:
        if os.getpid() == process:
            shutil.rmtree(folder, ignore_errors=True)
