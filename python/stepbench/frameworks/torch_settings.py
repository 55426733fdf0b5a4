"""PyTorch's process-wide settings that affect speed."""

import functools
import sys
from typing import Any

from stepbench.frameworks.base import Setting

# Below torch.backends. The older names for TF32 come first, since they also set the newer ones.
_FLAGS = [
    "cudnn.enabled",
    "cudnn.benchmark",
    "cudnn.deterministic",
    "cudnn.allow_tf32",
    "mkldnn.enabled",
    "mkldnn.deterministic",
    "opt_einsum.enabled",
    "cuda.matmul.allow_fp16_reduced_precision_reduction",
    "cuda.matmul.allow_bf16_reduced_precision_reduction",
    "cuda.matmul.allow_fp16_accumulation",
    "fp32_precision",
    "cudnn.fp32_precision",
    "cudnn.conv.fp32_precision",
    "cudnn.rnn.fp32_precision",
    "cuda.matmul.fp32_precision",
    "mkldnn.fp32_precision",
    "mkldnn.matmul.fp32_precision",
    "mkldnn.conv.fp32_precision",
    "quantized.engine",
]
# Below torch: the function that reads each, and the one that sets it.
_FUNCTIONS = {
    "get_num_threads": "set_num_threads",
    "is_grad_enabled": "set_grad_enabled",
    "is_anomaly_enabled": "set_anomaly_enabled",
    "get_default_dtype": "set_default_dtype",
    "get_deterministic_debug_mode": "set_deterministic_debug_mode",
    "get_float32_matmul_precision": "set_float32_matmul_precision",
    "backends.mha.get_fastpath_enabled": "backends.mha.set_fastpath_enabled",
    **{
        f"backends.cuda.{kernel}_sdp_enabled": f"backends.cuda.enable_{kernel}_sdp"
        for kernel in ("flash", "mem_efficient", "math", "cudnn")
    },
}


@functools.cache
def torch_settings() -> dict[str, Setting]:
    settings = {
        f"torch.{get}": Setting(functools.partial(_call, get), functools.partial(_call, put))
        for get, put in _FUNCTIONS.items()
    }
    for path in (f"backends.{flag}" for flag in _FLAGS):
        settings[f"torch.{path}"] = Setting(
            functools.partial(_find, path), functools.partial(_assign, path)
        )
    return settings


def _find(path: str) -> Any:
    return functools.reduce(getattr, path.split("."), sys.modules["torch"])


def _call(path: str, *arguments: Any) -> Any:
    return _find(path)(*arguments)


def _assign(path: str, value: Any) -> None:
    owner, _, name = path.rpartition(".")
    setattr(_find(owner), name, value)
