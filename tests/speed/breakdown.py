"""How close the breakdown comes to planted costs, and the replay to the untraced step."""

from statistics import median

from tests.speed.common import Figure, data_folder, python_peer

NEEDS = ["install_frameworks", "build_python"]


def planted(framework, count):
    trials = python_peer("tiny_ops.py", "planted", framework, count)
    for row in trials[0]["rows"]:
        points = [100 * abs(trial["rows"][row][0]) for trial in trials]
        share = median(trial["rows"][row][1] for trial in trials)
        detail = f"worst {max(points):.1f}; {share:.0%} of the step"
        yield Figure(f"{framework}: points off, planted {row}", median(points), 2, detail=detail)
    percents = [100 * trial["replay"] for trial in trials]
    slowdown = median(trial["slowdown"] for trial in trials)
    detail = f"from {min(percents):+.1f} to {max(percents):+.1f}; traced {slowdown:.2f}×"
    what = f"{framework}: % from the replay to the measured step"
    yield Figure(what, median(map(abs, percents)), 5, detail=detail)


def naive_input(count):
    trials = python_peer("tiny_ops.py", "naive_input", data_folder() / "mnist", count)
    for column, place, least in ((1, "Python", 0.95), (2, "the graph", None)):
        points = [100 * (trial[column] - trial[0]) for trial in trials]
        detail = (
            f"from {min(points):+.1f} to {max(points):+.1f} points; "
            f"{median(trial[0] for trial in trials):.0%} in a bare loop"
        )
        close = sum(abs(each) <= 5 for each in points) / len(points)
        what = f"naive tf.data, fetched in {place}: runs within 5 points"
        yield Figure(what, close, at_least=least, detail=detail)


def measure(options):
    for framework in "pytorch", "tensorflow", "jax", "onnxruntime":
        yield from planted(framework, options.trials or 5)
    yield from naive_input(options.trials or 20)
