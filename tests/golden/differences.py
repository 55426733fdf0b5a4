"""Compares an earlier JSON document with a later one, which may have more keys."""

import math


def differences(earlier, later, path="", tolerance=0.0):
    """Yields a line for each value of `earlier` that `later` lacks or has changed.

    Integers must be equal. Fractions may differ by `tolerance`, as a share of their size.
    """
    if isinstance(earlier, dict) and isinstance(later, dict):
        for key, value in earlier.items():
            if key in later:
                yield from differences(value, later[key], f"{path}.{key}", tolerance)
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(earlier, list) and isinstance(later, list) and len(earlier) == len(later):
        for index, pair in enumerate(zip(earlier, later, strict=True)):
            yield from differences(*pair, f"{path}[{index}]", tolerance)
    elif not same(earlier, later, tolerance):
        yield f"{path} was {earlier!r:.200}, and is {later!r:.200}"


def same(earlier, later, tolerance):
    types = {type(earlier), type(later)}
    if float in types and types <= {int, float}:
        return math.isclose(earlier, later, rel_tol=tolerance, abs_tol=tolerance)
    return len(types) == 1 and earlier == later
