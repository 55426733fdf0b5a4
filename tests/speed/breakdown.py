"""How close the breakdown comes to planted costs, and the replay to the untraced step."""

from statistics import median

from tests.speed.common import Figure, data_folder, python_peer

NEEDS = ["install_frameworks", "build_python"]


def error_figure(what, errors, target, detail):
    """`errors` has ours and the control's for each trial."""
    ours, control = ([100 * error[side] for error in errors] for side in (0, 1))
    detail += f"; median {median(ours):+.1f}; a bare loop is {median(map(abs, control)):.1f} off"
    return Figure(what, median(map(abs, ours)), target, detail=detail)


def planted(framework, count):
    trials = python_peer("tiny_ops.py", "planted", framework, count)
    for row in trials[0]["rows"]:
        errors = [trial["rows"][row] for trial in trials]
        detail = f"{median(share for *_, share in errors):.0%} of the step"
        yield error_figure(f"{framework}: points off, planted {row}", errors, 2, detail)
    detail = f"traced {median(trial['slowdown'] for trial in trials):.2f}×"
    what = f"{framework}: % from the replay to the measured step"
    yield error_figure(what, [trial["replay"] for trial in trials], 5, detail)


def naive_input(count):
    trials = python_peer("tiny_ops.py", "naive_input", data_folder() / "mnist", count)
    kinds = (
        ("fetched in Python", 0.95),
        ("fetched in the graph", None),
        ("a second bare loop", None),
    )
    for column, (kind, least) in enumerate(kinds, 1):
        points = [100 * (trial[column] - trial[0]) for trial in trials]
        detail = (
            f"from {min(points):+.1f} to {max(points):+.1f} points; "
            f"{median(trial[0] for trial in trials):.0%} in a bare loop"
        )
        close = sum(abs(each) <= 5 for each in points) / len(points)
        what = f"naive tf.data, {kind}: runs within 5 points"
        yield Figure(what, close, at_least=least, detail=detail)


def measure(options):
    for framework in "pytorch", "tensorflow", "jax", "onnxruntime":
        yield from planted(framework, options.trials or 7)
    yield from naive_input(options.trials or 20)
