"""The installed copy, the CPack package, add_subdirectory, and other CPUs."""

import json
import platform
import shutil
from pathlib import Path

import pytest

from tests.package.tools import call
from tests.testing.programs import BUILD, ROOT, Program, check_result, codes

pytestmark = pytest.mark.full
HERE = Path(__file__).parent
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")


def run_consumer(folder, *options):
    call("cmake", "-S", HERE, "-B", folder, "-G", "Ninja", *options)
    call("ninja", "-C", folder, "-j2", "consumer")
    assert "median" in call(folder / "consumer", cwd=folder)
    result = check_result(json.loads((folder / "runs/mine/result.json").read_text()))
    assert {op["name"]: op["count"] for op in result["ops"]}["sum"] == 100
    assert "debug_build" in codes(result)  # the consumer has no build type


def test_an_outside_project_builds_against_an_installed_copy_that_was_moved(tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = shutil.move(tmp_path / "first", tmp_path / "moved")
    assert (
        Program(prefix / "bin/bench", tmp_path).result("--config", "mnist_mlp")["stats"]["n"] == 100
    )
    run_consumer(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")


def test_an_outside_project_builds_with_add_subdirectory(tmp_path):
    run_consumer(
        tmp_path,
        f"-DSTEPBENCH_SOURCE={ROOT}",
        "-DSTEPBENCH_WIDE_KERNELS=OFF",
        "-DSTEPBENCH_CUDA=OFF",
        "-DSTEPBENCH_BATCH_SIZE=48",
    )


def test_the_debian_package_holds_the_program_the_library_and_the_cmake_files(tmp_path):
    call("cpack", "-G", "DEB", "-B", tmp_path, cwd=BUILD)
    package = next(tmp_path.glob("*.deb"))
    call("dpkg-deb", "-x", package, tmp_path / "root")
    assert "libfmt" in call("dpkg-deb", "-f", package, "Depends")
    assert list((tmp_path / "root").rglob("stepbench-config.cmake"))
    assert "mnist_mlp" in Program(tmp_path / "root/usr/bin/bench", tmp_path)("list").stdout


@on_x86
@pytest.mark.hardware
@pytest.mark.parametrize(("cpu", "kernels"), [("core2duo", "sse2"), ("Haswell", "avx2")])
def test_an_older_cpu_gets_the_kernels_that_it_can_run(bench, tmp_path, cpu, kernels):
    flags = ["--workload", "mnist_mlp", "--warmup", 0, "--iters", 2, "--batch", 16, "--no-trace"]
    emulated = Program("qemu-x86_64", tmp_path).result("-cpu", cpu, bench.path, *flags)
    assert f"{kernels} kernels" in emulated["notes"]
    assert emulated["metrics"]["loss"] == pytest.approx(
        bench.result(*flags)["metrics"]["loss"], 1e-3
    )


def test_the_sources_that_depend_on_the_architecture_compile_for_arm():
    pattern = "__x86_64__|__aarch64__|immintrin|asm volatile|__builtin_cpu"
    found = call(
        "git", "grep", "-lE", pattern, "--", "*.cpp", ":!tests", ":!python", cwd=ROOT
    ).split()
    includes = [f"-I{folder}" for folder in (BUILD / "include").iterdir()]
    includes += ["-isystem/usr/include/eigen3", "-idirafter/usr/include"]
    assert "workloads/math/eigen_kernels.cpp" in found
    for source in [*found, "tracers/host/span.cpp"]:
        call("aarch64-linux-gnu-g++", "-std=c++20", "-c", "-o/dev/null", *includes, ROOT / source)
