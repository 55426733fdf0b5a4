"""Writes small seeds for each reader, from the test data: python -m tests.fuzz.seeds FOLDER"""

import gzip
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from tests.testing.device_files import Kernel, NsysExport
from tests.testing.protobuf import fields, message
from tests.testing.timing_files import WRITERS, random_cases

OWN = """{"stepbench": {"format": 1, "observed": ["wait"], "quality": {"a": 1},
"samples": {"thread": 5, "period_ns": 9, "sites": [["a", "", "python"]], "code": [[1, 0]],
"functions": [["f", "a.py", 1]], "stacks": [[2, 0]]}}, "traceEvents": [
{"ph": "M", "name": "thread_name", "tid": 1, "args": {"track": 0, "role": "step", "id": 5}},
{"ph": "X", "cat": "step", "tid": 1, "ts": 0, "dur": 9, "args": {"phase": "traced", "cpu_ns": 1}},
{"ph": "X", "cat": "wait", "name": "a", "tid": 1, "ts": 1, "dur": 2, "args": {"kind": "off_cpu"}},
{"ph": "C", "name": "c", "ts": 1, "args": {"value": 2}},
{"ph": "s", "cat": "flow", "tid": 1, "ts": 1}, {"ph": "f", "cat": "flow", "tid": 1, "ts": 2}]}"""


def small_json(path):
    """A few events of each kind."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path) as file:
        trace = json.load(file)
    kinds = {}
    for event in trace if isinstance(trace, list) else trace["traceEvents"]:
        kinds.setdefault((event.get("ph"), event.get("cat")), []).append(event)
    return json.dumps({"traceEvents": [e for kind in kinds.values() for e in kind[:2]]}).encode()


def small_plane(plane):
    """The first events of the first and last lines, and the names that they use."""
    parts = fields(plane)
    lines = [fields(value) for tag, value in parts if tag == 3]
    kept, used = [(tag, value) for tag, value in parts if tag in (1, 2, 5)], set()
    for line in lines[:2] + lines[2:][-1:]:
        events = [(tag, value) for tag, value in line if tag == 4][:4]
        used |= {dict(fields(value)).get(1) for _, value in events}
        kept.append((3, message([part for part in line if part[0] != 4] + events)))
    kept += [part for part in parts if part[0] == 4 and dict(fields(part[1])).get(1) in used]
    return message([part for part in kept if part[0] != 5 or len(part[1]) < 30])


def small_export():
    export = NsysExport()
    for pid in 100, 101:
        export.range("step 1", 0, 90_000, pid)
        export.range("aten::mm, seq = 3, sizes = [[2, 2]]", 1000, 20_000, pid)
        export.kernel(Kernel(10_000, 50_000), pid)
        export.call("cudaStreamSynchronize", 21_000, 51_000, pid)
    with tempfile.TemporaryDirectory() as folder:
        return export.write(Path(folder) / "seed", page_bytes=512).read_bytes()


def main():
    traces = Path(os.environ["STEPBENCH_TEST_DATA"]) / "traces"
    seeds = {"chrome": [path.read_bytes() for path in (traces / "damaged").iterdir()]}
    for pattern in "gpu/*mi250*", "*/tf1_*", "cpu/ort_*", "cpu/jax*.json.gz":
        seeds["chrome"] += [small_json(path) for path in traces.glob(pattern)]
    seeds["own"] = [OWN.encode()]
    seeds["xplane"] = [
        message([(1, small_plane(plane))])
        for path in traces.glob("*/*.xplane.pb")
        for tag, plane in fields(path.read_bytes())
        if tag == 1
    ]
    field = traces.parent / "field"
    for name in "ascend_trace_view", "merged_ranks", "paddle_trace", "rocprof_results":
        seeds["chrome"].append((field / f"{name}.json").read_bytes())
    seeds["rocprofv3"] = [(field / "rocprofv3_results.json").read_bytes()]
    seeds["nsys"] = [small_export()]
    seeds["rules"] = [b'[{"kernel": "a*{n}", "is": "copy"}, {"process": "NPU*", "is": "device"}]']
    cases = random_cases(random.Random(1), 2, 6)
    seeds |= {name: [write(cases).encode()] for name, write in WRITERS.items()}
    for reader, files in seeds.items():
        folder = Path(sys.argv[1]) / reader
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(files):
            (folder / f"seed{number}").write_bytes(content)


if __name__ == "__main__":
    main()
