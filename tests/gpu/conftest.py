"""Fixtures that put stand-ins for NVIDIA's libraries in the loader's way."""

import ctypes

import pytest

from tests.testing.programs import BUILD, Program


def stand_ins(faults="", without=()):
    """The environment of a machine with the stand-in GPU."""
    folders = [f for f in ("driver", "cupti", "nvml", "runtime", "blas") if f not in without]
    path = ":".join(str(BUILD / "stand_in" / folder) for folder in folders)
    return {"LD_LIBRARY_PATH": path, "STAND_IN_FAULTS": faults}


class OnStandIn(Program):
    """A program that runs on the stand-in GPU, and must break none of its rules."""

    def __call__(self, *arguments, faults="", without=(), env=None, **options):
        env = {**stand_ins(faults, without), **(env or {})}
        done = super().__call__(*arguments, env=env, **options)
        assert "stand-in:" not in done.stderr
        return done


@pytest.fixture
def on_stand_in(tmp_path):
    return lambda path: OnStandIn(BUILD / path, tmp_path)


@pytest.fixture
def gpu_bench(on_stand_in):
    return on_stand_in("bench")


@pytest.fixture
def cuda_module():
    if not (BUILD / "libstepbench_cuda.so").exists():
        pytest.skip("the CUDA module was not built: there is no toolkit")


@pytest.fixture
def no_gpu():
    """The environment of a machine without a GPU. Where there is no driver, it is the real one."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return {}
    return {"CUDA_VISIBLE_DEVICES": ""}
