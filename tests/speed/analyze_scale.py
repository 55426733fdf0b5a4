"""bench analyze on 2 GB of JSON and 1 GB of XPlane, made by repeating real traces in time."""

import gzip
import json
import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench, cost_of, data_folder
from tests.testing.protobuf import fields, header, message

FIRST_ID = 1000  # each repeat puts a number of its own in front of every time and correlation


def write_json(path, size):
    """Repeats a Kineto trace, written without white space so that it holds more events."""
    source = data_folder() / "traces/gpu/kineto_a100_nccl_train.json.gz"
    events = json.loads(gzip.decompress(source.read_bytes()))["traceEvents"]
    start = min(event["ts"] for event in events)
    for event in events:
        event["ts"] = f"<<{event['ts'] - start:011.3f}>>"
        if "correlation" in event.get("args", {}):
            event["args"]["correlation"] = f"<<{event['args']['correlation'] % 10**6:06}>>"
    block = json.dumps(events, separators=(",", ":"))[1:-1].replace('>>"', "").encode()
    parts = block.split(b'"<<')
    with open(path, "wb") as file:
        file.write(b'{"traceEvents":[')
        for repeat in range(size // len(block) + 1):
            file.write(b"," * bool(repeat) + (b"%d" % (FIRST_ID + repeat)).join(parts))
        file.write(b"]}")


def write_dense_json(path, size):
    """Synthetic: ops that launch a kernel each, with next to no arguments, and no step marks."""
    events = (
        ("cpu_op", "aten::add", 1, 1, 0, 12),
        ("cuda_runtime", "cudaLaunchKernel", 1, 1, 2, 3),
        ("kernel", "vectorized_elementwise_kernel", 0, 7, 10, 5),
    )
    block = "".join(
        f'{{"ph": "X", "cat": "{cat}", "name": "{name}", "pid": {pid}, "tid": {tid}, '
        f'"ts": 1700000<<{20 * i + start:05}.125, "dur": {dur}.000, '
        f'"args": {{"External id": {i}, "correlation": <<{i:04}}}}},\n'
        for i in range(5000)
        for cat, name, pid, tid, start, dur in events
    ).encode()
    with open(path, "wb") as file:
        file.write(b"[")
        for repeat in range(size // len(block) + 1):
            file.write(block.replace(b"<<", b"%d" % (FIRST_ID + repeat)))


def write_xplane(path, size):
    """Repeats each line of a TensorFlow trace, with a later timestamp."""
    space = fields((data_folder() / "traces/cpu/tf_mlp_naive.xplane.pb").read_bytes())
    plane = fields(next(value for tag, value in space if tag == 1))
    names = message([part for part in plane if part[0] != 3])
    lines = [message([p for p in fields(line) if p[0] != 3]) for tag, line in plane if tag == 3]
    repeats = size // sum(map(len, lines)) + 1
    pieces = [names]
    for line in lines:
        for repeat in range(repeats):
            time = message([(3, repeat * 10**9)])
            pieces += [header(3, len(time) + len(line)), time, line]
    with open(path, "wb") as file:
        file.write(header(1, sum(map(len, pieces))))
        file.writelines(pieces)


def measure(options):
    for name, write, size, memory_gb in (
        ("JSON", write_json, 2 * 10**9, 1),
        ("dense, synthetic JSON", write_dense_json, 2 * 10**9, 1),
        ("XPlane", write_xplane, 10**9, 2),
    ):
        costs = []
        for part in size // 4, size:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "trace"
                write(path, part)
                command = bench.command("analyze", path, "--no-save")
                costs.append(min(cost_of(*command) for _ in range(options.trials or 1)))
        (quarter_time, _), (time, memory) = costs
        what = f"{size / 1e9:g} GB of {name}"
        yield Figure(f"{what}: peak memory, GB", memory / 1e9, at_most=memory_gb)
        yield Figure(
            f"{what}: time a byte, over that at a quarter",
            time / quarter_time / 4,
            at_most=1.25,
            detail=f"{time:.1f} s, {quarter_time:.1f} s",
        )
