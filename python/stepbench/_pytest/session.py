"""The plugin in the user's own pytest run, and in its xdist workers."""

import json
import os
from collections.abc import Generator
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

import pytest

from stepbench import _api, _core, _fresh
from stepbench._core import Result
from stepbench._errors import Error, InputError
from stepbench._pytest.measurer import MEASURER, compared_name
from stepbench._pytest.turns import Turns
from stepbench._scratch import scratch_folder
from stepbench._signals import interrupts_to_core

Judgements = dict[str, tuple[str, str | None]]
"""By a benchmark's name: why it fails the gate, or ""; and the JSON of its new side."""

_ONCE = {"warmup": 0, "iters": 1, "calls_per_sample": 1, "trace": False, "gpu_trace": False}
_OF_COMPARISON = "fail_if_slower", "budget", "statistic"
_KEPT_FOR_ONCE = "data", "wait", "reset", "timeout", "gpu_wait"


def configure(config: pytest.Config) -> None:
    if MEASURER in config.stash:
        return  # this process is one side of a comparison
    given = config.option
    for name in ("build", *_OF_COMPARISON):
        if getattr(given, f"bench_{name}") is not None and given.bench_against is None:
            raise pytest.UsageError(f"--bench-{name.replace('_', '-')} needs --bench-against REV")
    if given.bench_once and given.bench_against is not None:
        raise pytest.UsageError("--bench-once times nothing, so it cannot go with --bench-against")
    tests = config.stash[MEASURER] = Tests(config)
    config.pluginmanager.register(tests)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(config, tests))


class Tests:
    """Serves the fixture, wherever tests run."""

    def __init__(self, config: pytest.Config) -> None:
        shared = getattr(config, "workerinput", {}).get("stepbench", {})
        self.judgements: Judgements | None = shared.get("judgements")
        self._once = config.option.bench_once
        self._results: list[str] = []
        self._failures: list[str] = []
        self._turns = None
        if shared and not self._once and self.judgements is None:
            self._turns = Turns(Path(shared["folder"]))
            config.pluginmanager.register(self._turns)

    def measure(
        self, item: pytest.Item, label: str, step: _api.Step, options: dict[str, Any]
    ) -> Result:
        __tracebackhide__ = True
        name = item.nodeid + label
        if not self._once and self.judgements is None:
            with self._turns.alone() if self._turns else nullcontext():
                result = _api.run(step, name=name, **options)
            self._results.append(result.to_json())
            return result

        _core.check_run_options(_api.core_options(options))
        kept = {key: options[key] for key in _KEPT_FOR_ONCE if key in options}
        result = _api.run(step, name=name, **kept | _ONCE)
        if self.judgements is None:
            return result
        test = compared_name(item.config.rootpath, item.path, item.nodeid)
        # A side may have failed before it came to this benchmark.
        wholes = test, test.partition("::")[0], "pytest"
        earlier = next(filter(None, (self.judgements.get(key, ("",))[0] for key in wholes)), "")
        unmeasured = (
            f"{name} was not compared. It was skipped on both sides, or its id changes from run "
            "to run, or bench is not among the arguments of the test and its fixtures"
        )
        failure, measured = self.judgements.get(test + label, (earlier or unmeasured, None))
        self._failures += filter(None, [failure if measured else failure or earlier])
        return _core.result_from_json(measured) if measured else result

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        outcome = yield
        failures, self._failures = self._failures, []
        if failures and outcome.excinfo is None:
            outcome.force_exception(pytest.fail.Exception("\n".join(failures), pytrace=False))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if self._results:  # xdist passes a report's attributes on
            report.stepbench_results, self._results = self._results, []


class Summary:
    """In the one process that reports: compares the revisions, and prints the table."""

    def __init__(self, config: pytest.Config, tests: Tests) -> None:
        self._config = config
        self._tests = tests
        self._runs: list[Result] = []
        self._result: Result | None = None
        self._lines: list[str] = []
        self._cleanup = ExitStack()
        self._folder: Path | None = None
        self._out: _core.RunFolder | None = None

    def _path(self, name: str) -> Path:
        return self._config.invocation_params.dir / os.path.expanduser(name)

    # Before xdist starts its workers, so that nothing else runs meanwhile.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        given = self._config.option
        try:
            if given.bench_out and not given.collectonly:
                self._out = _core.RunFolder(self._path(given.bench_out), "pytest", False)
            if given.bench_against is not None and not given.collectonly:
                self._result, self._tests.judgements = self._compare()
        except InputError as error:
            raise pytest.UsageError(f"stepbench: {error}") from None
        except Error as error:
            pytest.exit(f"stepbench: {error}", pytest.ExitCode.TESTS_FAILED)

    def _compare(self) -> tuple[Result, Judgements]:
        config, given = self._config, self._config.option
        revisions = given.bench_against.split(",")
        if len(revisions) > 2:
            raise InputError("--bench-against takes one revision, or two as OLD,NEW")
        if terminal := config.pluginmanager.get_plugin("terminalreporter"):
            terminal.write_line(f"stepbench: comparing the benchmarks with {revisions[0]}")
            terminal.flush()
        run = json.dumps([str(config.rootpath), *map(str, config.invocation_params.args)])
        with interrupts_to_core():
            return _core.compare_revisions(
                [*revisions, "."][:2],
                given.bench_build or "",
                [*_fresh.bench_command("pytest_main"), run.encode()],
                {key: getattr(given, f"bench_{key}") for key in _OF_COMPARISON},
            )

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        self._folder = self._folder or self._cleanup.enter_context(scratch_folder())
        shared = {"folder": str(self._folder), "judgements": self._tests.judgements}
        node.workerinput["stepbench"] = shared

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._runs += map(_core.result_from_json, getattr(report, "stepbench_results", ()))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        judgements = self._tests.judgements
        if judgements == {}:
            self._result = None
            self._lines.append("No test used the bench fixture, so nothing was compared.")
        # A benchmark that only the old side has is no test here, but may have failed.
        failed = judgements == {} or any(failure for failure, _ in (judgements or {}).values())
        if failed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self._runs:
            if self._folder:  # the workers' results arrive in any order
                self._runs.sort(key=lambda run: run.name)
            self._result = _core.suite_of("pytest", self._runs)
        if self._result is None:
            return
        self._lines += self._result.report().splitlines()
        try:
            self._write_files(self._result)
        except (Error, OSError) as error:
            self._lines.append(f"stepbench: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def _write_files(self, result: Result) -> None:
        if self._out is not None:
            self._out.save(result)
            self._lines.append(f"saved in {self._out.path}")
        if name := self._config.option.bench_markdown:
            self._path(name).parent.mkdir(parents=True, exist_ok=True)
            self._path(name).write_text(result.to_markdown(), encoding="utf-8")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("stepbench")
        for line in self._lines:
            terminalreporter.write_line(line)

    def pytest_unconfigure(self) -> None:
        self._out = None
        self._cleanup.close()
