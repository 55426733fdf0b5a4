"""bench compare --vary git, and the commit that results record."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import stepbench
from tests.python.projects import model, project, with_path
from tests.python.support import PythonBench
from tests.testing.programs import BUILD, ROOT, Program
from tests.testing.repositories import Repository

STEP = "--workload", "model.py:forward"
QUICK = "--budget", "300ms", "--no-trace"


def bench_in(repository):
    return PythonBench(sys.executable, repository.path)


def seen_by_sides(repository, *flags, vary="git=main,.", env=None):
    """What `value` in train.py is on each side."""
    outside = repository.path.parent / "measure.py"
    outside.write_text(
        "import stepbench, train\n"
        "step = stepbench.Workload(int, metrics=lambda: {'value': train.value()})"
    )
    flags = "--workload", f"{outside}:step", "--vary", vary, "--budget", "1s", *flags
    result = bench_in(repository).result("compare", *flags, "--traced-iters", 1, env=env)
    return [arm["metrics"]["value"] for arm in result["arms"]]


def test_two_commits_are_compared_whatever_the_working_tree_holds(tmp_path):
    repository = project(tmp_path / "p", {"model.py": model()})
    old = repository.git("rev-parse", "HEAD")
    repository.git("checkout", "-b", "work")
    new = repository.commit({"model.py": model(5), ".gitattributes": "model.py export-ignore"})
    repository.git("worktree", "add", tmp_path / "other", "main")
    repository.write({"model.py": "staged"})
    repository.git("add", "model.py")
    repository.write({"model.py": "not even Python"})
    before = repository.contents()
    flags = "--vary", "git=main,HEAD", "--fail-if-slower", "50%"
    result = bench_in(repository).result("compare", *STEP, *flags, status=3)
    assert [(arm["name"], arm["git"]["commit"]) for arm in result["arms"]] == [
        ("git=main", old),
        ("git=HEAD", new),
    ]
    assert result["comparisons"][0]["lines"][0]["name"] == "model.py:7"
    assert repository.contents() == before


FINDER = """
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "package":
            return importlib.util.spec_from_file_location(name, {file!r})
sys.meta_path.insert(0, Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder", "links", "worktree", "copy"])
def test_each_side_imports_its_own_package_however_that_is_installed(tmp_path, install):
    train = """
        import subprocess, sys, package.part
        def value():
            child = [sys.executable, "-c", "import package.part; print(package.part.N)"]
            return 10 * package.part.N + int(subprocess.check_output(child))
    """
    files = {"train.py": train, "src/package/__init__.py": "", "src/package/part.py": "N = 1"}
    repository = project(tmp_path / "p", files)
    if install == "worktree":
        repository.git("worktree", "add", tmp_path / "other")
    repository.write({"src/package/part.py": "N = 2", ".gitignore": "build"})
    site = Repository(tmp_path / "site-packages")
    source = (tmp_path / "other" if install == "worktree" else repository.path) / "src"
    if install == "links":  # as setuptools makes them in its strict mode
        (repository.path / "build/package").mkdir(parents=True)
        for file in (source / "package").iterdir():
            (repository.path / "build/package" / file.name).symlink_to(file)
        source = repository.path / "build"
    if install in ("path", "links", "worktree"):
        site.write({"sitecustomize.py": f"import sys; sys.path.append({str(source)!r})"})
    elif install == "finder":
        site.write({"sitecustomize.py": FINDER.format(file=f"{source}/package/__init__.py")})
    else:
        site.write({"package/__init__.py": "", "package/part.py": "N = 9"})
        origin = json.dumps({"url": repository.path.as_uri(), "dir_info": {}})
        record = "package/__init__.py,,\npackage/part.py,,\n"
        site.write({"p-1.dist-info/direct_url.json": origin, "p-1.dist-info/RECORD": record})
    assert seen_by_sides(repository, env=with_path(site.path)) == [11, 22]


def test_sides_have_their_own_builds_and_submodules_and_share_ignored_data(tmp_path):
    library = Repository(tmp_path / "library")
    library.commit({"number": "1"})
    train = """
        def value():
            return int("".join(open(name).read() for name in ("built", "sub/number", "data/n")))
    """
    files = {"train.py": train, "source": "3", ".gitignore": "built\ndata\n", "data/n": "7"}
    repository = project(tmp_path / "p", files)
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "sub")
    repository.commit({})
    Repository(repository.path / "sub").commit({"number": "2"})
    repository.write({"source": "4", "built": "9"})
    before = repository.contents()
    assert seen_by_sides(repository, "--build", "cp source built") == [317, 427]
    assert repository.contents() == before
    flags = "compare", *STEP, "--vary", "git=main,.", "--build", "grep 3 source", "--no-save"
    assert "status 1 for the working tree" in bench_in(repository)(*flags, status=1).stderr


def test_without_a_build_no_side_falls_back_from_its_compiled_code(tmp_path):
    script = "try:\n import native\nexcept ImportError:\n pass\ndef forward(): pass"
    repository = project(tmp_path / "p", {"model.py": script, ".gitignore": "*.so\n"})
    repository.write({"native.so": "built from the working tree"})
    flags = "compare", *STEP, "--vary", "git=main,.", "--no-save"
    assert "native is compiled" in bench_in(repository)(*flags, status=1).stderr


