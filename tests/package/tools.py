"""Runs the tools of a build."""

import re
import shutil
import subprocess

from tests.testing.programs import BUILD


def attempt(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, **options)


def call(*command, **options):
    """What a command that must succeed prints."""
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def cached(variable):
    """A value from the CMake cache of the build under test."""
    return re.search(f"^{variable}:\\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def copy_sources(root, folder):
    """Copies the files that git tracks or would track."""
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=root).splitlines():
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, folder / name)
