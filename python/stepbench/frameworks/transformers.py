"""Hugging Face's `generate`, which asks its stopping criteria after each token."""

import sys
from collections.abc import Callable
from typing import Any

from stepbench import _core
from stepbench._patching import patched
from stepbench.frameworks.base import Framework, Hook, Private

_MODULE = "transformers.generation.stopping_criteria"
_CRITERIA = Private(_MODULE, "StoppingCriteriaList", "timing generate's tokens", _MODULE)


class Transformers(Framework):
    name = "transformers"
    title = "Transformers"
    privates = (_CRITERIA,)

    def hooks(self) -> dict[str, Callable[[], Hook | None]]:
        return {"tokens": _watch_tokens}


def _watch_tokens() -> Hook | None:
    if (criteria := _CRITERIA.get()) is None:
        return None
    ask = criteria.__call__

    def ask_after_token(self: Any, input_ids: Any, *args: Any, **kwargs: Any) -> Any:
        if _core.runs_steps():
            if input_ids.is_cuda:  # generate waits for the answer in any case
                sys.modules["torch"].cuda.current_stream(input_ids.device).synchronize()
            _core.token_ready()
        return ask(self, input_ids, *args, **kwargs)

    return patched(criteria, "__call__", ask_after_token)
