"""Config files and presets."""

import json

import pytest

from tests.testing.programs import ROOT, validator

PRESETS = sorted(p for p in (ROOT / "configs").glob("*.json") if not p.stem.endswith(".schema"))
TYPED = """// as someone typed it
{
  "workload": "matmul", /* a URL: "http://x", ] */
  "warmup": 1, "iters": 7,
  "trace_steps": [2, 3],
  "set": {"rows": 10, "isa": "auto",},
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_may_have_comments_a_bom_and_crlf(bench, tmp_path, encoding):
    (tmp_path / "my.json").write_bytes(TYPED.replace("\n", "\r\n").encode(encoding))
    result = bench.result("--config", "my.json")
    assert (result["stats"]["n"], len(result["steps"]), result["parameters"]["rows"]) == (7, 2, 10)


def test_out_overrides_a_configs_no_save(bench, tmp_path):
    (tmp_path / "my.json").write_text('{"workload": "empty", "iters": 5, "no_save": true}')
    bench("--config", "my.json", "--warmup", 1, "--out", "kept")
    assert (tmp_path / "kept" / "result.json").exists()


def test_flags_override_a_config(bench, tmp_path):
    (tmp_path / "my.json").write_text(TYPED)
    result = bench.result("--iters", 9, "--set", "rows=20", "--config", "my.json")
    assert (result["stats"]["n"], result["parameters"]["rows"]) == (9, 20)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"workload": "empty", "itres": 5}', "did you mean 'iters'"),
        ('{"workload": "empty", "iters": 1.5}', "my.json: iters"),
        ('{"workload": "empty", "iters": {}}', "my.json: iters"),
        ('{\n"workload" "empty"}', "line 2"),
        ("[]", "an object"),
        ('{"workload": "empty", "budget": "1s"}', "is for bench compare"),
    ],
)
def test_a_faulty_config_is_named(bench, tmp_path, text, named):
    (tmp_path / "my.json").write_text(text)
    assert named in bench.error("--config", "my.json")


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_each_preset_fits_the_schema_and_runs_by_its_name(bench, preset):
    config = json.loads(preset.read_text())
    validator("config").validate(config)
    if "vary" in config:
        assert bench.result("compare", "--config", preset.stem, "--budget", "100ms")["comparisons"]
    else:
        flags = ["--warmup", 1, "--iters", 2, "--processes", 1]
        assert bench.result("--config", preset.stem, *flags)["name"] == config["workload"]


def test_the_schema_knows_every_flag(bench):
    for command in ("run", "compare", "latency"):
        lines = bench(command, "--help").stdout.splitlines()
        flags = {line.split()[0][2:].replace("-", "_") for line in lines if line.startswith("  --")}
        assert flags - {"version", "config"} <= set(validator("config").schema["properties"])
