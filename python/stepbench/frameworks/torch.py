"""PyTorch: torch.profiler, its devices and torch.compile."""

import functools
import importlib
import sys
import time
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from stepbench import _core
from stepbench._errors import Error
from stepbench._findings import Aid, Finding, StepCosts
from stepbench._patching import patched
from stepbench._probes import Probes
from stepbench.frameworks import (
    torch_compile,
    torch_devices,
    torch_layers,
    torch_loader,
    torch_memory,
)
from stepbench.frameworks.base import (
    Framework,
    Hook,
    Mode,
    Private,
    Program,
    Request,
    Setting,
    TraceFile,
    Wait,
    loaded,
    timed_fetches,
)
from stepbench.frameworks.torch_settings import torch_settings

_NODE = "autograd::engine::evaluate_function"

_PROFILING = Private("torch.autograd", "_profiler_enabled", "seeing another profiler", "torch")
_LOADER = Private(
    "torch.utils.data.dataloader", "_BaseDataLoaderIter", "timing DataLoaders", "torch.utils.data"
)


class Torch(Framework):
    name = "torch"
    title = "PyTorch"
    splits_the_heap = True
    privates = _PROFILING, _LOADER, *torch_compile.PRIVATES, *torch_loader.PRIVATES

    def in_use(self) -> bool:
        return loaded("torch", "profiler") is not None  # it keeps no sign of having run

    def uses_cupti(self) -> bool:
        return bool(sys.modules["torch"].cuda.is_initialized())

    def blocks_cupti(self) -> bool:
        return bool(sys.modules["torch"].version.cuda)

    def finisher(self, kind: type) -> Wait | None:
        torch = loaded("torch", "profiler")
        if torch is None:
            return None
        pending = torch.Future, getattr(torch.distributed, "Work", torch.Future)
        # The result of a functional collective is a tensor that has not arrived yet.
        if issubclass(kind, pending) or (issubclass(kind, torch.Tensor) and hasattr(kind, "wait")):
            return lambda work: work.wait()
        return None

    def waits(self, found_arrays: bool) -> list[Wait]:
        return torch_devices.waits()

    def on_other_device(self) -> bool:
        return bool(torch_devices.waits())

    def streams(self) -> list[tuple[int, int]]:
        return torch_devices.current_streams()

    @contextmanager
    def profile(self, request: Request) -> Iterator[list[TraceFile]]:
        torch = sys.modules["torch"]
        if _profiler_runs():
            raise Error("torch.profiler is running already")
        kinds = torch.profiler.ProfilerActivity
        profiler = torch.profiler.profile(
            activities=[kinds.CPU, kinds.CUDA] if request.gpu else [kinds.CPU],
            record_shapes=True,
            profile_memory=True,
        )
        files: list[TraceFile] = []
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Profiler clears events")  # we have one cycle
            profiler.start()
        try:
            with torch_memory.without_allocator_warning():
                yield files
        finally:
            with torch_devices.detaching_cupti():
                profiler.stop()
        profiler.export_chrome_trace(str(request.folder / "torch.json"))
        files.append(TraceFile(request.folder / "torch.json"))

    @contextmanager
    def counters(self) -> Iterator[dict[str, float]]:
        found: dict[str, float] = {}
        with torch_loader.counters() as of_loader:
            yield found
        found |= of_loader
        found["threads for ops"] = sys.modules["torch"].get_num_threads()
        found["bytes in tensors on the host"] = torch_memory.host_tensor_bytes()

    def probes(self) -> list[Callable[[Probes], None]]:
        if not self.in_use():
            return []
        return [torch_layers.install, torch_loader.install]

    def findings(self, costs: StepCosts) -> list[Finding]:
        return torch_compile.graph_breaks(costs)

    def calibration(self) -> list[Program]:
        torch = sys.modules["torch"]
        if _profiler_runs():
            return []
        with torch.inference_mode(False):
            x = torch.eye(8, dtype=torch.float32, device="cpu")
            weights = [x.clone().requires_grad_() for _ in range(8)]

        # With few kinds of op, the profiler's code would stay in the cache, unlike in a model.
        def forward() -> Any:
            y, functional = x, torch.nn.functional
            for weight in weights:
                y = functional.linear(y, weight, x).sigmoid() * x
                y = functional.layer_norm(y @ weight, (8,)).relu().softmax(1).t() + y
            return y.mean()

        def infer() -> None:
            with torch.no_grad():
                forward()

        def train() -> None:
            with torch.inference_mode(False), torch.enable_grad():
                torch.autograd.grad(forward(), weights)

        # Where there may be a GPU, a first backward pass starts threads and makes forks unsafe.
        cpu_only = not (torch.version.cuda or torch.version.hip)
        return [infer, train] if cpu_only or torch.cuda.is_initialized() else [infer]

    def launch_calibration(self) -> list[Program]:
        torch = sys.modules["torch"]
        if _profiler_runs():
            return []
        x = torch.eye(8, dtype=torch.float32, device="cuda")

        # It has no product of matrices, for which cuBLAS would keep memory on the device.
        def launch() -> None:
            y = x
            for _ in range(8):
                y = (
                    torch.nn.functional.layer_norm(y.sigmoid() * x, (8,)).relu().softmax(1)
                    + y.sum()
                )

        return [launch]

    def aids(self, costs: StepCosts) -> list[Aid]:
        aids = []
        if _profiler_runs():
            aids.append(Aid("torch.profiler", "Stop it.", "adds a microsecond or more to each op"))
        nodes = sum(count for name, count in costs.calls.items() if name.startswith(_NODE))
        # Inside `detect_anomaly`, only its checks of each node's outputs give it away.
        checked = 0 < nodes <= 2 * costs.calls.get("aten::_is_any_true", 0)
        if checked or sys.modules["torch"].is_anomaly_enabled():
            cost_ns = min(nodes * _anomaly_cost_ns(), costs.step_ns) if nodes else 0
            cost = "records a Python stack for each op that needs a gradient"
            if cost_ns:
                cost += (
                    f". By its cost on a test program, that is about {cost_ns / costs.step_ns:.0%} "
                    f"of the step ({_core.duration_text(cost_ns)})"
                )
            remedy = "Remove torch.autograd.set_detect_anomaly(True) or detect_anomaly()."
            aids.append(Aid("Autograd's anomaly mode", remedy, cost, cost_ns))
        return aids

    def save_settings(self) -> Callable[[], None]:
        torch = sys.modules["torch"]
        return functools.partial(_restore, torch.get_num_threads(), torch.is_grad_enabled())

    def settings(self) -> dict[str, Setting]:
        return torch_settings() if self.in_use() else {}

    def shared_set_up(self) -> AbstractContextManager[object]:
        distributed = _connected()
        if distributed is None:
            return nullcontext()
        return patched(distributed, "init_process_group", lambda *_, **__: None)

    def largest_across_ranks(self, values: list[float]) -> list[float] | None:
        distributed = _connected()
        if distributed is None:
            return None
        torch = sys.modules["torch"]
        tensor = torch.tensor(values, dtype=torch.float64, device="cpu")
        distributed.all_reduce(tensor, distributed.ReduceOp.MAX, _host_group(distributed))
        largest: list[float] = tensor.tolist()
        return largest

    def thread_modes(self) -> list[Mode]:
        torch = sys.modules["torch"]
        modes: list[Mode] = []
        if torch.is_inference_mode_enabled():
            modes.append(torch.inference_mode)
        if not torch.is_grad_enabled():
            modes.append(torch.no_grad)
        cache = torch.is_autocast_cache_enabled()
        for device, dtype in _autocast_types(torch).items():
            modes.append(functools.partial(torch.autocast, device, dtype, cache_enabled=cache))
        if torch.cuda.is_initialized():
            modes.append(functools.partial(torch.cuda.device, torch.cuda.current_device()))
            modes.append(functools.partial(torch.cuda.stream, torch.cuda.current_stream()))
        return modes

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {
            "compilation": torch_compile.watch_compilation,
            "input": lambda: timed_fetches(_LOADER.get()),
            "DataLoader workers": torch_loader.watch_workers,
            "CUDA streams": torch_devices.watch_streams,
        }


