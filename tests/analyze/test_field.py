"""The cases in the test data that say what each kind of file from the field must give."""

import functools
import json

import pytest

from tests.testing.programs import Program, check_result, codes


def value_at(result, path):
    """In "steps.#" the last part is a length, and in "ranks.0.name" the second is a position."""

    def descend(value, key):
        if key == "#":
            return len(value)
        return value[int(key)] if isinstance(value, list) else value.get(key)

    return functools.reduce(descend, path.split("."), result)


@pytest.mark.parametrize("folder", ["field", "field2", "traces/nsys", "traces/other"])
def test_each_case_gets_its_right_answer(bench, data, folder):
    cases = json.loads((data / folder / "expected.json").read_text())
    assert cases
    for name, case in cases.items():
        done = Program(bench.path, data / folder)(*case["args"], "--no-save", "--json", status=None)
        assert done.returncode in case.get("exit", [0]), (name, done.stderr)
        assert all(word in done.stderr for word in case.get("stderr", [])), (name, done.stderr)
        if not done.stdout:
            assert done.returncode == 2, name
            continue
        result = check_result(json.loads(done.stdout))
        for path, wanted in case.get("expect", {}).items():
            tolerance = wanted and case.get("tolerance")
            near = pytest.approx(wanted, rel=tolerance) if tolerance else wanted
            assert value_at(result, path) == near, (name, path)
        assert set(case.get("findings", [])) <= set(codes(result)), name
        assert not set(case.get("no_findings", [])) & set(codes(result)), name