def test_a_workload_of_another_repository_is_refused(tmp_path):
    project(tmp_path / "other", {"model.py": model()})
    flags = "compare", "--workload", "../other/model.py:forward", "--vary", "git=main,."
    assert "another repository" in bench_in(project(tmp_path / "p")).error(*flags)


def test_a_cpp_program_is_built_for_each_side(tmp_path):
    def script(rows):
        return f'#!/bin/sh\nexec {BUILD}/bench "$@" --arm-set=0=rows={rows}\n'

    repository = project(tmp_path / "p", {"source": script(100)})
    repository.write({"source": script(1000)})
    bench = Program(BUILD / "bench", repository.path)
    flags = "compare", "--workload", "matmul", "--vary", "git=main,.", "--fail-if-slower", "50%"
    assert "--build COMMAND" in bench.error(*flags)
    build = "--build", "install source program", "--program", "program"
    result = bench.result(*flags, *build, status=3)
    assert [arm["parameters"]["rows"] for arm in result["arms"]] == [100, 1000]


def test_a_workload_that_is_new_is_listed_and_one_that_neither_side_has_is_refused(tmp_path):
    repository = project(tmp_path / "p")
    repository.write({"model.py": model()})
    flags = "--vary", "git=main,.", "--fail-if-slower", "5%"
    result = bench_in(repository).result("compare", *STEP, *flags)
    assert [(each["name"], each["side"]) for each in result["unpaired"]] == [(STEP[1], "new")]
    typo = "--workload", "model.py:foward"
    assert "did you mean 'forward'" in bench_in(repository).error("compare", *typo, *flags)


@pytest.mark.parametrize("revision", ["main", "origin/main", "HEAD~1", "main~0", "hash"])
def test_a_shallow_clone_gets_a_command_that_works(tmp_path, revision):
    origin = project(tmp_path / "origin", {"model.py": model()})
    commit = origin.commit({})
    origin.git("checkout", "-b", "work")
    origin.commit({"model.py": model(2)})
    origin.git("clone", "--depth=1", origin.path.as_uri(), tmp_path / "clone")
    clone = Repository(tmp_path / "clone")
    revision = commit if revision == "hash" else revision
    flags = "compare", *STEP, "--vary", f"git={revision},HEAD", *QUICK
    command = bench_in(clone).error(*flags).partition("run: ")[2]
    subprocess.run(command, shell=True, cwd=clone.path, check=True, capture_output=True)
    assert bench_in(clone).result(*flags)["arms"][0]["git"]["commit"] == commit


def test_a_signal_during_a_build_ends_it_and_removes_the_copies(tmp_path):
    repository = project(tmp_path / "p", {"model.py": model()})
    (tmp_path / "tmp").mkdir()
    build = f"sleep 100 & echo $! >{tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; wait"
    command = bench_in(repository).command("compare", *STEP, "--vary=git=main,.", "--build", build)
    before = repository.contents()
    env = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    process = subprocess.Popen(command, cwd=repository.path, env=env)
    while not (tmp_path / "pid").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 1
    assert not list((tmp_path / "tmp").iterdir()) and repository.contents() == before


def test_git_bisect_finds_a_planted_regression_past_a_broken_commit(tmp_path):
    repository = project(tmp_path / "p", {"model.py": model()})
    good = repository.git("rev-parse", "HEAD")
    texts = [model(), model(), "broken(", model(), model(5), model(5), model(5)]
    commits = [repository.commit({"model.py": text}) for text in texts]
    (tmp_path / "bench").write_text(f'#!/bin/sh\nexec {sys.executable} -m stepbench "$@"\n')
    (tmp_path / "bench").chmod(0o755)
    repository.git("bisect", "start", "HEAD", good)
    script = "sh", ROOT / "examples/gate/bisect.sh", good, STEP[1], "50%"
    output = repository.git("bisect", "run", "env", f"PATH={tmp_path}:{os.defpath}", *script)
    assert f"{commits[4]} is the first bad commit" in output
    assert f"skip {commits[2]}" in repository.git("bisect", "log")


def test_every_live_result_records_its_commit_and_whether_the_tree_was_dirty(tmp_path, monkeypatch):
    def states():
        quick = {"trace": False}
        with stepbench.Profiler((1, 2), out=tmp_path / "loop", overwrite=True) as profiler:
            for _ in range(4):
                profiler.step()
        results = (
            stepbench.run(int, 1, 2, **quick),
            stepbench.compare(int, str, budget=0.01, **quick),
            stepbench.latency(int, duration=0.01, warmup=1, **quick),
            profiler.result,
        )
        return [result.to_dict()["git"] for result in results]

    assert states() == [None] * 4
    repository = project(tmp_path / "p", {"model.py": model()})
    commit = repository.git("rev-parse", "HEAD")
    flags = "--workload", "p/model.py:forward", "--iters", 2, "--no-trace"
    assert PythonBench(sys.executable, tmp_path).result(*flags)["git"]["commit"] == commit
    monkeypatch.chdir(repository.path)
    assert states() == [{"commit": commit, "dirty": False}] * 4
    repository.write({"model.py": ""})
    assert states() == [{"commit": commit, "dirty": True}] * 4
