"""The MLP's step in a bare loop, under its framework's profiler and under stepbench, in turns.

profiled_step.py pytorch|tensorflow ROUNDS FOLDER; TensorFlow's traces go to FOLDER, for XProf.
"""

import json
import runpy
import statistics
import sys
import time
from pathlib import Path

import stepbench

MLP = Path(__file__).resolve().parents[3] / "examples" / "python" / "mlp.py"
STEPS = 50


def bare_ns(step):
    times = []
    for _ in range(5 + STEPS):
        start = time.perf_counter_ns()
        step()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times[5:])


def under_stepbench(step):
    result = stepbench.run(step, warmup=5, iters=STEPS).to_dict()
    total = sum(each["wall_ns"] for each in result["steps"])
    return result["stats"]["median_ns"], result["ledger_ns"]["unattributed"] / total


def under_torch_profiler(step, folder):
    """Its median step, and the share of its steps that lies in no op."""
    from torch import profiler

    schedule = profiler.schedule(wait=0, warmup=5, active=STEPS, repeat=1)
    with profiler.profile(schedule=schedule) as profile:
        for _ in range(5 + STEPS):
            step()
            profile.step()
    events = profile.events()
    steps_us = [event.cpu_time_total for event in events if event.name.startswith("ProfilerStep")]
    between_us = sum(event.self_cpu_time_total for event in events if event.is_user_annotation)
    return 1000 * statistics.median(steps_us), between_us / sum(steps_us)


def under_tf_profiler(step, folder):
    from tensorflow import profiler

    with profiler.experimental.Profile(str(folder)):
        for number in range(STEPS):
            with profiler.experimental.Trace("train", step_num=number, _r=1):
                step()
    return str(next(folder.rglob("*.xplane.pb")))


name, rounds, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
step = runpy.run_path(str(MLP))[name]()
theirs = {"pytorch": under_torch_profiler, "tensorflow": under_tf_profiler}[name]
bare_ns(step)
found = [
    {"ours": under_stepbench(step), "bare": bare_ns(step), "theirs": theirs(step, folder / str(i))}
    for i in range(rounds)
]
print(json.dumps(found))
