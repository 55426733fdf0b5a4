import collections
import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import torch

import stepbench
from tests.python.support import EXAMPLES, Stopwatch, checked, example, finding, python
from tests.testing.programs import analysis_of, codes, share

QUICK = {"warmup": 3, "iters": 10, "traced_iters": 10}


def test_importing_us_first_leaves_torch_its_own_cpp_library():
    assert python("import stepbench, torch; print(torch.ones(1).item())") == "1.0\n"


def test_op_counts_match_torchs_own_profiler():
    step = example("mlp")["pytorch"]()
    result = checked(stepbench.run(step, **QUICK))
    with torch.profiler.profile() as own:
        for _ in range(10):
            step()
    ours = collections.Counter()
    for op in result["ops"]:
        ours[op["name"]] += op["count"]
    theirs = {each.key: each.count for each in own.key_averages() if "aten::" in each.key}
    assert len(theirs) > 20
    assert {name: count for name, count in ours.items() if "aten::" in name} == theirs
    assert result["settings"]["frameworks"].startswith("torch 2.")


def test_the_gap_of_the_mlp_is_python_and_framework_code():
    result = checked(stepbench.run(example("mlp")["pytorch"], warmup=3, max_time=1))
    assert share(result, "python") > 0.02 and share(result, "framework") > 0.02
    assert share(result, "unattributed") < 0.05


def test_planted_costs_land_in_their_rows():
    planted, stopwatch = example("planted"), Stopwatch()
    source, target = np.ones(32 << 20, np.uint8), np.ones(32 << 20, np.uint8)
    array, tensor = np.ones((300, 300)), torch.ones(400, 400)

    def loader():
        while True:
            yield stopwatch("input", time.sleep, 0.002)

    def step(_):
        stopwatch("python", planted["python_loop"], 60_000)
        stopwatch("wait", planted["nap"])
        stopwatch("transfer", np.copyto, target, source)
        stopwatch("other_code", np.matmul, array, array)
        stopwatch("host_ops", torch.mm, tensor, tensor)

    stopwatch.check(checked(stepbench.run(step, 3, 10, data=loader(), traced_iters=120)))
    assert checked(stepbench.run(planted["planted"], **QUICK))["complete"]


class SlowExamples(torch.utils.data.Dataset):
    def __len__(self):
        return 8

    def __getitem__(self, index):
        time.sleep(0.005)
        return torch.ones(4)


def test_a_loader_can_fork_its_workers_during_the_traced_pass():
    loader = torch.utils.data.DataLoader(SlowExamples(), batch_size=2, num_workers=2)
    result = checked(stepbench.run(torch.sum, data=loader, **QUICK))
    assert share(result, "input") > 0.5
    assert next(op["count"] for op in result["ops"] if op["name"] == "aten::sum") == 10


def test_a_profiler_of_the_users_own_is_left_running():
    with torch.profiler.profile() as own:
        result = checked(stepbench.run(lambda: torch.ones(2), **QUICK))
    assert "running already" in finding(result, "no_framework_ops")["message"]
    assert next(each.count for each in own.key_averages() if each.key == "aten::ones") == 24


def test_torch_compile_and_a_recompilation_show_as_compile():
    sizes = iter([2] * 8 + [3] * 100)
    double = torch.compile(lambda x: x * 2, backend="eager", dynamic=False)
    result = checked(stepbench.run(lambda: double(torch.ones(next(sizes))), **QUICK))
    first_s, _ = torch._dynamo.utils.compilation_time_metrics["_compile.compile_inner"][-2:]
    assert first_s * 1e9 / 2 < result["first_call"]["compile_ns"] <= result["first_call"]["wall_ns"]
    assert "measured step 5" in finding(result, "recompilation")["message"]


def test_an_existing_loop_is_profiled():
    result = checked(example("training_loop")["profiler"].result)
    assert next(op["count"] for op in result["ops"] if op["name"] == "aten::addmm") == 2 * 20
    assert "input_bound" in codes(result)


def test_distilbert_is_nearly_all_ops():
    result = checked(stepbench.run(example("distilbert")["encode"], **QUICK))
    assert next(op["count"] for op in result["ops"] if op["name"] == "aten::linear") == 36 * 10
    assert share(result, "host_ops") > 0.6
    assert 0 < share(result, "input") < 0.2


