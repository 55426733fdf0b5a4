"""Runs the built programs."""

import functools
import json
import math
import os
import subprocess
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STEPBENCH_BUILD", ROOT / "build" / "release"))
FRAMEWORKS_PYTHON = ROOT / ".deps" / "frameworks" / "bin" / "python"
NEWEST_PYTHON = ROOT / ".deps" / "newest" / "bin" / "python"
FREE_THREADED_PYTHON = ROOT / ".deps" / "free_threaded" / "bin" / "python"
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


def nsys_program():
    return next((ROOT / ".deps" / "nsys").glob("*/host/target-linux-x64/nsys"))


@functools.cache
def validator(name):
    schema = json.loads((ROOT / "configs" / f"{name}.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema)


def check_result(result):
    """What must hold of every result, whichever command made it."""
    validator("result").validate({**result, "steps": result["steps"][:50], "arms": []})
    for arm in result["arms"]:
        check_result(arm)
    for step in result["steps"]:
        assert sum(ns or 0 for ns in step["ledger_ns"].values()) == step["wall_ns"]
    total = sum(ns or 0 for ns in result["ledger_ns"].values())
    assert total == sum(step["wall_ns"] for step in result["steps"])
    if result["steps"] and result["stats"]["n"]:
        split_ns = sum(ns or 0 for ns in result["breakdown_ns"].values())
        assert math.isclose(split_ns, result["stats"]["mean_ns"], rel_tol=1e-6)
        if result["phases"]:
            assert math.isclose(
                sum(each["ns"] for each in result["phases"]), split_ns, rel_tol=1e-6
            )
    return result


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def analysis_of(result, op, analysis):
    return next(entry for entry in result["collected"]["ops"] if entry["name"] == op)[analysis]


def share(result, row):
    rows = result["breakdown_ns"]
    return (rows[row] or 0) / sum(ns or 0 for ns in rows.values())


class Program:
    """A bench program, run in `folder`."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def command(self, *arguments):
        return [str(word) for word in (self.path, *arguments)]

    def __call__(self, *arguments, status=0, env=None, stdin=None):
        """Runs it and checks the exit status; None accepts any."""
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def result(self, *arguments, **options):
        """The checked result of a command that saves nothing."""
        return check_result(self.unchecked(*arguments, **options))

    def unchecked(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", "--no-save", **options).stdout)

    def error(self, *arguments, **options):
        """The message of a command that must exit 2."""
        return self(*arguments, status=2, **options).stderr


def drifts(result):
    """Whether a live run's step time moved by so much that it must have no interval."""
    return result["warmup"]["drift_ns"] is not None and result["warmup"]["swing"] >= 0.05
