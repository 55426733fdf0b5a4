"""The real path of a machine that has no GPU."""

import json
import subprocess

from tests.testing.programs import BUILD

FEW = "--warmup", 1, "--iters", 2


def test_device_cuda_exits_2_with_the_cause_and_never_falls_back(bench, no_gpu, tmp_path):
    done = bench("--workload", "mnist_mlp", "--device", "cuda", *FEW, status=2, env=no_gpu)
    assert "no NVIDIA driver" in done.stderr or "leaves no GPU" in done.stderr
    assert "bench doctor" in done.stderr
    assert done.stdout == ""
    assert list(tmp_path.iterdir()) == []


def test_a_cold_start_needs_a_gpu(bench, no_gpu):
    assert "cold start" in bench.error("--workload", "matmul", "--cold-start", env=no_gpu)


def test_the_switches_of_the_gpu_are_refused_on_the_cpu(bench):
    assert "--device cuda" in bench.error("--workload", "mnist_mlp", "--set", "cuda_graph=true")


def test_files_for_cupti_are_checked_before_the_run(bench, tmp_path):
    (tmp_path / "earlier").write_text("kept")
    assert "not a file" in bench.error("--workload", "matmul", "--cupti", "nothing")
    assert "exists" in bench.error("--workload", "matmul", "--save-cupti", "earlier")
    assert "cannot write" in bench.error("--workload", "matmul", "--save-cupti", "no/folder")


def test_a_run_on_the_cpu_has_no_device_and_no_zero_for_it(bench):
    result = bench.result("--workload", "mnist_mlp", *FEW)
    assert result["gpu"] is result["device"] is result["ledger_ns"]["device_ops"] is None


def test_bench_needs_none_of_cudas_libraries_to_start():
    needed = subprocess.run(["ldd", BUILD / "bench"], capture_output=True, text=True).stdout
    assert "libstepbench.so" in needed
    assert "libcu" not in needed


def test_doctor_covers_every_cause_and_passes_a_cpu_only_machine(bench, no_gpu):
    status = None if no_gpu else 0  # a GPU that is hidden is a problem
    report = json.loads(bench("doctor", "--json", env=no_gpu, status=status).stdout)
    checks = {check["name"]: check for check in report["checks"]}
    assert checks.keys() >= {"driver", "runtime", "CUPTI", "versions", "permissions"}
    assert checks.keys() >= {"other profilers", "clock", "perf events"}
    assert checks["GPU tracing"]["health"] == "absent"
    assert "extras/CUPTI" in bench("doctor", env=no_gpu, status=status).stdout
