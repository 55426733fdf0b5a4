"""Makes the arms of a comparison that share one process, each in surroundings of its own."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from stepbench import _loader
from stepbench._apart import OwnModules, Surroundings
from stepbench._hooks import hooks
from stepbench._loader import Spec
from stepbench._options import Value
from stepbench._session import Session
from stepbench.frameworks import FRAMEWORKS

_of_files: dict[Path, Surroundings] = {}


def as_arm(spec: Spec, of_file: Surroundings | None = None) -> Spec:
    def make(values: Mapping[str, Value]) -> Session:
        own = of_file.copy() if of_file else Surroundings()
        with _setting_up(own):
            session = spec.make(values)
        session.surroundings = own
        return session

    return spec._replace(make=make)


def load_arm(name: str, arguments: tuple[str, ...]) -> Spec:
    """Loads FILE.py:FUNCTION, for a rank of a job."""
    file = Path(name.rpartition(":")[0]).expanduser().absolute()
    of_file = _of_files.setdefault(file, Surroundings(OwnModules()))
    with _setting_up(of_file):
        return as_arm(_loader.load(name, arguments), of_file)


@contextmanager
def _setting_up(surroundings: Surroundings) -> Iterator[None]:
    with ExitStack() as stack:
        hooks.acquire()
        stack.callback(hooks.release)
        hooks.keeps_arms_apart = True
        stack.callback(setattr, hooks, "keeps_arms_apart", False)
        for framework in FRAMEWORKS:
            stack.enter_context(framework.shared_set_up())
        surroundings.enter()
        stack.callback(surroundings.leave)
        yield
