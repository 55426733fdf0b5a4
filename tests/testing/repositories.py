"""Small git repositories for the tests and the measurements of the gate."""

import os
import subprocess
import textwrap

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_IDENTITY = "-c", "user.name=test", "-c", "user.email=test@localhost"


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        if not (path / ".git").exists():
            self.git("init", "-b", "main")

    def git(self, *words):
        command = ["git", *_IDENTITY, *map(str, words)]
        done = subprocess.run(
            command, cwd=self.path, env=os.environ | _ALONE, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(textwrap.dedent(text))

    def commit(self, files):
        """Returns the new commit."""
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "a change")
        return self.git("rev-parse", "HEAD")

    def contents(self):
        """Every file with its bytes, git's own too, but not the caches that pytest leaves."""
        return {
            path: path.read_bytes()
            for path in self.path.rglob("*")
            if path.is_file() and not {"__pycache__", ".pytest_cache"} & set(path.parts)
        }
