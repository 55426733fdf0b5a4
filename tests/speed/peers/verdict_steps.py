"""Steps with a known truth, for verdicts.py. As a script, it compares identical ones."""

import itertools
import json
import sys

import stepbench


@stepbench.setup
def periodic(every=5, costly=False):
    """A step of about 0.3 ms. With `costly`, one in `every` does enough more to add 10% to all."""
    calls = itertools.count(1)

    def step():
        tenths = 10 + (every if next(calls) % every == 0 and costly else 0)
        for _ in range(tenths):
            sum(range(2000))

    return step


def adder(length):
    import numpy as np

    a, b, out = (np.ones(length) for _ in range(3))
    return lambda: np.add(a, b, out=out)


if __name__ == "__main__":
    verdicts, kept = [], []
    for trial in range(int(sys.argv[1])):
        length = (2_000, 20_000, 20_000, 200_000)[trial % 4]
        kept += adder(length), adder(length)  # so that the next arrays lie elsewhere
        result = stepbench.compare(*kept[-2:], budget=0.5, trace=False)
        verdicts.append(result.to_dict()["comparisons"][0]["verdict"])
    print(json.dumps(verdicts))
