import json

import pytest


def examine(program, *arguments, **options):
    report = json.loads(program("doctor", "--json", *arguments, **options).stdout)
    return {check["name"]: check for check in report["checks"]}


def test_doctor_traces_real_work_where_there_is_a_gpu(gpu_bench):
    checks = examine(gpu_bench)
    for name in "driver", "CUPTI", "versions", "other profilers", "GPU tracing", "GPU clocks":
        assert checks[name]["health"] == "ok", checks[name]


@pytest.mark.parametrize(
    ("faults", "name", "cause", "fix"),
    [
        ("init_error=803", "driver", "kernel module", "Reboot"),
        ("init_error=34", "driver", "stub", "LD_LIBRARY_PATH"),
        ("driver=11080", "CUPTI", "only CUDA 11.8", "Upgrade"),
        ("taken", "other profilers", "holds CUPTI", "Nsight"),
        ("fail_call=5,fail_with=35", "GPU tracing", "may not profile", "NVreg"),
        ("blind", "GPU tracing", "not the work", "--cupti"),
        ("own_clock", "GPU tracing", "clock", "fresh"),
        ("sync_error=700", "GPU tracing", "700", "nvidia-smi"),
    ],
)
def test_each_problem_comes_with_its_fix_and_exit_1(gpu_bench, faults, name, cause, fix):
    check = examine(gpu_bench, faults=faults, status=1)[name]
    assert check["health"] == "problem"
    assert cause in check["summary"]
    assert fix in check["fix"]


def test_a_named_cupti_that_cannot_be_loaded_is_a_problem(gpu_bench, tmp_path):
    (tmp_path / "libcupti.so.13").write_text("no library")
    checks = examine(gpu_bench, "--cupti", "libcupti.so.13", status=1)
    assert "cannot be loaded" in checks["GPU tracing"]["summary"]


def test_an_injected_profiler_is_named(gpu_bench):
    env = {"CUDA_INJECTION64_PATH": "/opt/tool.so"}
    assert "/opt/tool.so" in examine(gpu_bench, env=env)["other profilers"]["summary"]
