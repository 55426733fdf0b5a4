"""The warm-up cut, on transients laid over recorded noise (about 2 minutes).

A hit cuts after the excess has fallen below 10%, and by 1.25 times the transient's length plus 10.
The length counts until the excess is below 2%. The detector's constants were chosen on the even
rows of the recordings, so this uses the odd ones.

Many recordings have a slow start of their own, which the scoring knows nothing of, so a right cut
counts as a miss. `has_own_slow_start` says which these are. It looks only at the recording, never
at a cut, and uses the scoring's own limit of 2%. The target applies to all other recordings.

Small transients and false reports need noise that holds one level, so they use the same recordings
with their steps shuffled. The small transients have shapes that the detector was not tuned on.
"""

import numpy as np

from tests.speed.common import Figure, bench, data_folder

SHAPES = {
    "none": lambda i, size, length, random: 0 * i,
    "step": lambda i, size, length, random: size * (i < length),
    "exponential": lambda i, size, length, random: size * (0.02 / size) ** (i / length),
    "linear": lambda i, size, length, random: size * np.clip(1 - i / length, 0, 1),
    "two steps": lambda i, size, length, random: size * ((i < length / 2) + (i < length)) / 2,
    "power law": lambda i, size, length, random: size
    * (0.02 / size) ** (np.log1p(i) / np.log1p(length)),
    "sigmoid": lambda i, size, length, random: size * (1 - np.tanh(6 * (i / length - 0.6))) / 2,
    "spikes": lambda i, size, length, random: size * (i < length) * (random.random(len(i)) < 0.7),
}


def has_own_slow_start(recording):
    """Whether steps 100 to 199 are over 2% slower than those from 500 on, by their medians."""
    return np.median(recording[100:200]) > 1.02 * np.median(recording[500:])


def verdict_on(times):
    text = "\n".join(f"{time:.0f}" for time in times)
    return bench.unchecked("stats", "-", "--unit", "ns", stdin=text)["warmup"]


def mser5_cut(times):
    """The marginal standard error rule on means of five (White, Cobb and Spratt, 2000)."""
    means = times[: len(times) // 5 * 5].reshape(-1, 5).mean(axis=1)
    return 5 * min(range(len(means) // 2), key=lambda d: means[d:].var() / (len(means) - d))


def length_above(excess, level):
    return int(np.max(np.nonzero(excess >= level)[0], initial=-1)) + 1


def trials(rows, random):
    """For each recording and shape: whether our cut hit, whether MSER-5's did, and whether we
    called the rest unsteady."""
    for noise in rows:
        for shape in SHAPES.values():
            size, length = np.exp(random.uniform(np.log([0.2, 5]), np.log([8, 0.39 * len(noise)])))
            excess = shape(np.arange(len(noise)), size, length, random)
            times = 10 * noise * (1 + excess)
            good = range(length_above(excess, 0.1), int(1.25 * length_above(excess, 0.02)) + 11)
            verdict = verdict_on(times)
            yield verdict["calls"] in good, mser5_cut(times) in good, not verdict["steady"]


def hit_figures(recordings, random):
    seen = {
        name: np.array(list(trials(rows[:, 100:], random))) for name, rows in recordings.items()
    }
    fit = {
        name: np.repeat([not has_own_slow_start(row) for row in rows], len(SHAPES))
        for name, rows in recordings.items()
    }
    for what, target, groups in (
        ("all recordings", None, seen),
        ("no slow start of their own", 85, {name: seen[name][fit[name]] for name in seen}),
        ("a slow start of their own", None, {name: seen[name][~fit[name]] for name in seen}),
    ):
        together = np.concatenate(list(groups.values()))
        hits, mser, unsteady = 100 * together.mean(axis=0)
        each = ", ".join(f"{name} {100 * some[:, 0].mean():.0f}" for name, some in groups.items())
        detail = f"{len(together)} trials; {each}; {unsteady:.0f} not steady; MSER-5 {mser:.0f}"
        yield Figure(f"{what}: % hits", hits, at_least=target, detail=detail)


def small_transients(rows, steps, random):
    """A transient is dealt with if under 1% of it is left in the samples, or if it is reported."""
    dealt_with = []
    for row in rows:
        for shape in ("two steps", "sigmoid", "power law"):
            size, length = random.uniform([0.02, 0.2 * steps], [0.08, 0.7 * steps])
            excess = size * SHAPES[shape](np.arange(steps), 1, length, random)
            if excess.mean() <= 0.01:
                continue
            verdict = verdict_on(10 * random.permutation(row[500:])[:steps] * (1 + excess))
            dealt_with.append(not verdict["steady"] or excess[verdict["calls"] :].mean() <= 0.01)
    what = f"transients of 2 to 8% in {steps} steps: % cut or reported"
    return Figure(what, 100 * np.mean(dealt_with), detail=f"{len(dealt_with)} trials")


def false_reports(rows, periodic, random):
    """A report is false if it says "not steady", or cuts over a twentieth of the steps."""
    wrong = []
    for row in rows:
        for steps in (100, 500):
            times = 10 * random.permutation(row[500:])[:steps]
            if periodic:
                every = random.integers(2, 21)
                times[random.integers(every) :: every] *= 1 + every * random.uniform(0.1, 1)
            verdict = verdict_on(times)
            wrong.append(not verdict["steady"] or verdict["calls"] > steps / 20)
    what = "a cost every 2nd to 20th step" if periodic else "no transient"
    detail = f"{len(wrong)} trials"
    return Figure(f"{what}: % false reports", 100 * np.mean(wrong), at_most=5, detail=detail)


def measure(options):
    random = np.random.default_rng(4)
    recordings = {
        name: np.loadtxt(data_folder() / "timings" / f"mlp_{name}.csv.gz", delimiter=",")[1::2]
        for name in ("ambient", "noisy")
    }
    yield from hit_figures(recordings, random)
    rows = np.concatenate(list(recordings.values()))
    for steps in (100, 500):
        yield small_transients(rows, steps, random)
    for periodic in (False, True):
        yield false_reports(rows, periodic, random)
    unsteady = [not verdict_on(10 * row[500:])["steady"] for row in rows]
    what = "recordings from step 500 on, as they are: % not steady"
    yield Figure(what, 100 * np.mean(unsteady), detail=f"{len(rows)} trials")
