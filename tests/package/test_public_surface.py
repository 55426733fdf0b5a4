"""What we install: the headers, the exported symbols and the version."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.package.tools import attempt, cached, call
from tests.testing.programs import BUILD, Program

HERE = Path(__file__).parent
DOCUMENTED_HEADERS = [
    "stepbench/stepbench.hpp",
    "stepbench/google_benchmark.hpp",
    "stepbench/harness/run_options.hpp",
    "stepbench/harness/analysis/analyze.hpp",
    "stepbench/tracers/formats/read_trace.hpp",
    "stepbench/workloads/pipeline/pipeline.hpp",
    "stepbench/report/html/html.hpp",
    "stepbench/report/tensorboard/profile.hpp",
]

# A mangled name in namespace stepbench, or one of our C entry points.
OUR_SYMBOL = re.compile(r"_Z(T[A-Z]|Thn\d+_|GVZ?|Z)?N[KRO]*9stepbench|stepbench_|PyInit__core$")
# ITT, NVTX and CUDA fix the names of the functions that our injection modules implement.
INJECTED_SYMBOL = re.compile(r"__itt_|InitializeInjection")
# The standard library's types may appear in our signatures. No other library's may.
ALLOWED_NAMESPACES = {"stepbench", "std", "__gnu_cxx"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    call("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def installed_headers(prefix):
    return sorted(file for file in (prefix / "include").rglob("*") if file.is_file())


def compile_header(prefix, *arguments):
    compiler = cached("CMAKE_CXX_COMPILER")
    return attempt(compiler, "-std=c++20", "-xc++", f"-I{prefix / 'include'}", *arguments)


def exported(library, *flags):
    lines = call("nm", "-D", "--defined-only", *flags, library).splitlines()
    return [line.split(maxsplit=2)[2] for line in lines]


def namespaces_in(symbol):
    """The outermost namespaces that a demangled name mentions."""
    return set(re.findall(r"(?<![\w:])(\w+)::", symbol)) - {"const"}  # as in f() const::local


def test_the_installed_headers_are_the_documented_ones_and_what_they_include(prefix):
    listed = compile_header(prefix, "-MM", *(prefix / "include" / h for h in DOCUMENTED_HEADERS))
    assert listed.returncode == 0, listed.stderr
    needed = {Path(word) for word in listed.stdout.split() if word.endswith(".hpp")}
    assert installed_headers(prefix) == sorted(needed)


def test_no_installed_header_needs_another_library(prefix):
    foreign = {
        (header.name, name)
        for header in installed_headers(prefix)
        for name in re.findall(r'#\s*include [<"](.*)[>"]', header.read_text())
        if not re.fullmatch(
            r"stepbench/.*|[a-z_]+|(linux|sys)/.*|(unistd|fcntl)\.h|x86intrin\.h", name
        )
    }
    assert foreign == {("google_benchmark.hpp", "benchmark/benchmark.h")}


@pytest.mark.full
def test_each_installed_header_compiles_alone(prefix):
    def errors_of(header):
        flags = "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"
        done = compile_header(prefix, *flags, "-include", header, os.devnull)
        return done.stderr[:1000] if done.returncode else ""

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = list(pool.map(errors_of, installed_headers(prefix)))
    assert len(errors) > len(DOCUMENTED_HEADERS)
    assert not any(errors), "\n".join(filter(None, errors))


def test_no_library_exports_a_symbol_of_a_third_party(prefix):
    libraries = [*prefix.rglob("*.so"), *BUILD.glob("python/stepbench/_core*.so")]
    assert {"libstepbench.so", "libstepbench_inject.so"} <= {each.name for each in libraries}
    for library in libraries:
        ours = INJECTED_SYMBOL if library.name.startswith("libstepbench_inject") else OUR_SYMBOL
        symbols = exported(library)
        assert symbols, library
        assert [s for s in symbols if not ours.match(s) and not OUR_SYMBOL.match(s)] == [], library
        names = exported(library, "--demangle")
        foreign = [name for name in names if namespaces_in(name) - ALLOWED_NAMESPACES]
        assert not foreign, f'mark these [[gnu::visibility("hidden")]] in {library.name}: {foreign}'


def test_the_soname_changes_with_each_release(prefix, bench):
    (library,) = prefix.rglob("libstepbench.so")
    version = bench("--version").stdout.split()[-1]
    assert f"soname: [libstepbench.so.{version}]" in call("readelf", "-d", library)


@pytest.mark.parametrize(("wanted", "found"), [("0.1", True), ("0.2", True), ("99", False)])
def test_find_package_accepts_this_release_for_an_earlier_one(prefix, tmp_path, wanted, found):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\n"
        f"find_package(stepbench {wanted} REQUIRED)\n"
    )
    done = attempt("cmake", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", ".", cwd=tmp_path)
    assert (done.returncode == 0) == found, done.stderr
    assert found or "compatible with requested version" in " ".join(done.stderr.split())


@pytest.mark.full
def test_a_program_that_uses_every_documented_name_builds_and_runs(prefix, tmp_path):
    call("cmake", "-S", HERE, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("ninja", "-C", tmp_path, "-j2", "documented_api", "documented_suite")
    program = Program(tmp_path / "documented_api", tmp_path)
    assert "input stage 'files' failed" in program().stdout
    result = program.result("--workload", "sort", "--set", "size=50", "--warmup", 1, "--iters", 3)
    assert {op["name"] for op in result["ops"]} == {"fill", "sort"}
    suite = call(tmp_path / "documented_suite")
    assert "mnist_mlp/batch:32" in suite and "input_ns" in suite and "my_step" in suite
