"""Fixtures for the tests that drive the built programs as a user would."""

import os
import signal
from pathlib import Path

import pytest

from tests.testing.programs import BUILD, Program


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked full")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # which nohup ignores


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        full = [item for item in items if item.get_closest_marker("full")]
        config.hook.pytest_deselected(items=full)
        items[:] = [item for item in items if item not in full]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, a skip is a failure unless the test needs hardware."""
    report = yield
    if report.skipped and os.environ.get("CI") and item.config.getoption("--all"):
        report.outcome = "skipped" if item.get_closest_marker("hardware") else "failed"
    return report


@pytest.fixture
def bench(tmp_path):
    return Program(BUILD / "bench", tmp_path)


@pytest.fixture
def planted(tmp_path):
    """A user's own bench, with the workload of tests/programs/planted_bench.cpp."""
    return Program(BUILD / "planted_bench", tmp_path)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("STEPBENCH_TEST_DATA"):
        pytest.skip("STEPBENCH_TEST_DATA is not set")
    return Path(os.environ["STEPBENCH_TEST_DATA"]).resolve()
