"""Synthetic files in the formats of other tools. Each writer takes {name: [seconds, ...]}."""

import json


def pyperf(cases):
    warm_up = {"warmups": [[1, 99.0]]}
    return json.dumps(
        {
            "benchmarks": [
                {"metadata": {"name": name}, "runs": [warm_up, {**warm_up, "values": times}]}
                for name, times in cases.items()
            ],
            "metadata": {"unit": "second", "loops": 1},
            "version": "1.0",
        }
    )


def pytest_benchmark(cases):
    benchmarks = [
        {"name": "short", "fullname": name, "stats": {"data": times, "iterations": 1}}
        for name, times in cases.items()
    ]
    return json.dumps({"machine_info": {}, "benchmarks": benchmarks})


def asv(cases):
    rows = {name: [[99.0], [], [times]] for name, times in cases.items()}
    columns = ["result", "params", "samples"]
    return json.dumps({"result_columns": columns, "results": rows, "version": 2})


def hyperfine(cases):
    results = [
        {"command": name, "times": times, "exit_codes": [0] * len(times)}
        for name, times in cases.items()
    ]
    return json.dumps({"results": results})


def google_benchmark(cases):
    runs = [
        {"name": name, "iterations": 10, "real_time": time * 1e3, "time_unit": "ms"}
        for name, times in cases.items()
        for time in times
    ]
    return json.dumps({"context": {}, "benchmarks": runs})


def llama_bench(cases):
    tests = [
        {"n_prompt": 1 + i, "n_gen": 0, "avg_ns": 1, "samples_ns": [t * 1e9 for t in times]}
        for i, times in enumerate(cases.values())
    ]
    return json.dumps(tests)


def nvbench(cases):
    """It keeps one mean for each state, so each sample becomes a state."""

    def state(number, time):
        mean = {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": repr(time)}]}
        return {"name": f"N={number}", "summaries": [mean], "is_skipped": False}

    benchmarks = [
        {"name": name, "states": [state(*each) for each in enumerate(times)]}
        for name, times in cases.items()
    ]
    return json.dumps({"meta": {}, "benchmarks": benchmarks})


def numbered_times(cases):
    return list(enumerate(time for times in cases.values() for time in times))


def trtexec(cases):
    return json.dumps(
        [
            {"startEnqMs": 5 * i, "computeMs": time * 900, "latencyMs": time * 1e3}
            for i, time in numbered_times(cases)
        ]
    )


def json_lines(cases):
    return "".join(
        json.dumps({"step": i, "eta_s": 10**6 - i, "loss": 1 / (1 + i), "step_time_s": time}) + "\n"
        for i, time in numbered_times(cases)
    )


def log(cases):
    return "".join(
        f"step {i} | eta {10**6 - i}s | loss {1 / (1 + i):.4f} | time {time * 1e3:.6f}ms\n"
        for i, time in numbered_times(cases)
    )


WRITERS = {
    writer.__name__: writer
    for writer in (
        *(pyperf, pytest_benchmark, asv, hyperfine, google_benchmark, llama_bench, nvbench),
        *(trtexec, json_lines, log),
    )
}


def random_cases(draw, count, each):
    """Names that asv, too, takes for timings, and times of 1 to 2 ms."""
    return {
        f"time_{number:06}": [draw.randrange(10**6, 2 * 10**6) / 1e9 for _ in range(each)]
        for number in range(count)
    }