def _profiler_runs() -> bool:
    runs = _PROFILING.get()
    return bool(runs and runs())


def _anomaly_cost_ns() -> float:
    """What anomaly mode adds for each node of the backward graph."""
    torch = sys.modules["torch"]
    nodes = 20

    def once(detect: bool) -> int:
        with torch.inference_mode(False), torch.autograd.set_detect_anomaly(detect):
            start = time.perf_counter_ns()
            y = torch.ones((), device="cpu", requires_grad=True)
            for _ in range(nodes):
                y = y.neg()
            y.backward()
            return time.perf_counter_ns() - start

    fastest = {detect: min(once(detect) for _ in range(5)) for detect in (False, True)}
    return max(fastest[True] - fastest[False], 0) / nodes


def _connected() -> Any:
    distributed = loaded("torch.distributed", "is_initialized")
    return distributed if distributed and distributed.is_initialized() else None


_host_groups: "weakref.WeakKeyDictionary[Any, Any]" = weakref.WeakKeyDictionary()


def _host_group(distributed: Any) -> Any:
    """A group of all ranks that can reduce tensors on the CPU, which NCCL cannot."""
    world = distributed.group.WORLD
    if distributed.get_backend() in ("gloo", "mpi"):
        return world
    if world not in _host_groups:
        _host_groups[world] = distributed.new_group(backend="gloo")
    return _host_groups[world]


def _autocast_types(torch: Any) -> dict[str, Any]:
    """The type that autocast uses on each kind of device for which it is on."""
    if hasattr(torch, "get_autocast_dtype"):
        kinds = filter(torch.amp.is_autocast_available, ("cpu", "cuda", "xpu", "mps"))
        return {
            kind: torch.get_autocast_dtype(kind)
            for kind in kinds
            if torch.is_autocast_enabled(kind)
        }
    # Before PyTorch 2.4, each kind has functions of its own.
    types = {"cpu": torch.get_autocast_cpu_dtype()} if torch.is_autocast_cpu_enabled() else {}
    return types | ({"cuda": torch.get_autocast_gpu_dtype()} if torch.is_autocast_enabled() else {})


def _restore(threads: int, gradients: bool) -> None:
    torch = importlib.import_module("torch")
    torch.set_num_threads(threads)
    torch.set_grad_enabled(gradients)
