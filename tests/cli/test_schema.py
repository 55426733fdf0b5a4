"""The schemas in configs/ are made from the lists of fields and of options."""

import jsonschema
import pytest

from tests.testing.programs import ROOT, validator


@pytest.mark.parametrize("kind", ["result", "config"])
def test_the_schema_file_is_up_to_date(bench, kind):
    file = ROOT / "configs" / f"{kind}.schema.json"
    assert bench("schema", kind).stdout == file.read_text(), "run scripts/schemas"
    jsonschema.Draft202012Validator.check_schema(validator(kind).schema)


@pytest.mark.parametrize(
    "change",
    [
        {"surprise": 1},
        {"calls_per_sample": "many"},
        {"ledger_ns": {"no_such_row": 1}},
        {"ops": [{"category": "no_such_row"}]},
        {"arms": [{"format": 1}]},
    ],
)
def test_the_result_schema_refuses_a_wrong_result(bench, change):
    result = bench.result("--workload", "empty", "--warmup", 1, "--iters", 3)
    assert not validator("result").is_valid({**result, **change})
