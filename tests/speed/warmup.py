"""The warm-up cut, on transients laid over recorded noise.

A hit cuts after the excess has fallen below 10%, and by 1.25 times the transient's length plus 10.
The length counts until the excess is below 2%. The detector's constants were chosen on the even
rows of the recordings, so this uses the odd ones.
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


def our_cut(times):
    result = bench.unchecked("stats", "-", stdin="\n".join(f"{time:.0f}" for time in times))
    return result["warmup"]["steady_from"]


def mser5_cut(times):
    """The marginal standard error rule on means of five (White, Cobb and Spratt, 2000)."""
    means = times[: len(times) // 5 * 5].reshape(-1, 5).mean(axis=1)
    return 5 * min(range(len(means) // 2), key=lambda d: means[d:].var() / (len(means) - d))


def length_above(excess, level):
    return int(np.max(np.nonzero(excess >= level)[0], initial=-1)) + 1


def measure(options):
    random = np.random.default_rng(3)
    everywhere, on_level_noise = [], []
    for name in ("ambient", "noisy"):
        rows = np.loadtxt(data_folder() / "timings" / f"mlp_{name}.csv.gz", delimiter=",")
        hits, mser, unsteady = [], [], 0
        for noise in rows[1::2, 100:]:  # past each recording's own warm-up
            for shape in SHAPES.values():
                size, length = np.exp(random.uniform(np.log([0.2, 5]), np.log([8, 350])))
                excess = shape(np.arange(len(noise)), size, length, random)
                times = 10 * noise * (1 + excess)
                good = range(length_above(excess, 0.1), int(1.25 * length_above(excess, 0.02)) + 11)
                cut = our_cut(times)
                hits.append(cut in good)
                mser.append(mser5_cut(times) in good)
                unsteady += cut is None
                if np.median(noise[: good.stop]) < 1.1 * np.median(noise[450:]):
                    on_level_noise.append(cut in good)
        everywhere += hits
        detail = f"of {len(hits)}, with {unsteady} not steady; MSER-5 {100 * np.mean(mser):.0f}%"
        yield Figure(f"{name} noise: % hits", 100 * np.mean(hits), detail=detail)
    yield Figure("both: % hits", 100 * np.mean(everywhere), at_least=85)
    what = "where the recording is not itself 10% slow at the start"
    yield Figure(what, 100 * np.mean(on_level_noise), detail=f"of {len(on_level_noise)}")
