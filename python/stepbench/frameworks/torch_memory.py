"""How much memory PyTorch's tensors on the host take."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from stepbench._probes import live_objects


def host_tensor_bytes() -> int:
    """Of all that Python can reach, with their gradients. Views of one storage count once."""
    torch = sys.modules["torch"]
    sizes = {}
    for tensor in live_objects(torch.Tensor):
        if type(tensor) not in (torch.Tensor, torch.nn.Parameter):
            continue
        for each in (tensor, tensor.grad if tensor.is_leaf else None):
            try:
                if each is not None and each.is_cpu:
                    storage = each.untyped_storage()
                    sizes[storage.data_ptr()] = storage.nbytes()
            except RuntimeError:  # sparse and opaque tensors have no one storage
                continue
    return sum(sizes.values())


@contextmanager
def without_allocator_warning() -> Iterator[None]:
    """Its profiler logs a warning when older memory is freed, which `host_tensor_bytes` covers."""
    errors_only = 2
    try:
        level = ctypes.c_int.in_dll(ctypes.CDLL("libc10.so"), "FLAGS_caffe2_log_level")
    except (OSError, ValueError):
        level = ctypes.c_int()
    before, level.value = level.value, max(level.value, errors_only)
    try:
        yield
    finally:
        level.value = before
