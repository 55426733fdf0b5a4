"""The pytest plugin: the `bench` fixture, and the gate against a git revision.

The manual is docs/gate.md in the source tree.
"""

from typing import Any

import pytest

from stepbench._core import Result
from stepbench._pytest.measurer import MEASURER, Bench

__all__ = ["Bench", "bench"]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("stepbench", "benchmarks with the bench fixture").addoption
    add("--bench-once", action="store_true", help="call each step just once, and time nothing")
    add(
        "--bench-against",
        metavar="REV",
        help="compare the working tree with that git revision; or two revisions, as OLD,NEW",
    )
    add(
        "--bench-fail-if-slower",
        metavar="PERCENT",
        help="fail a test whose whole interval is slower than in that revision by more than this",
    )
    add("--bench-build", metavar="COMMAND", help="a shell command that builds each revision")
    add("--bench-budget", metavar="TIME", help="for the whole comparison (default: about 50s)")
    add("--bench-statistic", metavar="NAME", help="auto, median, mean, or a percentile such as p99")
    add("--bench-markdown", metavar="FILE", help="write a summary for a pull request")
    add("--bench-out", metavar="DIR", help="save result.json and report.html in that folder")


def pytest_configure(config: pytest.Config) -> None:
    from stepbench._pytest.session import configure

    configure(config)


@pytest.fixture
def bench(request: pytest.FixtureRequest) -> Bench:
    """`bench(step)` measures a step, with the options of `stepbench.run`, and gives its result."""
    names: list[str] = []

    def call(step: Any, /, *counts: Any, name: str | None = None, **options: Any) -> Result:
        __tracebackhide__ = True
        label = f" {name}" if name else ""
        names.append(label)
        if names.count(label) > 1:
            label += f" #{names.count(label)}"
        options |= dict(zip(("warmup", "iters"), counts, strict=False))
        return request.config.stash[MEASURER].measure(request.node, label, step, options)

    return call
