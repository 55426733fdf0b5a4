"""MLPerf LoadGen on a query that spins: loadgen.py SingleStream|Server SERVICE_NS [RATE]

Prints its latency percentiles. It is driven from Python, which its figures include.
"""

import json
import queue
import re
import sys
import tempfile
import threading
import time
from pathlib import Path

import mlperf_loadgen as lg

scenario, service_ns = sys.argv[1], int(sys.argv[2])
waiting = queue.SimpleQueue()


def answer(query):
    until = time.perf_counter_ns() + service_ns
    while service_ns and time.perf_counter_ns() < until:
        pass
    lg.QuerySamplesComplete([lg.QuerySampleResponse(query, 0, 0)])


def serve():
    while (query := waiting.get()) is not None:
        answer(query)


def issue(samples):
    for sample in samples:
        (waiting.put if scenario == "Server" else answer)(sample.id)


settings = lg.TestSettings()
settings.scenario = getattr(lg.TestScenario, scenario)
settings.mode = lg.TestMode.PerformanceOnly
settings.min_duration_ms = 2000 if scenario == "Server" else 200
settings.single_stream_expected_latency_ns = 2000
if scenario == "Server":
    settings.server_target_qps = float(sys.argv[3])
    settings.server_target_latency_ns = 10**9

with tempfile.TemporaryDirectory() as folder:
    log = lg.LogSettings()
    log.log_output.outdir = folder
    log.enable_trace = False
    worker = threading.Thread(target=serve)
    worker.start()
    system = lg.ConstructSUT(issue, lambda: None)
    library = lg.ConstructQSL(1, 1, lambda _: None, lambda _: None)
    lg.StartTestWithLogSettings(system, library, settings, log)
    waiting.put(None)
    lg.DestroyQSL(library)
    lg.DestroySUT(system)
    summary = (Path(folder) / "mlperf_log_summary.txt").read_text()
found = re.findall(r"(\d+)\.00 percentile latency \(ns\)\s*: (\d+)", summary)
print(json.dumps({f"p{percent}": int(ns) for percent, ns in found}))
