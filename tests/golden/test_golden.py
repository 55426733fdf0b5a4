"""Results stay as they are in expected/. To accept a change: .venv/bin/python -m tests.golden"""

import json

import pytest

from tests.golden.cases import EXPECTED, NAMES, ON_FAKE_CLOCK, measure, pinned
from tests.golden.differences import differences
from tests.testing.programs import BUILD, Program, check_result


@pytest.mark.parametrize("name", NAMES)
def test_the_result_is_the_pinned_one(name):
    expected = json.loads((EXPECTED / f"{name}.json").read_text(encoding="utf-8"))
    result = pinned(check_result(measure(name)))
    # Compilers and maths libraries may round the last digits differently.
    changed = list(differences(expected, result, name, tolerance=1e-9))
    assert not changed, "\n".join(changed[:30])


def test_every_case_has_one_expected_file(tmp_path):
    listed = Program(BUILD / "fake_clock_runs", tmp_path)().stdout.split()
    assert listed == sorted(ON_FAKE_CLOCK)
    assert sorted(file.stem for file in EXPECTED.iterdir()) == sorted(NAMES)


@pytest.mark.parametrize(
    "later",
    [
        {"a": [1, 2.5]},
        {"a": [1, 2.5], "b": 0},
        {"a": [1], "b": None},
        {"a": [2, 2.5], "b": None},
        {"a": [True, 2.5], "b": None},
        {"a": [1, 2.5001], "b": None},
    ],
)
def test_a_lost_or_changed_value_is_a_difference_but_a_new_key_is_not(later):
    earlier = {"a": [1, 2.5], "b": None}
    assert len(list(differences(earlier, later, tolerance=1e-9))) == 1
    assert not list(differences(earlier, {**earlier, "c": 1}))