def test_a_step_waits_through_pytorch_for_each_gpu_that_is_not_nvidias(monkeypatch):
    synchronised, activities = [], []
    profile = torch.profiler.profile

    def cpu_profile(**options):
        activities.extend(options["activities"])
        return profile(activities=options["activities"][:1])

    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: device != 1)
    monkeypatch.setattr(torch.cuda, "synchronize", synchronised.append)
    monkeypatch.setattr(torch.profiler, "profile", cpu_profile)
    stepbench.run(int, pacing="step", **QUICK)
    assert synchronised == [0, 2] * 24
    assert torch.profiler.ProfilerActivity.CUDA in activities
    activities.clear()
    stepbench.run(int, gpu_trace=False, **QUICK)
    assert set(activities) == {torch.profiler.ProfilerActivity.CPU}


def test_another_accelerator_is_waited_for_at_the_ends_of_blocks(monkeypatch):
    calls, waited_after = [], []
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("xpu"))
    monkeypatch.setattr(torch.xpu, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.xpu, "device_count", lambda: 1)
    monkeypatch.setattr(torch.xpu, "synchronize", lambda: waited_after.append(len(calls)))
    result = stepbench.run(lambda: calls.append(0), warmup=3, iters=20, trace=False)
    assert result.to_dict()["pace"]["boundaries"] == "blocks"
    assert waited_after == [1, 2, 3, 4, 13, 14, 23]


def test_the_gpu_check_for_pytorch_runs():
    script = Path(__file__).parents[2] / "programs" / "gpu_check" / "torch_checks.py"
    pairs = json.loads(subprocess.check_output([sys.executable, script, "paces", "cpu"]))
    assert len({pair["what"] for pair in pairs}) == 4
    assert all(pair["ours"] > 0 and pair["expected"] > 0 for pair in pairs)


