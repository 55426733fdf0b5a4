"""Synthetic exports of Nsight Systems and rocprofv3, whose right answers are known."""

import contextlib
import json
import sqlite3
from typing import NamedTuple

SECRET = "must-never-be-copied"
WORK = "start, end, deviceId, streamId, correlationId, globalPid"
TABLES = {
    "CUPTI_ACTIVITY_KIND_KERNEL": f"{WORK}, demangledName",
    "CUPTI_ACTIVITY_KIND_MEMCPY": f"{WORK}, bytes, copyKind, srcKind, dstKind",
    "CUPTI_ACTIVITY_KIND_RUNTIME": "start, end, eventClass, globalTid, correlationId, nameId",
    "NVTX_EVENTS": "start, end, eventType, globalTid, text",
    "META_DATA_CAPTURE": "name, value",
    "DIAGNOSTIC_EVENT": "severity, text, globalPid",
    "StringIds": "id INTEGER PRIMARY KEY, value",
}


class Kernel(NamedTuple):
    """Its launch ends 1 us before it starts, and takes 4 us."""

    start_ns: int
    end_ns: int
    stream: int = 7
    name: str = "gemm"


class NsysExport:
    def __init__(self):
        self.rows = {table: [] for table in TABLES}
        self.strings = {f"the program printed {SECRET}": 0}
        self.calls = {}
        self.rows["META_DATA_CAPTURE"].append(("PROCESS_0:ENVIRONMENT_VARIABLE", f"KEY={SECRET}"))

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    @staticmethod
    def global_id(pid, tid=0):
        return 1 << 48 | pid << 24 | tid

    def range(self, name, start_ns, end_ns, pid=100):
        self.rows["NVTX_EVENTS"].append((start_ns, end_ns, 59, self.global_id(pid, pid), name))

    def call(self, name, start_ns, end_ns, pid=100):
        """Returns its correlation id. Each process counts its own."""
        number = self.calls[pid] = self.calls.get(pid, 0) + 1
        row = (start_ns, end_ns, 0, self.global_id(pid, pid), number, self.string(name))
        self.rows["CUPTI_ACTIVITY_KIND_RUNTIME"].append(row)
        return number

    def kernel(self, kernel, pid=100):
        start_ns, end_ns, stream, name = kernel
        number = self.call("cudaLaunchKernel_v7000", start_ns - 5000, start_ns - 1000, pid)
        row = (start_ns, end_ns, 0, stream, number, self.global_id(pid), self.string(name))
        self.rows["CUPTI_ACTIVITY_KIND_KERNEL"].append(row)

    def write(self, path, shuffle=lambda rows: None, page_bytes=4096):
        """As in a real export, a table with no rows is absent."""
        self.rows["StringIds"] = [(number, text) for text, number in self.strings.items()]
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute(f"PRAGMA page_size = {page_bytes}")
            for table, rows in self.rows.items():
                if rows:
                    shuffle(rows)
                    marks = ", ".join("?" * len(rows[0]))
                    database.execute(f"CREATE TABLE {table} ({TABLES[table]})")
                    database.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
        return path


def nsys_steps(path, steps, kernels=100, kernel_ns=(8000,)):
    """A process for each of `kernel_ns`. A step launches a kernel of that length every 20 us."""
    export = NsysExport()
    step_ns = 20_000 * (kernels + 1)
    for pid, length_ns in enumerate(kernel_ns, 100):
        for step in range(steps):
            export.range(f"step {step}", step * step_ns, (step + 1) * step_ns, pid)
            for start_ns in range(step * step_ns + 10_000, (step + 1) * step_ns - 20_000, 20_000):
                export.kernel(Kernel(start_ns, start_ns + length_ns), pid)
    return export.write(path)


def rocprofv3(path, kernels):
    names = {kernel.name: number for number, kernel in enumerate(kernels)}
    dispatches = [
        {
            "correlation_id": {"internal": number + 1},
            "start_timestamp": kernel.start_ns,
            "end_timestamp": kernel.end_ns,
            "dispatch_info": {
                "agent_id": {"handle": 9},
                "queue_id": {"handle": kernel.stream},
                "kernel_id": names[kernel.name],
            },
        }
        for number, kernel in enumerate(kernels)
    ]
    process = {
        "metadata": {"pid": 5, "command": ["train", SECRET]},
        "agents": [{"id": {"handle": 9}, "type": 2, "product_name": "made up"}],
        "buffer_records": {"kernel_dispatch": dispatches},
        "kernel_symbols": [{"kernel_id": n, "formatted_kernel_name": s} for s, n in names.items()],
    }
    path.write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))
    return path


def random_kernels(draw, count):
    """On three streams, which overlap."""
    kernels, free_ns = [], dict.fromkeys((7, 8, 9), 10_000)
    for _ in range(count):
        stream = draw.choice(list(free_ns))
        start_ns = free_ns[stream] + draw.randrange(30_000)
        free_ns[stream] = start_ns + draw.randrange(1, 50_000)
        kernels.append(Kernel(start_ns, free_ns[stream], stream, f"kernel_{draw.randrange(20)}"))
    return kernels


def union_ns(kernels):
    total = reached = 0
    for start_ns, end_ns, *_ in sorted(kernels):
        total += max(end_ns - max(start_ns, reached), 0)
        reached = max(reached, end_ns)
    return total
