"""The build refuses includes that run the wrong way, and one folder serves several Pythons."""

import re
import sys
from pathlib import Path

import pytest

from tests.package.tools import attempt, cached, call, copy_sources
from tests.testing.programs import ROOT

OTHER_PYTHON = ROOT / ".deps" / "other_python" / "bin" / "python"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the sources, configured in its build/."""
    folder = tmp_path_factory.mktemp("source")
    copy_sources(ROOT, folder)
    call("cmake", "-B", "build", "-G", "Ninja", "-DSTEPBENCH_CUDA=OFF", cwd=folder)
    return folder


@pytest.fixture
def check(source):
    """Adds headers to the copy, each with one include, and returns the build's errors."""
    added = []

    def errors_with(includes):
        for name, included in includes.items():
            added.append(source / name)
            added[-1].parent.mkdir(exist_ok=True)
            added[-1].write_text(f"#pragma once\n#include {included}\n")
        done = attempt("ninja", "-C", source / "build", "stepbench_check_includes")
        errors = re.findall(r"^\S+:\d+: error: .*", done.stdout, re.M)
        assert bool(errors) == (done.returncode != 0), done.stdout
        return sorted(errors)

    yield errors_with
    for file in added:
        file.unlink()


def test_the_library_cannot_be_built_without_the_check(source):
    assert "check_includes.sh" in call("ninja", "-C", source / "build", "-t", "commands", "bench")


def test_includes_that_follow_the_order_pass(check):
    assert not check(
        {
            "ledger/one.hpp": '"stepbench/ledger/two.hpp"',
            "ledger/two.hpp": '"stepbench/support/clock.hpp"',
        }
    )


@pytest.mark.parametrize(
    "included",
    [
        '"stepbench/harness/run_options.hpp"',
        "<stepbench/harness/run_options.hpp>",
        '"../harness/run_options.hpp"',
        '"stepbench/support/../harness/run_options.hpp"',
    ],
)
def test_an_include_of_a_later_folder_fails_however_it_is_written(check, included):
    assert check({"stats/one.hpp": included}) == [
        "stats/one.hpp:2: error: stats may not use harness: harness/run_options.hpp"
    ]


def test_a_nested_layer_may_not_use_the_folder_around_it(check):
    errors = check({"tracers/formats/one.hpp": '"../tracer.hpp"'})
    assert len(errors) == 1 and "tracers/formats may not use tracers:" in errors[0]


def test_a_cycle_between_a_file_and_a_subfolder_fails(check):
    # No header includes itself here: the cycle is between the parts.
    errors = check(
        {
            "stats/one.hpp": "<vector>",
            "stats/one.cpp": '"stepbench/stats/part/first.hpp"',
            "stats/part/first.hpp": "<vector>",
            "stats/part/second.hpp": '"../one.hpp"',
        }
    )
    assert [error.split(": ")[2:4] for error in errors] == [
        ["include cycle", "stats/one uses stats/part"],
        ["include cycle", "stats/part uses stats/one"],
    ]


@pytest.mark.full
def test_one_folder_builds_for_one_python_and_then_for_another(tmp_path):
    options = ["-DSTEPBENCH_CUDA=OFF", "-DSTEPBENCH_PYTHON=ON", "-DCMAKE_BUILD_TYPE=None"]
    options.append(f"-Dnanobind_DIR={cached('nanobind_DIR')}")
    ask = "import sysconfig as s; print(s.get_config_var('EXT_SUFFIX'), s.get_path('include'))"
    suffixes = set()
    for python in sys.executable, OTHER_PYTHON:
        suffix, headers = call(python, "-c", ask).split()
        suffixes.add(suffix)
        chosen = f"-DPython_EXECUTABLE={python}"
        call("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options, chosen)
        # The commands show which Python the module is for. Running them would take minutes.
        commands = call("ninja", "-C", tmp_path, "-t", "commands", "stepbench_python")
        assert set(re.findall(r"/_core(\.\S+\.so)", commands)) == {suffix}
        assert set(re.findall(r"/include/(python3[.\w]+)", commands)) == {Path(headers).name}
    assert len(suffixes) == 2
