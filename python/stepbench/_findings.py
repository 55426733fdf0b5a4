"""Findings that only Python can make. The core adds them to those of its own rules."""

from collections.abc import Mapping
from typing import NamedTuple


class Finding(NamedTuple):
    code: str
    message: str
    remedy: str
    stake_ns: float = 0


class StepCosts(NamedTuple):
    """What the core found in one mean step."""

    step_ns: float
    python_ns: float
    calls: Mapping[str, float]
    """By the name of an op."""


class Aid(NamedTuple):
    """Something that helps with debugging, slows the step, and is switched on."""

    name: str
    remedy: str
    cost: str
    """What is known of its cost, as the rest of a sentence that begins with its name."""
    cost_ns: float = 0
