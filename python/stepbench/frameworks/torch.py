"""PyTorch: torch.profiler, CUDA synchronisation and torch.compile."""

import functools
import importlib
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from stepbench import _core
from stepbench._errors import Error
from stepbench.frameworks.base import Framework, Request, TraceFile, Wait, loaded


class Torch(Framework):
    name = "torch"

    def in_use(self) -> bool:
        return loaded("torch", "profiler") is not None  # it keeps no sign of having run

    def uses_cupti(self) -> bool:
        return bool(sys.modules["torch"].cuda.is_initialized())

    def waits(self, outcome: Any) -> list[Wait]:
        torch = sys.modules["torch"]
        waits: list[Wait] = []
        if isinstance(outcome, (torch.Future, getattr(torch.distributed, "Work", torch.Future))):
            waits.append(lambda work: work.wait())
        if torch.cuda.is_initialized():
            # Synchronising with a device that has no tensors would make a context on it.
            used = [i for i in range(torch.cuda.device_count()) if torch.cuda.memory_reserved(i)]
            for device in used or [torch.cuda.current_device()]:
                waits.append(lambda _, device=device: torch.cuda.synchronize(device))  # type: ignore[misc]
        return waits

    @contextmanager
    def profile(self, request: Request) -> Iterator[list[TraceFile]]:
        torch = sys.modules["torch"]
        if torch.autograd._profiler_enabled():
            raise Error("torch.profiler is running already")
        kinds = torch.profiler.ProfilerActivity
        profiler = torch.profiler.profile(
            activities=[kinds.CPU, kinds.CUDA] if request.gpu else [kinds.CPU],
            record_shapes=request.op_sizes,
        )
        files: list[TraceFile] = []
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Profiler clears events")  # we have one cycle
            profiler.start()
        try:
            yield files
        finally:
            profiler.stop()
        profiler.export_chrome_trace(str(request.folder / "torch.json"))
        files.append(TraceFile(request.folder / "torch.json"))

    def save_settings(self) -> Callable[[], None]:
        torch = sys.modules["torch"]
        return functools.partial(_restore, torch.get_num_threads(), torch.is_grad_enabled())

    def watch_compiles(self) -> AbstractContextManager[object] | None:
        callbacks = loaded("torch._dynamo.callback", "callback_handler")
        return None if callbacks is None else _watch_dynamo(callbacks.callback_handler)


def _restore(threads: int, gradients: bool) -> None:
    torch = importlib.import_module("torch")
    torch.set_num_threads(threads)
    torch.set_grad_enabled(gradients)


@contextmanager
def _watch_dynamo(handler: Any) -> Iterator[None]:
    span = _core.span("torch.compile", "compile")

    def start(*_: object) -> None:
        span.__enter__()

    def end(*_: object) -> None:
        span.__exit__(None, None, None)

    handler.register_start_callback(start)
    handler.register_end_callback(end)
    try:
        yield
    finally:
        if start in handler.start_callbacks:  # torch.compiler.reset() clears them
            handler.remove_start_callback(start)
            handler.remove_end_callback(end)
