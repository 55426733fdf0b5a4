"""PyTorch's accelerators. The core follows NVIDIA's GPUs itself, and only needs their streams."""

import functools
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from stepbench import _core
from stepbench._patching import patched
from stepbench._streams import use_stream
from stepbench.frameworks.base import Hook, Wait, loaded


def on_nvidia() -> bool:
    """AMD's GPUs are called "cuda" too."""
    return bool(sys.modules["torch"].cuda.is_initialized() and _core.cuda_in_use())


def _devices_in_use(module: Any) -> list[int]:
    """Synchronising with a device that has no tensors would make a context on it."""
    reserved = getattr(module, "memory_reserved", lambda _: 0)
    used = [index for index in range(module.device_count()) if reserved(index)]
    return used or [module.current_device()]


def _other_accelerator() -> Any:
    """The module of the accelerator in use, such as torch.xpu, unless that is an NVIDIA GPU."""
    torch = sys.modules["torch"]
    if torch.cuda.is_initialized():
        return None if on_nvidia() else torch.cuda
    kind = torch.accelerator.current_accelerator() if hasattr(torch, "accelerator") else None
    for name in [kind.type] if kind else ["xpu", "mtia", "hpu", "npu"]:
        module = getattr(torch, name, None)
        in_use: Any = getattr(module, "is_initialized", getattr(module, "is_available", bool))
        if in_use():
            return module
    return None


def waits() -> list[Wait]:
    module = _other_accelerator()
    if module is None:
        return []
    if not hasattr(module, "current_device") or module.device_count() == 1:
        return [lambda _: module.synchronize()]
    return [
        functools.partial(lambda index, _: module.synchronize(index), index)
        for index in _devices_in_use(module)
    ]


def current_streams() -> list[tuple[int, int]]:
    if not on_nvidia() or "cupy" in sys.modules:  # CuPy has current streams of its own
        return []
    cuda = sys.modules["torch"].cuda
    return [(cuda.current_stream(index).cuda_stream, index) for index in _devices_in_use(cuda)]


def watch_streams() -> Hook | None:
    """Names each stream that a step switches to, as `with torch.cuda.stream(...)` does."""
    cuda = loaded("torch.cuda", "set_stream")
    if cuda is None:
        return None
    switch = cuda.set_stream

    @functools.wraps(switch)
    def set_stream(stream: Any) -> None:
        if stream is not None and "cupy" not in sys.modules:
            use_stream(stream)
        switch(stream)

    return patched(cuda, "set_stream", set_stream)


@contextmanager
def detaching_cupti() -> Iterator[None]:
    """For the profiler's stop. CUPTI slows every CUDA call of the process until it is finalised.

    Before CUDA 12.6, finalising it crashes programs that use CUDA graphs.
    """
    torch = sys.modules["torch"]
    version = tuple(map(int, (torch.version.cuda or "0").split(".")))
    if version < (12, 6) or not torch.cuda.is_initialized() or "TEARDOWN_CUPTI" in os.environ:
        yield
        return
    os.environ["TEARDOWN_CUPTI"] = "1"
    try:
        yield
        # A thread of the profiler prepares that, and the next CUDA call after it does it.
        for _ in range(5):
            time.sleep(0.01)
            torch.cuda.synchronize()
    finally:
        del os.environ["TEARDOWN_CUPTI"]
