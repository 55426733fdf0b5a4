"""The links and shapes of recorded traces, as bench analyze saves them and reads them back."""

import collections
import gzip
import json

import pytest


def saved(bench, source, folder):
    """The trace.json that analysing `source` writes."""
    bench("analyze", source, "--out", folder)
    return json.loads((folder / "trace.json").read_text())


def link_counts(trace):
    events = trace["traceEvents"]
    arrows = [event["cat"] for event in events if event["ph"] == "s"]
    instants = [event["args"]["kind"] for event in events if event.get("cat") == "link"]
    return collections.Counter(arrows + instants)


def shapes(trace):
    ops = trace["stepbench"].get("details", {}).get("ops")
    details = (event.get("args", {}).get("detail") for event in trace["traceEvents"])
    return collections.Counter(ops[detail - 1][0] for detail in details if detail)


def kineto_events(path):
    return json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]


def test_each_of_kineto_s_waits_becomes_a_link(bench, data, tmp_path):
    path = data / "traces/gpu/kineto_a100_alexnet_memcpy.json.gz"
    records = collections.Counter(
        event["name"] for event in kineto_events(path) if event.get("cat") == "cuda_sync"
    )
    links = link_counts(saved(bench, path, tmp_path / "out"))
    assert links["stream_wait"] == records["Stream Wait Event"] > 0
    assert links["stream_sync"] == records["Stream Sync"] > 0
    assert links["device_sync"] == records["Context Sync"] > 0


def test_backward_ops_and_input_shapes_are_those_of_the_file(bench, data, tmp_path):
    path = data / "traces/gpu/kineto_mi250_toy_train.json.gz"
    events = kineto_events(path)
    trace = saved(bench, path, tmp_path / "out")
    flows = sum(event["ph"] == "f" and event["cat"] == "fwdbwd" for event in events)
    assert link_counts(trace)["backward"] == flows > 0
    given = [
        event["args"]["Input Dims"] for event in events if "Input Dims" in event.get("args", {})
    ]
    assert set(shapes(trace)) == {json.dumps(dims, separators=(",", ":")) for dims in given}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("gpu/kineto_a100_multistream_sync.json.gz", "stream_wait"),
        ("gpu/kineto_mi250_toy_train.json.gz", "backward"),
        ("cpu/tf_mlp_cache_prefetch.xplane.pb", "producer"),
        ("cpu/tf1_timeline_mlp.json", "producer"),
    ],
)
def test_a_saved_trace_reads_back_with_all_of_them(bench, data, tmp_path, name, kind):
    first = saved(bench, data / "traces" / name, tmp_path / "first")
    second = saved(bench, tmp_path / "first/trace.json", tmp_path / "second")
    assert link_counts(first)[kind] > 0
    assert link_counts(second) == link_counts(first)
    assert shapes(second) == shapes(first)
