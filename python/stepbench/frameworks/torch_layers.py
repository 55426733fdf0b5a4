"""Probes for the calls of nn.Modules, and for the calls that wait for a tensor's value.

Hooks on modules would make torch.compile compile again, and would turn off fast paths.
"""

import functools
import inspect
import sys
import weakref
from collections import Counter
from contextlib import ExitStack
from types import FrameType
from typing import Any

from stepbench import _core
from stepbench._patching import patched
from stepbench._probes import (
    UNRECORDED,
    Describe,
    Probes,
    Site,
    layer_name,
    live_objects,
    shapes_of,
)
from stepbench.frameworks.torch_compile import COMPILER

_SYNCS = {
    "item": "item()",
    "tolist": "tolist()",
    "cpu": "cpu()",
    "numpy": "numpy()",
    "__bool__": "bool()",
    "__float__": "float()",
    "__int__": "int()",
    "__repr__": "print()",
    "__format__": "format()",
}

_is_installed = functools.lru_cache(maxsize=4096)(_core.is_installed_file)


def install(probes: Probes) -> None:
    torch, compiler = sys.modules["torch"], COMPILER.get()
    layers = _Layers(probes)
    call = probes.timed_by_object(torch.nn.Module.__call__, layers.describe)
    stand_ins = [(torch.nn.Module, "__call__", call)]
    for method, label in _SYNCS.items():
        original = inspect.getattr_static(torch.Tensor, method)
        stand_ins.append((torch.Tensor, method, probes.timed(original, _sync_sites(probes, label))))
    patches = ExitStack()

    def patch(*_: object) -> None:
        patches.close()
        for stand_in in stand_ins:
            patches.enter_context(patched(*stand_in))

    def unpatch(*_: object) -> None:
        patches.close()

    def leave_compiler() -> None:
        if unpatch in compiler.start_callbacks:
            compiler.remove_start_callback(unpatch)
            compiler.remove_end_callback(patch)

    probes.undo.callback(layers.name_all)
    probes.undo.callback(unpatch)
    patch()
    if compiler is not None:
        # What is compiled meanwhile must see PyTorch as it is.
        compiler.register_start_callback(unpatch)
        compiler.register_end_callback(patch)
        probes.undo.callback(leave_compiler)


def _sync_sites(probes: Probes, label: str) -> Describe:
    sites: dict[tuple[str, int], int] = {}

    def describe(arguments: tuple[Any, ...], _: object) -> int:
        frame: FrameType | None = sys._getframe().f_back
        while frame is not None and _is_installed(frame.f_code.co_filename):
            # Libraries read host tensors all the time, such as Adam's count of steps.
            frame = None if arguments[0].is_cpu else frame.f_back
        if frame is None:
            return UNRECORDED
        code, line = frame.f_code, frame.f_lineno
        if (code.co_filename, line) not in sites:
            function = getattr(code, "co_qualname", code.co_name)
            site = Site(f"sync: {label}", file=code.co_filename, line=line, function=function)
            sites[code.co_filename, line] = probes.add(site)
        return sites[code.co_filename, line]

    return describe


class _Layers:
    """Paths are given at the end, when it is known which model the called modules belong to."""

    def __init__(self, probes: Probes) -> None:
        self._probes = probes
        self._called: list[tuple[weakref.ref[Any], Site, str]] = []

    def describe(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> int:
        module, *inputs = arguments
        if any(kind.__module__.startswith("keras") for kind in type(module).__mro__):
            return UNRECORDED  # Keras has names of its own for it
        kind = type(module).__name__
        site = Site("", shapes=shapes_of([*inputs, *keywords.values()]))
        wrapped = module._modules.get("_orig_mod")
        if wrapped is not None or getattr(module, "_compiled_call_impl", None) is not None:
            compiled = module if wrapped is None else wrapped
            kind = f"compiled {type(compiled).__name__}"
            site.holds = ",".join(name for name, _ in compiled.named_children())
        site.name = layer_name(f".({kind})", kind)  # unless it turns out to belong to a model
        self._called.append((weakref.ref(module), site, kind))
        return self._probes.add(site)

    def name_all(self) -> None:
        alive = [
            (module, site, kind)
            for ref, site, kind in self._called
            if (module := ref()) is not None
        ]
        paths = _paths_of([module for module, _, _ in alive])
        for module, site, kind in alive:
            if id(module) in paths:
                site.name = layer_name(paths[id(module)], kind)


def _paths_of(called: list[Any]) -> dict[int, str]:
    """The model that holds most of them is the root. Any other has its class for a name."""
    if not called:
        return {}
    left = {id(module) for module in called}
    modules = [
        each for each in live_objects(sys.modules["torch"].nn.Module) if "_modules" in vars(each)
    ]
    held = {id(child) for each in modules for child in each._modules.values()}
    owners = [each for each in modules if id(each) not in held] + called
    trees = [
        (owner, {id(module): path for path, module in _named_modules(owner)}) for owner in owners
    ]
    paths: dict[int, str] = {}
    kinds: Counter[str] = Counter()
    while trees := [(owner, tree) for owner, tree in trees if not left.isdisjoint(tree)]:
        # Of two that hold the same, prefer one that was called, and then the smaller.
        owner, tree = max(
            trees, key=lambda one: (len(left & one[1].keys()), _is_run(one[0], left), -len(one[1]))
        )
        kind = type(owner).__name__
        if len(tree) > 1 or (not paths and not kind.endswith("Loss")):
            kinds[kind] += 1
            root = (
                "" if not paths else f"({kind})" if kinds[kind] == 1 else f"({kind} {kinds[kind]})"
            )
            paths |= {key: ".".join(filter(None, (root, tree[key]))) for key in left & tree.keys()}
        left -= tree.keys()
    return paths


def _is_run(module: Any, called: set[int]) -> int:
    """Lightning runs a model through its `training_step`, and not through a call."""
    return 2 if hasattr(type(module), "training_step") else id(module) in called


def _named_modules(owner: Any) -> list[tuple[str, Any]]:
    try:
        return list(owner.named_modules())
    except Exception:  # one that is only half made
        return []
