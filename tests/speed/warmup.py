"""The warm-up cut, on transients laid over recorded noise.

A hit cuts after the excess has fallen below 10%, and by 1.25 times the transient's length plus 10.
The length counts until the excess is below 2%. The detector's constants were chosen on the even
rows of the recordings, so this uses the odd ones.

Many recordings have a slow start of their own, which the scoring knows nothing of, so a right cut
counts as a miss. `has_own_slow_start` says which these are. It looks only at the recording, never at
a cut, and uses the scoring's own limit of 2%. The target applies to all other recordings.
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


def our_cut(times):
    result = bench.unchecked(
        "stats", "-", "--unit", "ns", stdin="\n".join(f"{time:.0f}" for time in times)
    )
    return result["warmup"]["steady_from"]


def mser5_cut(times):
    """The marginal standard error rule on means of five (White, Cobb and Spratt, 2000)."""
    means = times[: len(times) // 5 * 5].reshape(-1, 5).mean(axis=1)
    return 5 * min(range(len(means) // 2), key=lambda d: means[d:].var() / (len(means) - d))


def length_above(excess, level):
    return int(np.max(np.nonzero(excess >= level)[0], initial=-1)) + 1


def trials(rows, random):
    """For each recording and shape: whether our cut hit, whether MSER-5's did, and our cut."""
    for noise in rows:
        for shape in SHAPES.values():
            size, length = np.exp(random.uniform(np.log([0.2, 5]), np.log([8, 0.39 * len(noise)])))
            excess = shape(np.arange(len(noise)), size, length, random)
            times = 10 * noise * (1 + excess)
            good = range(length_above(excess, 0.1), int(1.25 * length_above(excess, 0.02)) + 11)
            cut = our_cut(times)
            yield cut in good, mser5_cut(times) in good, cut is None


def measure(options):
    random = np.random.default_rng(3)
    recordings = {
        name: np.loadtxt(data_folder() / "timings" / f"mlp_{name}.csv.gz", delimiter=",")[1::2]
        for name in ("ambient", "noisy")
    }
    for first in (500, 100):
        seen = {name: list(trials(rows[:, first:], random)) for name, rows in recordings.items()}
        hits, mser, unsteady = 100 * np.mean(np.concatenate(list(seen.values())), axis=0)
        each = ", ".join(
            f"{name} {100 * np.mean(some, axis=0)[0]:.0f}" for name, some in seen.items()
        )
        detail = f"{each}; {unsteady:.0f} not steady; MSER-5 {mser:.0f}"
        yield Figure(f"noise from step {first} on: % hits", hits, at_least=85, detail=detail)
    rows = np.concatenate(list(recordings.values()))
    slow = np.median(rows[:, 100:200], axis=1) > 1.1 * np.median(rows[:, 500:], axis=1)
    yield Figure("recordings still 10% slow in steps 100 to 200, %", 100 * np.mean(slow))
