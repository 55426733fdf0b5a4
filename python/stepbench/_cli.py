"""The `bench` command: the C++ command line, able to load Python workloads."""

import contextlib
import os
import sys
from collections.abc import Callable

from stepbench import _arms, _core, _errors, _fresh, _loader, _sides
from stepbench._messages import lossy_standard_error
from stepbench._signals import interrupts_to_core
from stepbench._thread_modes import with_callers_modes


def _share_gpu() -> None:
    """The other arm's process needs the GPU too, and these frameworks would take all its memory."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")


def main() -> int:
    _sides.enter()
    if "--task=serve" in sys.argv:
        _share_gpu()
    if sys.argv[1:2] == ["latency"]:
        return _bench(sys.argv[1:], lambda *script: with_callers_modes(_loader.load(*script)))
    return _bench(sys.argv[1:], _arms.load_arm if sys.argv[1:2] == ["compare"] else _loader.load)


def fresh_main() -> int:
    """A worker of `run(step, processes=N)`. Its first argument names the pickled step."""
    path, *arguments = sys.argv[1:]
    return _fresh.take_over(path, lambda load: _bench(arguments, lambda *_: load()))


def pytest_main() -> int:
    """One side of `pytest --bench-against`."""
    _sides.enter()
    _share_gpu()
    from stepbench._pytest.host import serve

    return serve(sys.argv[1])


def _bench(arguments: list[str], load: Callable[[str, tuple[str, ...]], _loader.Spec]) -> int:
    words = [os.fsencode(word) for word in arguments]
    again = [os.fsencode(sys.executable), b"-m", b"stepbench"]
    # Standard output is for the result, so the workload's prints go with the messages.
    with contextlib.redirect_stdout(lossy_standard_error()), interrupts_to_core():
        return _core.bench_main(words, again, _loader.taking_bytes(load), _show)


def _show(error: BaseException) -> None:
    with contextlib.redirect_stderr(sys.stdout):
        _errors.print_traceback(error)
