"""Writes expected/ again from the current build: .venv/bin/python -m tests.golden [CASE...]

Run it after a change that is meant to alter results, and read the diff before you commit it.
"""

import json
import sys

from tests.golden.cases import EXPECTED, NAMES, measure, pinned


def layout(value, indent=""):
    """JSON for reading diffs: what is short, or is a list of numbers, stays on one line."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= 200 or "{" not in text[1:]:
        return text
    inner = indent + " "
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(key)}: {layout(value[key], inner)}" for key in sorted(value)]
    elif isinstance(value, list):
        lines = [inner + layout(item, inner) for item in value]
    else:
        return text
    return f"{text[0]}\n" + ",\n".join(lines) + f"\n{indent}{text[-1]}"


if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"no case {', '.join(unknown)}; there are {', '.join(NAMES)}")
for name in sys.argv[1:] or NAMES:
    result = json.loads(json.dumps(pinned(measure(name)), sort_keys=True))
    (EXPECTED / f"{name}.json").write_text(layout(result) + "\n", encoding="utf-8")
