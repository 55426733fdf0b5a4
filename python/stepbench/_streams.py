"""CUDA streams, as the libraries of Python name them."""

import sys
from typing import Any

from stepbench import _core
from stepbench._errors import InputError


def use_stream(stream: Any, device: int = -1) -> None:
    """Says that the current step queues work on that CUDA stream. Call it in every step.

    The harness then follows only the streams that the step names, so that other threads' work does
    not count. It takes a stream of PyTorch or CuPy, one with `__cuda_stream__`, or a handle.
    `device` says whose default stream a handle of 0 means.
    """
    if hasattr(stream, "cuda_stream"):
        stream, device = stream.cuda_stream, stream.device.index
    elif hasattr(stream, "ptr"):
        stream = stream.ptr
    elif hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    if not isinstance(stream, int) or stream < 0:
        raise InputError(f"expected a CUDA stream or its handle, not {stream!r}")
    _core.use_stream(stream, device)


def wait_for_current_streams() -> None:
    """For the moments within a step that need finished work, such as a token."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and torch.cuda.is_initialized():
        torch.cuda.current_stream().synchronize()
    if cupy is not None and cupy.is_available():
        cupy.cuda.get_current_stream().synchronize()