def torchrun(*bench, status=0):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    command = sys.executable, *launcher.split(), "-m", "stepbench", *bench
    done = subprocess.run(command, env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"}, timeout=300)
    assert done.returncode == status


def test_two_ranks_under_torchrun_save_apart_and_the_straggler_is_found():
    # With automatic counts.
    torchrun("--workload", f"{EXAMPLES}/ddp.py:train", "--out", "job", "--set", "delay_ms=20")

    job = checked(stepbench.analyze("job"))
    fast, slow = job["ranks"]
    assert len(fast["steps"]) == len(slow["steps"]) == 100
    assert share(fast, "collective") > 0.3 and share(slow, "input") > 0.3
    blamed = collections.Counter((each["rank"], each["cause"]) for each in job["stragglers"])
    assert blamed.most_common(1)[0][0] == (1, "input")


RANK = """
import itertools, time, torch, torch.distributed as dist, stepbench

@stepbench.setup
def train(extra_ms=0):
    dist.init_process_group("gloo")
    calls = itertools.count(1)

    def step():
        logs = dist.get_rank() == 1 and next(calls) % 5 == 0
        time.sleep(0.002 + logs * extra_ms / 1000)
        dist.all_reduce(torch.ones(10))

    return step
"""


def test_two_ranks_compare_in_step_and_agree_on_a_cost_that_only_one_has():
    Path("rank.py").write_text(RANK)
    torchrun("compare", "--workload", "rank.py:train", "--vary", "extra_ms=0,50", "--out", "job")
    first, second = (checked(stepbench.load(f"job/rank-{rank}")) for rank in (0, 1))
    assert first["arms"][1]["samples_ns"] == second["arms"][1]["samples_ns"]
    assert first["comparisons"][0]["verdict"] == second["comparisons"][0]["verdict"] == "slower"
    assert first["arms"][1]["periodic_costs"][0]["period"] == 5
    assert first["arms"][1]["traced_pass"]["steps"] % 5 == 0


def test_each_arm_keeps_its_threads_and_backend_flags():
    seen = set()

    def settings():
        flags = torch.backends.mkldnn.enabled, torch.get_float32_matmul_precision()
        return torch.get_num_threads(), torch.is_grad_enabled(), *flags

    @stepbench.setup
    def usual():
        return lambda: seen.add(settings())

    @stepbench.setup
    def tuned():
        torch.set_num_threads(3)
        torch.set_grad_enabled(False)
        torch.backends.mkldnn.enabled = False
        torch.set_float32_matmul_precision("medium")
        return lambda: seen.add(settings())

    before = settings()
    stepbench.compare(usual, tuned, budget=0.1)
    assert seen == {before, (3, False, False, "medium")} and settings() == before


def test_tensors_are_compared_by_the_coarser_of_their_types():
    model, x = torch.nn.Linear(256, 256), torch.rand(8, 256)

    def outputs(other):
        result = stepbench.compare(lambda: {"y": model(x)}, other, budget=0.05, trace=False)
        return checked(result)["comparisons"][0]["outputs"]

    assert outputs(torch.autocast("cpu", torch.bfloat16)(lambda: model(x))) == "equal"
    assert outputs(lambda: x @ model.weight.T) == "differ"  # the bias is missing


def test_op_sizes_are_inferred_and_the_profilers_own_events_are_no_leak():
    left, right, values = torch.ones(256, 128), torch.ones(128, 512), torch.ones(1 << 22)

    def step():
        left @ right
        values.add_(1)

    result = checked(stepbench.run(step, 3, 10, traced_iters=40, collect=["hpc", "memory"]))
    product, stream = (analysis_of(result, op, "hpc") for op in ("aten::mm", "aten::add_"))
    assert (product["flops"], product["bound"]) == (40 * 2 * 256 * 128 * 512, "compute")
    assert stream["bound"] == "memory"
    assert analysis_of(result, "aten::mm", "memory")["bytes"] >= 40 * 4 * 256 * 512
    assert "memory_leak" not in codes(result)

    def declared():
        with stepbench.span("product"):
            stepbench.declare_work(flops=2 * 256 * 128 * 512)
            torch.ones(256, 128) @ torch.ones(128, 512)

    result = checked(stepbench.run(declared, 3, 10, traced_iters=40, collect="hpc"))
    outer, inner = (analysis_of(result, op, "hpc") for op in ("product", "aten::mm"))
    assert outer["flops"] == inner["flops"] and outer["gflops"] <= inner["gflops"]

    kept = []
    result = stepbench.run(lambda: kept.append(left * 2), 3, 10, traced_iters=40, collect="memory")
    assert "aten::mul allocates" in finding(checked(result), "memory_leak")["message"]


def test_latency_workers_run_under_the_callers_modes():
    seen = collections.defaultdict(set)

    def step():
        product = torch.ones(2, 2) @ torch.ones(2, 2)
        modes = (torch.is_grad_enabled(), torch.is_inference_mode_enabled(), product.dtype)
        seen[modes].add(threading.get_ident())
        time.sleep(0.002)

    options = {"concurrency": 2, "warmup": 1, "iters": 100, "trace": False}
    with torch.no_grad():
        stepbench.latency(step, "offline", **options)
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
        stepbench.latency(step, "offline", **options)
    stepbench.latency(step, "offline", **options)
    assert {modes: len(threads) for modes, threads in seen.items()} == {
        (False, False, torch.float32): 2,
        (False, True, torch.bfloat16): 2,
        (True, False, torch.float32): 2,
    }


def test_the_profilers_cost_is_taken_out_and_the_loader_keeps_its_measured_time():
    model = torch.nn.Sequential(*[torch.nn.Linear(8, 8) for _ in range(50)])
    loader = torch.utils.data.DataLoader(range(10_000), collate_fn=lambda _: sum(range(50_000)))
    batches, fetches_ns, x = iter(loader), [], torch.ones(8, 8)

    def step():
        start = time.perf_counter_ns()
        next(batches)
        fetches_ns.append(time.perf_counter_ns() - start)
        model(x).sum().backward()

    state = torch.get_rng_state()
    result = checked(stepbench.run(step, warmup=10, iters=50))
    assert result["breakdown_ns"]["input"] == pytest.approx(np.mean(fetches_ns[10:60]), rel=0.03)
    by_tracer = {each["tracer"]: each for each in result["breakdown_basis"]["removed"]}
    removed = by_tracer["PyTorch's profiler"]
    assert removed["step_ns"] > 0 and by_tracer["the layer hooks"]["step_ns"] > 0
    assert removed["events"] > 1000 and "framework_changed" not in codes(result)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("within_step", [False, True])
def test_anomaly_mode_is_named_with_its_cost(within_step):
    model, x = torch.nn.Sequential(*[torch.nn.Linear(8, 8) for _ in range(8)]), torch.ones(8, 8)

    def step():
        with torch.autograd.set_detect_anomaly(True) if within_step else contextlib.nullcontext():
            model(x).sum().backward()

    with torch.autograd.set_detect_anomaly(not within_step):
        aid = finding(checked(stepbench.run(step, **QUICK)), "debugging_aid")
    assert "anomaly mode" in aid["message"] and aid["stake_ns"] > 0


def test_a_private_name_that_is_gone_costs_only_what_it_served(monkeypatch):
    monkeypatch.delattr(torch.utils.data.dataloader, "_BaseDataLoaderIter")
    result = checked(stepbench.run(lambda: torch.ones(8).sum(), **QUICK))
    assert "timing DataLoaders" in finding(result, "framework_changed")["message"]
    assert result["complete"] and "aten::sum" in [op["name"] for op in result["ops"]]
