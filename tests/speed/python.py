"""Python: what measuring costs, for spans and for the MLP in four frameworks."""

from tests.speed.common import Figure, python_peer

NEEDS = ["install_frameworks", "build_python"]


def measure(options):
    small = python_peer("python_costs.py", "small", options.trials or 21)
    for what, key, limit in (
        ("stepbench.span / torch.profiler.record_function", "span", 0.1),
        ("no-op step / between two perf_counter_ns calls", "no_op", 1),
    ):
        ratio, ours, theirs = small[key]
        yield Figure(what, ratio, at_most=limit, detail=f"{ours:.0f} ns, {theirs:.0f} ns")

    for name in "pytorch", "tensorflow", "jax", "onnxruntime":
        found = python_peer("python_costs.py", name, options.trials or 201)
        ratio, ours, theirs = found["headline"]
        detail = f"{ours / 1e3:.0f} µs, {theirs / 1e3:.0f} µs"
        yield Figure(
            f"{name}: headline's distance from a bare loop", abs(ratio - 1), 0.01, detail=detail
        )
        yield Figure(f"{name}: sampler overhead", found["sampler"], 0.04)
        yield Figure(f"{name}: overhead of the whole traced pass", found["tracing_overhead"])
