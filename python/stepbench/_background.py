"""Keeps a comparison fair when an arm has an input pipeline that cannot be paused.

While another arm has its turn, such a pipeline would take that arm's CPU to fill its buffers, and
then serve its own next turn for free. So it is left to fill them between the turns, and untimed
steps use them up again.
"""

import math
import threading
import time
from collections.abc import Callable
from pathlib import Path

_LONGEST_S = 1.0
_IDLE_S = 50e-6  # less than this is the error of reading two clocks


def let_settle() -> float:
    """Waits until the process's other threads rest. Returns the CPU seconds that they took."""
    before = time.process_time() - time.thread_time()
    give_up = time.monotonic() + _LONGEST_S
    rests = 0
    while rests < 2 and time.monotonic() < give_up:
        time.sleep(0.0005)
        rests = 0 if _another_thread_runs() else rests + 1
    return time.process_time() - time.thread_time() - before


def use_up(step: Callable[[], object], ahead_s: float, data: object, in_job: bool) -> None:
    """Runs steps until input that took `ahead_s` of CPU time, or a DataLoader's queue, is gone.

    The pipeline refills meanwhile, hence the factors 3 and 4. They are enough if it takes 1.5 times
    as long as the model or more. A faster pipeline gains little from its head start. The ranks of
    a job must all run the same number of steps, so they cannot go by their clocks.
    """
    queued = getattr(data, "num_workers", 0) * (getattr(data, "prefetch_factor", None) or 0)
    until = 0 if in_job or ahead_s < _IDLE_S else time.process_time() + 4 * ahead_s
    give_up = math.inf if in_job else time.monotonic() + 3 * _LONGEST_S
    steps = 0
    while (steps < 3 * queued or time.process_time() < until) and time.monotonic() < give_up:
        step()
        steps += 1


def _another_thread_runs() -> bool:
    own = str(threading.get_native_id())
    for task in Path("/proc/self/task").iterdir():
        try:
            state = (task / "stat").read_bytes().rpartition(b") ")[2][:1]
        except OSError:  # it has just ended
            continue
        if state == b"R" and task.name != own:
            return True
    return False
