"""Scripts load as people write them."""

import subprocess
import sys
from pathlib import Path

import pytest

FEW = ["--warmup", 0, "--iters", 3, "--no-trace"]
REPORTS = "import stepbench\nstep = stepbench.Workload(int, metrics=lambda: {'size': SIZE})\n"
PARSES = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--size", type=int, required=True)
parser.add_argument("--api-key")
parser.add_argument("words", nargs="*")
arguments = parser.parse_args()
assert arguments.words in ([], ["a b", "", "[1,2]", "x=y"]), arguments.words
SIZE = arguments.size
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize("name", ["project/jobs/train.py:step", "project.jobs.train:step"])
@pytest.mark.parametrize("line", ["from ..config import SIZE", "from project.config import SIZE"])
@pytest.mark.parametrize("marked", [True, False])
def test_a_file_in_a_package_loads_by_path_or_by_name(python_bench, name, line, marked):
    write("project/config.py", "SIZE = 7\n")
    write("project/jobs/train.py", f"{line}\n{REPORTS}")
    for folder in ("project", "project/jobs") if marked else ():
        write(f"{folder}/__init__.py", "")
    assert python_bench.result("--workload", name, *FEW)["metrics"] == {"size": 7}


def test_a_missing_module_is_named(python_bench):
    assert "no module absent" in python_bench.error("--workload", "absent.train:step")


def test_a_script_gets_the_words_after_the_dashes_in_every_process(python_bench):
    write("train.py", PARSES + REPORTS + "def arm(size=1): pass\n")
    words = ["--", "--size", 7, "--api-key=swordfish", "a b", "", "[1,2]", "x=y"]
    for command in (
        ["--workload", "train.py:step", *FEW, "--processes", 2, "--spread", "1ms"],
        ["latency", "--workload", "train.py:step", *FEW],
        ["compare", "--workload", "train.py:arm", "--vary", "size=1,2", "--budget", "100ms"],
    ):
        printed = python_bench(*command, "--no-save", *words).stdout
        assert "-- --size 7 --api-key=hidden-" in " ".join(printed.split())


def test_wrong_arguments_are_explained(python_bench):
    write("train.py", PARSES + REPORTS)
    assert "after --" in python_bench.error("--workload", "train.py:step")
    write("late.py", "import stepbench\nstep = stepbench.setup(lambda: __import__('train'))\n")
    assert "after --" in python_bench.error("--workload", "late.py:step")
    assert "unexpected argument" in python_bench.error("--workload", "train.py:step", "stray")
    assert "--set" in python_bench.error("--workload", "matmul", "--", "--size", 7)


def test_a_pickle_finds_the_class_that_the_script_defined_as_main(python_bench):
    write(
        "train.py",
        "import pickle\n"
        "class Net:\n    size = 7\n"
        "if __name__ == '__main__':\n    pickle.dump(Net(), open('net.pkl', 'wb'))\n    exit()\n"
        "SIZE = pickle.load(open('net.pkl', 'rb')).size\n" + REPORTS,
    )
    subprocess.run([sys.executable, "train.py"], check=True)
    assert python_bench.result("--workload", "train.py:step", *FEW)["metrics"] == {"size": 7}
    write(
        "other.py",
        "import pickle, train\nSIZE = pickle.load(open('net.pkl', 'rb')).size\n" + REPORTS,
    )
    assert python_bench.result("--workload", "other.py:step", *FEW)["metrics"] == {"size": 7}


def test_a_file_in_a_package_may_have_any_name(python_bench):
    write("project/config.py", "SIZE = 7\n")
    write("project/my-train.v2.py", "from .config import SIZE\n" + REPORTS)
    result = python_bench.result("--workload", "project/my-train.v2.py:step", *FEW)
    assert result["metrics"] == {"size": 7}
