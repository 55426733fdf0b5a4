"""pytest as one side of a comparison. harness/suite/test_host.hpp describes the messages."""

import gc
import json
import os
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from stepbench import _api, _core
from stepbench._core import Result
from stepbench._errors import Error
from stepbench._pytest.measurer import MEASURER, compared_name, uses_bench
from stepbench._sides.sitecustomize import REPOSITORY, SIDE, on_side

# What would write the user's files, start further processes, wait for input or slow the steps.
_SWITCHED_OFF: dict[str, object] = {
    "xmlpath": None,
    "basetemp": None,
    "log_file": None,
    "report_log": None,
    "htmlpath": None,
    "json_report": False,
    "pastebin": None,
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "usepdb": False,
    "trace": False,
    "no_cov": True,
    "reruns": 0,
    "maxfail": 0,
    "benchmark_disable": True,
    "benchmark_json": None,
}


def serve(run: str) -> int:
    """`run` is the JSON of the user's rootdir and arguments."""
    root, *arguments = json.loads(run)
    host = Host(root)
    # The user's own run shows what the tests print.
    with tempfile.TemporaryFile() as printed:
        for descriptor in (1, 2):
            os.dup2(printed.fileno(), descriptor)
        words = [*map(_argument_on_side, arguments), f"--rootdir={on_side(root)}"]
        status = pytest.main(words, plugins=[host])
        if not host.has_started:
            printed.seek(0)
            host.give_up(_last_lines(printed.read().decode(errors="replace")) or str(status))
    return 0


def _argument_on_side(word: str) -> str:
    flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
    path, colons, test = value.partition("::")
    if path.startswith(".."):
        path = os.path.normpath(os.path.join(_in_repository(os.getcwd()), path))
    return flag + equals + (on_side(path) if os.path.isabs(path) else path) + colons + test


def _in_repository(text: str) -> str:
    return text.replace(SIDE, REPOSITORY)


def _last_lines(text: str) -> str:
    """The exception, in pytest's account of a failure."""
    lines = [line for line in text.splitlines() if line.strip()]
    marked = [line[1:].strip() for line in lines if line.startswith("E  ")]
    whole = _in_repository(" ".join(marked[:3] or lines[-3:]))
    return " ".join(whole.replace("\0", " ").split())[:1000].encode(errors="replace").decode()


class Host:
    def __init__(self, root: str) -> None:
        self.has_started = False
        self._root = root
        self._parent = _core.TestHost()
        self._selected: list[tuple[Path, str]] = []
        self._failure = ""

    def give_up(self, why: str) -> None:
        self._parent.tell(["broken", "pytest", why])
        self._parent.tell(["tests"])
        self._listen()

    def _listen(self) -> list[str]:
        try:
            return self._parent.listen()
        except Error:
            return []

    def _name_of(self, path: Path, nodeid: str) -> str:
        """The id that the user's own run gives it."""
        return compared_name(self._root, _in_repository(str(path)), _in_repository(nodeid))

    def measure(
        self, item: pytest.Item, label: str, step: _api.Step, options: dict[str, Any]
    ) -> Result:
        name = self._name_of(item.path, item.nodeid) + label
        spec = _api.spec_with(step, name, options)
        return self._parent.offer(name, spec, _api.core_options(options))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config
    ) -> Generator[None, None, None]:
        early_config.stash[MEASURER] = self
        early_config.known_args_namespace.cov_source = []  # pytest-cov starts this early
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, None, None]:
        vars(config.option).update(
            {key: value for key, value in _SWITCHED_OFF.items() if hasattr(config.option, key)}
        )
        yield

    # A file or a test that the user names may be missing from this revision, which is no error.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        config = session.config
        if not config.option.pyargs:
            named = [word.partition("::") for word in config.args]
            self._selected = [(Path(os.path.abspath(path)), test) for path, _, test in named]
            config.args = [*dict.fromkeys(str(path) for path, _ in self._selected if path.exists())]

    def _is_selected(self, item: pytest.Item) -> bool:
        own = item.nodeid.partition("::")[2]
        return not self._selected or any(
            item.path.is_relative_to(path)
            and (not test or own == test or own.startswith((f"{test}::", f"{test}[")))
            for path, test in self._selected
        )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._parent.tell(["broken", report.nodeid or ".", _last_lines(report.longreprtext)])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not self._failure:
            self._failure = _last_lines(report.longreprtext) or "the test failed"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.has_started = True
        known = {
            self._name_of(item.path, item.nodeid): item
            for item in session.items
            if uses_bench(item) and self._is_selected(item)
        }
        self._parent.tell(["tests", *known])
        items = [known[name] for name in self._listen()]
        for item, following in zip(items, [*items[1:], None], strict=False):
            self._failure = ""
            session.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            self._parent.tell(["end", self._failure])
            if self._parent.ended:
                break
        gc.freeze()  # the collections at exit would take as long as the tests did
        return True
