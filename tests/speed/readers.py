"""Each reader's time for ten times the input, on synthetic files."""

import gzip
import random
import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench, cost_of
from tests.testing import device_files, timing_files
from tests.testing.made_traces import event, write


def nsys(path, size):
    return "analyze", device_files.nsys_steps(path, 1000 * size)


def gzipped_nsys(path, size):
    path.write_bytes(gzip.compress(nsys(path, size)[1].read_bytes(), 1))
    return "analyze", path


def rocprofv3(path, size):
    kernels = device_files.random_kernels(random.Random(1), 50_000 * size)
    return "analyze", device_files.rocprofv3(path, kernels)


def timings(name, command):
    def make(path, size):
        each = 5 if command == "compare" or name == "nvbench" else 20
        cases = timing_files.random_cases(random.Random(1), 800 * size, each)
        path.write_text(timing_files.WRITERS[name](cases))
        return (command, path, path) if command == "compare" else (command, path)

    return make


def overlapping_ranges(path, size):
    """Saving has to give each a row on which it nests."""
    count = 20_000 * size
    ranges = [event("user_annotation", "request", i, count) for i in range(count)]
    write(path, [event("user_annotation", "ProfilerStep#0", 0, 2 * count), *ranges])
    return "analyze", path, "--out", path.with_name("out"), "--overwrite"


def measure(options):
    writers = {
        "Nsight Systems": nsys,
        "Nsight Systems, gzipped": gzipped_nsys,
        "rocprofv3": rocprofv3,
        **{name: timings(name, "stats") for name in timing_files.WRITERS},
        "comparing Google Benchmark files": timings("google_benchmark", "compare"),
        "saving overlapping ranges": overlapping_ranges,
    }
    for name, make in writers.items():
        seconds = []
        for size in 1, 10:
            with tempfile.TemporaryDirectory() as folder:
                words = make(Path(folder) / "input", size)
                command = bench.command(*words, *([] if "--out" in words else ["--no-save"]))
                seconds.append(min(cost_of(*command)[0] for _ in range(options.trials or 3)))
        detail = f"{seconds[0]:.2f} s, {seconds[1]:.2f} s"
        yield Figure(name, seconds[1] / seconds[0], at_most=12, detail=detail)
