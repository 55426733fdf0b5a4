"""bench analyze beside nsys stats, with its kernel and API summaries, on the same real exports."""

import gzip
import statistics
import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench, cost_of, data_folder
from tests.testing.programs import nsys_program

NEEDS = ["install_nsys"]
EXPORTS = ["rtx2080ti_tensorrt_2024.6", "fsdp_before_2026.2", "gb200_graph_level_2025.5"]


def measure(options):
    for name in EXPORTS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "export.sqlite"
            packed = data_folder() / "traces/nsys" / f"{name}.sqlite.gz"
            path.write_bytes(gzip.decompress(packed.read_bytes()))
            peer = nsys_program(), "stats", "-q", "-r", "cuda_gpu_kern_sum,cuda_api_sum", path
            ours, theirs = [], []
            for _ in range(options.trials or 5):
                ours.append(cost_of(*bench.command("analyze", path, "--no-save"))[0])
                theirs.append(cost_of(*peer)[0])
        time, peer_time = statistics.median(ours), statistics.median(theirs)
        detail = f"{time:.3f} s, {peer_time:.3f} s"
        yield Figure(f"{name}: nsys's time over ours", peer_time / time, at_least=3, detail=detail)
