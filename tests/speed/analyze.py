"""bench analyze beside Holistic Trace Analysis, on the same real traces."""

import gzip
import json
import statistics
import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench, cost_of, data_folder
from tests.testing.programs import ROOT

NEEDS = ["install_hta"]
HTA = [ROOT / ".deps/hta/bin/python", Path(__file__).parent / "peers/hta_breakdown.py"]


def write_job(folder, names, suffix):
    """Real traces as the ranks of one job. Returns their size, unzipped."""
    size = 0
    for rank, name in enumerate(names):
        text = gzip.decompress((data_folder() / "traces/gpu" / name).read_bytes())
        assert json.loads(text)["distributedInfo"]["rank"] == 0
        text = text.replace(b'"rank": 0', b'"rank": %d' % rank, 1)
        size += len(text)
        (folder / f"rank{rank}{suffix}").write_bytes(
            gzip.compress(text, 6) if suffix.endswith(".gz") else text
        )
    return size


def measure(options):
    graphs = "kineto_a100_cuda_graphs.json.gz"
    for label, names, suffix in (
        ("2 ranks, gzipped", [graphs, graphs], ".json.gz"),
        ("1 rank, plain", [graphs], ".json"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            size = write_job(Path(folder), names, suffix)
            ours, theirs = [], []
            for _ in range(options.trials or 3):
                ours += [cost_of(*bench.command("analyze", folder, "--no-save")) for _ in range(3)]
                theirs.append(cost_of(*HTA, folder))
        (time, memory), (peer_time, peer_memory) = (
            map(statistics.median, zip(*costs, strict=True)) for costs in (ours, theirs)
        )
        what = f"{size / 1e6:.0f} MB, {label}"
        yield Figure(
            f"{what}: HTA's time over ours",
            peer_time / time,
            at_least=30 if suffix.endswith(".gz") else 15,
            detail=f"{time:.3f} s, {peer_time:.2f} s",
        )
        yield Figure(
            f"{what}: our memory over HTA's",
            memory / peer_memory,
            at_most=0.25,
            detail=f"{memory / 2**20:.0f} MiB, {peer_memory / 2**20:.0f} MiB",
        )
