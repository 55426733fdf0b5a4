"""The CUDA module, as nvcc built it, on stand-ins for the runtime and cuBLAS."""

import itertools

import pytest

from tests.testing.programs import codes

pytestmark = pytest.mark.usefixtures("cuda_module")

MLP = "--workload", "mnist_mlp", "--batch", 16, "--warmup", 1, "--iters", 7
ON_GPU = *MLP, "--device", "cuda"
CURED = {"pinned": True, "copy_stream": True, "fetch_loss": False, "cuda_graph": True}
FINDINGS = {
    "pinned": "pageable_input",
    "copy_stream": "input_copy_not_overlapped",
    "fetch_loss": "loss_fetched_every_step",
    "cuda_graph": "kernels_launched_one_by_one",
}


def settings(switches):
    return [f"--set={name}={str(on).lower()}" for name, on in switches.items()]


def test_every_mix_of_traps_and_cures_trains_as_the_cpu_does(gpu_bench):
    expected = gpu_bench.result(*MLP)["metrics"]
    for values in itertools.product([False, True], repeat=len(CURED)):
        switches = settings(dict(zip(CURED, values, strict=True)))
        metrics = gpu_bench.result(*ON_GPU, "--no-trace", *switches)["metrics"]
        assert metrics["loss"] == pytest.approx(expected["loss"], rel=1e-4), switches
        assert metrics == pytest.approx(expected, abs=0.003), switches


@pytest.mark.parametrize("graph", ["false", "true"])
def test_prediction_scores_as_on_the_cpu(gpu_bench, graph):
    expected = gpu_bench.result(*MLP, "--mode=predict")["metrics"]
    result = gpu_bench.result(*ON_GPU, "--mode=predict", "--no-trace", f"--set=cuda_graph={graph}")
    assert result["metrics"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("trap", [None, *CURED])
def test_a_trap_is_named_exactly_when_it_is_set(gpu_bench, trap):
    switches = {name: on != (name == trap) for name, on in CURED.items()}
    result = gpu_bench.result(*ON_GPU, *settings(switches), faults="launch_us=1000")
    named = set(codes(result)) & set(FINDINGS.values())
    assert named == ({FINDINGS[trap]} if trap else set())
    assert not any(result["quality"].values())


def test_a_graph_runs_the_same_kernels_with_one_launch(gpu_bench):
    plain = gpu_bench.result(*ON_GPU)
    graph = gpu_bench.result(*ON_GPU, "--set=cuda_graph=true")
    assert graph["device"]["kernels"] == plain["device"]["kernels"] > 0
    counts = {op["name"]: op["count"] for op in graph["ops"]}
    assert counts["cudaGraphLaunch"] == len(graph["steps"])
    assert "cudaLaunchKernel" not in counts


def test_a_driver_that_is_older_than_the_module_is_bad_input(gpu_bench):
    assert "Upgrade the driver" in gpu_bench.error(*ON_GPU, faults="driver=11080")


def test_a_full_device_fails_the_run_with_the_cause(gpu_bench):
    done = gpu_bench(*ON_GPU, faults="out_of_memory", status=1)
    assert "allocating device memory" in done.stderr


def test_a_comparison_of_devices_traces_the_gpu_unless_told_not_to(gpu_bench):
    command = "compare", *MLP[:6], "--vary", "device=cpu,cuda", "--budget", "200ms"
    compared = gpu_bench.result(*command)
    on_cpu, on_gpu = compared["arms"]
    assert on_cpu["gpu"] is None and on_cpu["device"] is None
    assert on_gpu["ledger_ns"]["device_ops"] > 0
    assert "device_ops" in [row["name"] for row in compared["comparisons"][0]["rows"]]

    _, on_gpu = gpu_bench.result(*command, "--no-gpu-trace")["arms"]
    assert on_gpu["gpu"]["not_traced"]
    assert on_gpu["ledger_ns"]["device_ops"] is None


def test_a_graphs_kernels_are_listed_under_its_launch(gpu_bench):
    result = gpu_bench.result(*ON_GPU, "--set=cuda_graph=true")
    (graph,) = result["device_diagnosis"]["graphs"]
    assert (graph["call"], graph["count"]) == ("cudaGraphLaunch", len(result["steps"]))
    assert sum(kernel["count"] for kernel in graph["kernels"]) == graph["nodes"] * graph["count"]
    assert "mlp_adam" in [kernel["name"] for kernel in graph["kernels"]]
