"""What the callbacks for the Hugging Face Trainer and for Lightning share."""

import os
from pathlib import Path

from stepbench._core import Result
from stepbench._profiler import Profiler, window_of


class TrainerRuns:
    """Reports on the optimizer steps from first to last of `steps`, counted from 0.

    Each call that trains gets its own report: the first in `out`, later ones in folders below it.
    """

    def __init__(
        self,
        steps: int | tuple[int, int] | None = None,
        *,
        out: str | os.PathLike[str] | None = None,
        save: bool = True,
        overwrite: bool = False,
        quiet: bool = False,
    ) -> None:
        self._window = window_of(steps)
        self._out = None if out is None else Path(out)
        self._save, self._overwrite, self._quiet = save, overwrite, quiet
        self._calls = 0
        self._profiler: Profiler | None = None

    @property
    def result(self) -> Result | None:
        """That of the latest call, from the moment its window closes."""
        return self._profiler.result if self._profiler else None

    def close(self) -> None:
        """Reports on the steps so far."""
        if self._profiler:
            self._profiler.close()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_profiler": None, "_training": None, "_patches": None}

    def _begin(self, name: str, total_steps: float) -> None:
        self.close()
        self._calls += 1
        out = self._out / f"train-{self._calls}" if self._out and self._calls > 1 else self._out
        window, total = self._window, int(min(total_steps, 2**62))
        if window is None and 0 < total < 50:  # the usual window would never close
            window = (total * 3 // 5, total - 1)
        self._profiler = Profiler(
            window,
            out=out,
            name=name,
            save=self._save,
            overwrite=self._overwrite,
            quiet=self._quiet,
        )
        if total > 0:
            self._profiler.expect_steps(total)

    def _start_afresh(self, name: str | None = None) -> None:
        """The time since the last step was no part of a step."""
        if self._profiler:
            self._profiler.discard(name)
            self._profiler.resume()
