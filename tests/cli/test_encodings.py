"""Every command reads a file alike, however it was saved."""

import gzip
import json

import pytest

SAVED_AS = {
    "utf-8-bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "utf-16-gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "windows-1252": lambda text: text.encode("cp1252"),
}
TIMES_US = [100, 102, 101, 103, 99]
TIMES_NS = [1000 * time for time in TIMES_US]
TABLE = "step,time (µs)\n" + "".join(f"{i},{time}\n" for i, time in enumerate(TIMES_US))
TRACE = {
    "traceEvents": [
        {"ph": "X", "name": f"ProfilerStep#{i}", "pid": 1, "tid": 1, "ts": 200 * i, "dur": time}
        for i, time in enumerate(TIMES_US)
    ]
}


@pytest.fixture
def texts(bench):
    result = bench.result("stats", "-", stdin=TABLE)
    return {"table": TABLE, "trace": json.dumps(TRACE), "result": json.dumps(result)}


def times_of(result):
    return result["warmup"]["samples_ns"] + result["samples_ns"]


@pytest.mark.parametrize("encoding", SAVED_AS)
@pytest.mark.parametrize(
    ("kind", "command"), [("trace", "analyze"), ("table", "stats"), ("result", "stats")]
)
def test_compare_reads_what_the_other_commands_read(bench, texts, kind, command, encoding):
    (bench.folder / "plain").write_text(texts[kind], encoding="utf-8")
    (bench.folder / "saved").write_bytes(SAVED_AS[encoding](texts[kind]))
    assert times_of(bench.result(command, "saved")) == TIMES_NS
    arms = bench.result("compare", "plain", "saved")["arms"]
    assert [times_of(arm) for arm in arms] == [TIMES_NS, TIMES_NS]


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_a_trace_is_found_in_a_folder(bench, encoding):
    (bench.folder / "logs").mkdir()
    (bench.folder / "logs/saved").write_bytes(SAVED_AS[encoding](json.dumps(TRACE)))
    assert times_of(bench.result("analyze", "logs")) == TIMES_NS


@pytest.mark.parametrize(
    ("kind", "command", "advice"),
    [
        ("trace", "stats", "read it with bench analyze"),
        ("table", "analyze", "use bench stats"),
        ("result", "analyze", "give the trace.json"),
    ],
)
def test_the_wrong_command_for_a_file_names_the_right_one(bench, texts, kind, command, advice):
    (bench.folder / "saved").write_text(texts[kind], encoding="utf-16")
    assert advice in bench.error(command, "saved")
