"""Runs the benchmarks: every module here that has a `measure(options)`, which yields Figures.

A module's `NEEDS` lists the set-up calls that scripts/speed makes for it.
"""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path


def benchmarks():
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {n: importlib.import_module(f"tests.speed.{n}") for n in names if n != "__main__"}
    return {name: module for name, module in modules.items() if hasattr(module, "measure")}


def main():
    known = benchmarks()
    parser = argparse.ArgumentParser(prog="scripts/speed")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--list", action="store_true", help="show the benchmarks")
    parser.add_argument("--trials", type=int, help="repeat each figure this often instead")
    parser.add_argument("--needs", action="store_true", help=argparse.SUPPRESS)
    if "--needs" in sys.argv and {"-h", "--help", "--list"} & set(sys.argv):
        return 0
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")

    missed = 0
    for name in options.names or known:
        module = known[name]
        if options.needs:
            print(*getattr(module, "NEEDS", []), sep="\n")
            continue
        print(f"{name}: {module.__doc__.splitlines()[0]}", flush=True)
        for figure in [] if options.list else module.measure(options):
            print(f"  {figure}", flush=True)
            missed += figure.met is False
    return 3 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
