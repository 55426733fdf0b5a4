"""The planted steps in a bare loop, under their framework's profiler and under stepbench, in turns.

profiled_step.py pytorch|tensorflow ROUNDS FOLDER

It prints a list of rounds. A round is {tool: {planted cost: reading}}, and a reading is the mean
nanoseconds per step: in all ("step"), and in the place where that tool shows each kind of cost.
TensorFlow's profiler instead gives the path of a trace in FOLDER, for XProf to read.
"""

import functools
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from planted_steps import planted_steps

import stepbench

WARMUP, STEPS = 5, 40
ROWS = {"input": "input", "op": "host_ops", "python": "python", "copy": "transfer"}


def bare(step):
    for _ in range(WARMUP):
        step()
    start = time.perf_counter_ns()
    for _ in range(STEPS):
        step()
    return dict.fromkeys(["step", *ROWS], (time.perf_counter_ns() - start) / STEPS)


def under_stepbench(step):
    result = stepbench.run(step, warmup=WARMUP, iters=STEPS, traced_iters=STEPS).to_dict()
    rows = {cost: result["breakdown_ns"][row] or 0 for cost, row in ROWS.items()}
    return {"step": result["stats"]["mean_ns"], **rows}


def under_torch_profiler(step):
    """With shapes, stacks and memory off, which is when it disturbs the step least."""
    from torch import profiler

    schedule = profiler.schedule(wait=0, warmup=WARMUP, active=STEPS, repeat=1)
    with profiler.profile(schedule=schedule) as profile:
        for _ in range(WARMUP + STEPS):
            step()
            profile.step()
    ranges = [event for event in profile.events() if event.is_user_annotation]
    loading = [event for event in ranges if event.name.startswith("enumerate(DataLoader)")]
    step_us = sum(each.cpu_time_total for each in ranges if each.name.startswith("ProfilerStep"))
    input_us = sum(each.cpu_time_total for each in loading)
    outside_us = sum(each.self_cpu_time_total for each in ranges if each not in loading)
    found = {"step": step_us, "input": input_us, "op": step_us - input_us - outside_us}
    found |= {"python": outside_us, "copy": outside_us}
    return {kind: 1000 * us / STEPS for kind, us in found.items()}


def under_tf_profiler(level, step):
    from tensorflow import profiler

    traces = Path(tempfile.mkdtemp(dir=folder))
    options = profiler.experimental.ProfilerOptions(host_tracer_level=level)
    for _ in range(WARMUP):
        step()
    with profiler.experimental.Profile(str(traces), options):
        for number in range(STEPS):
            with profiler.experimental.Trace("train", step_num=number, _r=1):
                step()
    return str(next(traces.rglob("*.xplane.pb")))


def one_round(tools, steps):
    """Runs each pair of a tool and a step once, in random order."""
    found = {tool: {} for tool in tools}
    for tool in random.sample(list(tools), len(tools)):
        for cost in random.sample(list(steps), len(steps)):
            found[tool][cost] = tools[tool](steps[cost])
    return found


framework, rounds, folder = sys.argv[1], int(sys.argv[2]), sys.argv[3]
tools = {"truth": bare, "a second bare loop": bare, "stepbench": under_stepbench}
if framework == "pytorch":
    tools["torch.profiler"] = under_torch_profiler
else:
    for level in 1, 2, 3:
        tools[f"XProf, host level {level}"] = functools.partial(under_tf_profiler, level)
steps = planted_steps(framework)
for step in steps.values():
    bare(step)
print(json.dumps([one_round(tools, steps) for _ in range(rounds)]))
