"""Whether planted costs are named, and what the layers, FLOPs and lines cost a default run."""

from statistics import median

from tests.speed.common import Figure, peer, peer_environment, python_peer
from tests.testing.programs import ROOT

WITHOUT_ATTRIBUTION = "aa26bd4"
NEEDS = ["install_frameworks", "build_python", f"build_python_of {WITHOUT_ATTRIBUTION}"]


def planted(model, count):
    for kind, trials in python_peer("planted_models.py", "planted", model, count).items():
        first = sum(trial["first"] for trial in trials) / len(trials)
        shares = [trial["share"] for trial in trials]
        detail = f"{min(shares):.0%} to {max(shares):.0%} of the step"
        yield Figure(
            f"{model}: planted {kind}, share named first", first, at_least=1, detail=detail
        )
        errors = [100 * trial["error"] for trial in trials]
        detail = f"from {min(errors):+.1f} to {max(errors):+.1f}"
        yield Figure(f"{model}: planted {kind}, % off", median(map(abs, errors)), 10, detail=detail)


def default_runs(model, count):
    earlier = ROOT / ".deps" / WITHOUT_ATTRIBUTION / "build" / "release" / "python"
    environments = peer_environment(), {**peer_environment(), "PYTHONPATH": str(earlier)}
    pairs = [
        [peer("planted_models.py", "default", model, env=each) for each in environments]
        for _ in range(count)
    ]
    coverage = min(now["coverage"] for now, _ in pairs)
    yield Figure(f"{model}: % of op time with a layer", 100 * coverage, at_least=95)
    error = max(abs(now["flops_over_paper"] - 1) for now, _ in pairs)
    yield Figure(f"{model}: % from the FLOPs on paper", 100 * error, 2)
    now, before = (median(pair[side]["seconds"] for pair in pairs) for side in (0, 1))
    longer = median(now["seconds"] - before["seconds"] for now, before in pairs)
    yield Figure(
        f"{model}: seconds added to a default run",
        longer,
        5,
        detail=f"{now:.1f} and {before:.1f} s",
    )


def measure(options):
    for model in "resnet18", "gpt", "distilbert":
        yield from planted(model, options.trials or 5)
        yield from default_runs(model, options.trials or 3)
