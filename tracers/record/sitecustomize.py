"""Runs at the start of a Python program under `bench record`, to find its steps and trace a few.

That Python may not have stepbench, so this stands alone. Whatever fails here, the program goes on.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import importlib.machinery
import importlib.util
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

_FOLDER = os.path.dirname(__file__)
_FIRST_TRACED = 4  # the profiler starts one step earlier, and sets itself up in that step
_MOST_TRACED = 10
_LONGEST_TRACE_NS = 3_000_000_000
_MOST_STEPS = 50_000

if TYPE_CHECKING:
    _Profiler = Callable[[str], contextlib.AbstractContextManager[None]]


def _guarded(function: Callable[..., None]) -> Callable[..., None]:
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            function(*args, **kwargs)
        except Exception as error:
            print(f"bench record: no Python ops: {error!r}", file=sys.stderr)

    return guarded


class _Steps:
    """A step lasts from one mark to the next. Marks of a higher rank replace all earlier ones."""

    def __init__(self) -> None:
        self.may_trace = True
        self._process = os.getpid()
        self._source = (0, 0)
        self._what = ""
        self._thread = 0
        self._marks: list[int] = []
        self._traced = 0
        self._tracing: contextlib.ExitStack | None = None

    def traces(self) -> bool:
        return self._tracing is not None

    @_guarded
    def mark(self, rank: int, owner: object, what: str, profiler: _Profiler) -> None:
        if os.getpid() != self._process:
            return
        if rank > self._source[0]:
            self.stop()
            self._source, self._what, self._marks = (rank, id(owner)), what, []
            self._thread, self._traced = threading.get_native_id(), 0
        marks = self._marks
        if (
            self._source != (rank, id(owner))
            or len(marks) > _MOST_STEPS
            or threading.get_native_id() != self._thread
        ):
            return
        marks.append(time.monotonic_ns())
        if len(marks) == _FIRST_TRACED and self.may_trace:
            tracing = contextlib.ExitStack()
            tracing.enter_context(profiler(os.path.join(_FOLDER, f"{self._process}.trace")))
            self._tracing, self.may_trace = tracing, True  # that start was not the program's own
        elif self._tracing is not None:
            self._traced = len(marks) - 1 - _FIRST_TRACED
            if self._traced == _MOST_TRACED or marks[-1] - marks[_FIRST_TRACED] > _LONGEST_TRACE_NS:
                self.stop()

    @_guarded
    def stop(self) -> None:
        """Ends the tracing, if it is on, and saves the marks so far."""
        if os.getpid() != self._process or len(self._marks) < 2:
            return
        tracing, self._tracing = self._tracing, None
        with open(os.path.join(_FOLDER, f"{self._process}.steps"), "w") as file:
            print(self._what, file=file)
            print(self._thread, _FIRST_TRACED, self._traced, *self._marks, file=file)
        if tracing is not None:
            tracing.close()


_steps = _Steps()
_compiles = False


def _before(owner: Any, name: str, action: Callable[..., object]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def with_action(*args: Any, **kwargs: Any) -> Any:
        action(*args)
        return original(*args, **kwargs)

    setattr(owner, name, with_action)


@contextlib.contextmanager
def _layer_ranges(torch: Any) -> Iterator[None]:
    call = torch.nn.Module.__call__
    names: dict[int, str] = {}

    def call_in_range(module: Any, *args: Any, **kwargs: Any) -> Any:
        kind = type(module).__name__
        if id(module) not in names and module._modules:
            root = [f"({kind})"] if names else []
            for path, each in module.named_modules():
                whole = ".".join(filter(None, [*root, path]))
                names.setdefault(id(each), f"layer: {whole} ({type(each).__name__})")
        with torch.profiler.record_function(names.get(id(module), f"layer: .({kind}) ({kind})")):
            return call(module, *args, **kwargs)

    torch.nn.Module.__call__ = call_in_range
    try:
        yield
    finally:
        torch.nn.Module.__call__ = call


@contextlib.contextmanager
def _torch_profiler(path: str) -> Iterator[None]:
    torch = sys.modules["torch"]
    # A GPU's work comes from `bench record` itself, and CUPTI takes only one client.
    profiler = torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        profiler.start()
    with contextlib.nullcontext() if _compiles else _layer_ranges(torch):
        yield
    profiler.stop()
    profiler.export_chrome_trace(path)


def _watch_torch(torch: Any) -> None:
    undo = contextlib.ExitStack()
    model = 0

    def after_optimizer(optimizer: Any, *_: object) -> None:
        undo.close()
        _steps.mark(2, optimizer, "optimizer step", _torch_profiler)

    def before_model(module: Any, *_: object) -> None:
        if not (module.training and torch.is_grad_enabled()) and id(module) == model:
            _steps.mark(1, module, "call of the model", _torch_profiler)

    # The first module with parameters that is called is taken for the model.
    def find_model(module: Any, *_: object) -> None:
        nonlocal model
        if next(module.parameters(), None) is None:
            return
        undo.close()
        model, kind = id(module), type(module)
        if "__call__" in vars(kind):
            return

        def call(self: Any, *args: Any, **kwargs: Any) -> Any:
            before_model(self)
            return super(kind, self).__call__(*args, **kwargs)

        kind.__call__ = call
        undo.callback(delattr, kind, "__call__")

    # Compiled code must see PyTorch as it is.
    def before_compile(*_: object) -> None:
        global _compiles
        _compiles = True
        undo.close()

    def before_script(scripted: object = None, *_: object) -> None:
        if isinstance(scripted, torch.nn.Module):
            before_compile()

    # Only one profiler can run, and the program's own comes first.
    def before_profiler(*_: object) -> None:
        _steps.may_trace = False
        _steps.stop()

    undo.callback(torch.nn.modules.module.register_module_forward_pre_hook(find_model).remove)
    importlib.import_module("torch.optim.optimizer").register_optimizer_step_post_hook(
        after_optimizer
    )
    _before(torch, "compile", before_compile)
    _before(torch.jit, "script", before_script)
    _before(torch.autograd.profiler.profile, "__init__", before_profiler)


@contextlib.contextmanager
def _keras_profiler(path: str) -> Iterator[None]:
    backend = sys.modules["keras"].backend.backend()
    if backend == "torch":
        profiler = _torch_profiler(path)
    elif backend == "jax":
        jax = sys.modules["jax"].profiler
        options = jax.ProfileOptions()
        options.python_tracer_level = 0
        profiler = jax.trace(path, profiler_options=options)
    else:
        tf = sys.modules["tensorflow"].profiler.experimental
        profiler = tf.Profile(path, tf.ProfilerOptions(3, 0, 0))
    with profiler:
        yield


def _watch_keras(keras: Any) -> None:
    # JAX runs a batch after its call has returned, so a traced step has to wait for its own work.
    @_guarded
    def end(_callbacks: Any, _batch: object = None, logs: object = None) -> None:
        if _steps.traces() and keras.backend.backend() == "jax":
            sys.modules["jax"].block_until_ready(logs)

    for rank, mode in (3, "predict"), (4, "train"):

        def begin(callbacks: Any, *_: object, rank: int = rank) -> None:
            _steps.mark(rank, callbacks, "batch in Keras", _keras_profiler)

        _before(keras.callbacks.CallbackList, f"on_{mode}_batch_begin", begin)
        _before(keras.callbacks.CallbackList, f"on_{mode}_batch_end", end)


class _AfterImport:
    """Lets the usual finder do the work, and watches a framework once its import is done."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        watch = {"torch": _watch_torch, "keras": _watch_keras}.get(name)
        spec: Any = watch and importlib.machinery.PathFinder.find_spec(name, path, target)
        if watch is None or spec is None or spec.origin is None:
            return None
        run = spec.loader.exec_module

        def run_and_watch(module: Any) -> None:
            run(module)
            _guarded(watch)(module)

        spec.loader.exec_module = run_and_watch
        return spec


def _run_the_programs_own() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != _FOLDER]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, _AfterImport)
atexit.register(_steps.stop)
_run_the_programs_own()
