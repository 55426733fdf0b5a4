"""Simulated jobs, each beside the same job after a change."""

from tests.testing.gpu_simulator import GEMM, Job

_SMALL = Job(gemm=8, relu=3, ops=10, item="end")
_FED = Job(fetch=25_000, upload=20 << 20, item="end")
_DEEP = Job(layers=8, ops=40, host=6, gemm=30, relu=8, python=15_000, item="end")
_DDP = Job(ranks=4, all_reduce=1500, item="end")

PAIRS = [
    (name, job, change, job.but(**changed))
    for name, job, change, changed in [
        ("item() at the end", Job(python=4000, item="end"), "no_sync", {"item": ""}),
        (
            "item() at the end, no records",
            Job(python=4000, item="end", records=False),
            "no_sync",
            {"item": ""},
        ),
        ("item() in the middle", Job(host=120, item="middle"), "no_sync", {"item": ""}),
        ("item(), host-bound", _SMALL, "no_sync", {"item": ""}),
        ("item(), 1,281 launches", _DEEP.but(python=35_000), "no_sync", {"item": ""}),
        ("item(), a queue of 64", _DEEP.but(depth=64), "no_sync", {"item": ""}),
        ("item() and a blocking copy", _FED.but(fetch=6000), "no_sync", {"item": ""}),
        ("full queue, faster GEMMs", _DEEP.but(item="", python=2000), "speed=gemm:2", {"gemm": 15}),
        (
            "full queue, GEMMs meet the host",
            _DEEP.but(item="", python=2000),
            "speed=gemm:30",
            {"gemm": 1},
        ),
        (
            "full queue, faster host",
            _DEEP.but(item="", python=2000),
            "speed=host:2",
            {"host": 3, "python": 1000},
        ),
        ("host far ahead", Job(), f"speed={GEMM}:2", {"gemm": 100}),
        ("hidden kernels", _SMALL, "speed=gemm:4", {"gemm": 2}),
        ("hidden input", Job(fetch=5000), "remove=input", {"fetch": 0}),
        ("a layer, device-bound", Job(item="end"), "remove=blocks.1", {"without": 1}),
        ("a layer, host-bound", _SMALL, "remove=blocks.1", {"without": 1}),
        ("launch-bound", _SMALL, "cuda_graph", {"graph": True}),
        ("launch-bound, no waits", _SMALL.but(item="", gemm=20), "cuda_graph", {"graph": True}),
        ("device-bound", Job(item="end"), "cuda_graph", {"graph": True}),
        (
            "launch-bound, with input",
            _SMALL.but(fetch=2000, upload=1 << 20),
            "cuda_graph",
            {"graph": True},
        ),
        ("no workers", _FED, "workers=1", {"workers": 1}),
        ("no workers, meets the GPU", _FED, "workers=4", {"workers": 4}),
        ("uneven batches", _FED.but(fetch=4000, slow_fetch=50_000), "workers=1", {"workers": 1}),
        (
            "uneven batches, 4 workers",
            _FED.but(fetch=4000, slow_fetch=90_000),
            "workers=4",
            {"workers": 4},
        ),
        ("input-bound worker", _FED.but(workers=1), "speed=gemm:2", {"gemm": 100}),
        ("2 workers", _FED.but(fetch=70_000, workers=2), "workers=3", {"workers": 3}),
        ("pageable input", _FED.but(fetch=0, upload=60 << 20), "pinned", {"pinned": True}),
        ("pageable input, pinned by the step", _FED.but(fetch=3000), "pinned", {"pinned": True}),
        (
            "all at once",
            _FED,
            "workers=4+pinned+no_sync",
            {"workers": 4, "pinned": True, "item": ""},
        ),
        ("slow host", _DDP.but(straggle=6000), "no_straggler", {"straggle": 0}),
        (
            "slow GPU, no records",
            _DDP.but(slow_gpu=1.4, records=False),
            "no_straggler",
            {"slow_gpu": 1},
        ),
        ("hidden slow host", _DDP.but(straggle=3000, item=""), "no_straggler", {"straggle": 0}),
        (
            "exposed all-reduce",
            _DDP.but(all_reduce=6000),
            "speed=collective:2",
            {"all_reduce": 3000},
        ),
        (
            "all-reduce behind a straggler",
            _DDP.but(all_reduce=6000, straggle=9000),
            "speed=collective:4",
            {"all_reduce": 1500},
        ),
        ("GEMMs meet the all-reduce", _DDP.but(records=False), "speed=gemm:4", {"gemm": 50}),
    ]
]
"""Each has a name, a job, a change to predict, and the job with that change made."""
