"""The package as pip installs it. All tests share one run of scripts/wheel, on a git URL."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.package.tools import call, copy_sources
from tests.python.projects import TESTS, model, project
from tests.python.support import python
from tests.testing.programs import ROOT, Program
from tests.testing.repositories import Repository

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = Repository(folder / "source")
    copy_sources(ROOT, source.path)
    source.commit({})
    # Unoptimised and in large batches, it builds in half the time.
    quick = "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0", "-Ccmake.define.STEPBENCH_BATCH_SIZE=48"
    call(ROOT / "scripts/wheel", "--out", folder, "--from", f"git+{source.path.as_uri()}", *quick)
    shutil.rmtree(source.path)
    (built,) = folder.glob("stepbench-*.whl")
    return built


@pytest.fixture(scope="module")
def environment(wheel):
    folder = wheel.parent / "environment"
    call(sys.executable, "-m", "venv", folder)
    call(folder / "bin/pip", "install", "--no-index", wheel, env={"PATH": str(folder / "bin")})
    (folder / "bin/git").symlink_to(shutil.which("git"))
    return folder


@pytest.fixture(autouse=True)
def without_the_build_tree_or_a_compiler(in_own_folder, environment, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    monkeypatch.setenv("PATH", str(environment / "bin"))


def test_the_wheel_holds_only_the_package_its_libraries_and_their_licences(wheel):
    assert "-manylinux" in wheel.name
    archive = zipfile.ZipFile(wheel)
    names = archive.namelist()
    assert all(name.startswith(("stepbench/", "stepbench-", "stepbench.libs/")) for name in names)
    assert not [name for name in names if name.endswith((".hpp", ".cmake"))]
    (listing,) = (name for name in names if name.endswith("THIRD-PARTY.txt"))
    listed = re.findall(r"^([\w-]+): ", archive.read(listing).decode(), re.M)
    bundled = re.findall(r"stepbench\.libs/(\w+)", " ".join(names))
    assert {"libfmt", "libdw", "libelf"} <= set(bundled) <= set(listed)
    manual = (ROOT / "docs/installing.md").read_text()
    for name in listed:
        assert archive.read(listing.replace("THIRD-PARTY", name)) and name in manual


def test_the_sdist_holds_every_source(wheel):
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    tracked = set(call("git", "ls-files", cwd=ROOT).splitlines())
    assert tracked <= packed
    assert not [name for name in packed if name.startswith(("build/", ".deps", ".venv"))]


def test_the_cards_command_loads_only_the_libraries_that_every_linux_has(environment, tmp_path):
    card = "--workload", "mnist_mlp", "--warmup", 5, "--iters", 100
    done = Program(environment / "bin/bench", tmp_path)(*card, env={"LD_DEBUG": "libs"})
    assert "ledger" in done.stdout and list(tmp_path.glob("runs/*/report.html"))
    loaded = re.findall(r"calling init: (\S+)", done.stderr)
    assert any(path.startswith(str(environment)) and "libdw" in path for path in loaded)
    ours = "libfmt|libdw|libelf|libisal|libzstd|libsqlite|libcsv|libunistring|stepbench"
    outside = [path for path in loaded if not path.startswith(str(environment))]
    assert not [path for path in outside if re.search(ours, os.path.basename(path))]


def test_the_github_example_fails_a_slow_pull_request_of_an_editable_package(wheel, tmp_path):
    metadata = '[project]\nname = "model"\nversion = "1"\n[tool.setuptools]\n'
    metadata += 'packages = ["model"]\npackage-dir = {model = "source/net"}\n'
    metadata += '[tool.pytest.ini_options]\nfilterwarnings = ["error"]\n'
    files = {"pyproject.toml": metadata, "source/net/__init__.py": model(), "test_a.py": TESTS}
    origin = project(tmp_path / "origin", files)
    origin.commit({"source/net/__init__.py": model(5)})
    workflow = (ROOT / "examples/gate/benchmarks.yml").read_text()
    depth = re.search(r"fetch-depth: (\d+)", workflow)[1]
    origin.git("clone", f"--depth={depth}", origin.path.as_uri(), tmp_path / "job")
    summary = tmp_path / "summary"
    summary.touch()
    env = os.environ | {"STEPBENCH_WHEEL": str(wheel), "GITHUB_STEP_SUMMARY": str(summary)}
    install, gate = re.findall(r"- run: (.*)", workflow)
    call("/bin/sh", "-c", install, cwd=tmp_path / "job", env=env)
    done = subprocess.run(gate, shell=True, cwd=tmp_path / "job", env=env, capture_output=True)
    assert done.returncode == 1, done.stdout + done.stderr
    assert r"Slower by more than 5%: test\_a.py::test\_forward" in summary.read_text()
    assert "<failure" in (tmp_path / "job/benchmarks.xml").read_text()


def test_the_installed_package_measures_a_step(environment):
    source = "import stepbench; print(stepbench.__file__, stepbench.run(int, 1, 5, traced_iters=5))"
    report = python(source, environment / "bin" / "python")
    assert report.startswith(str(environment)) and "ledger" in report


def test_the_installed_command_is_the_whole_of_bench(environment, bench, tmp_path):
    installed = Program(environment / "bin" / "bench", tmp_path)
    assert installed("--help").stdout == bench("--help").stdout
    (tmp_path / "train.py").write_text("def step(): pass")
    quick = "--warmup", 1, "--iters", 3, "--traced-iters", 3
    assert installed.result("--workload", "train.py:step", *quick)["complete"]
    assert installed.result("--config", "mnist_mlp", *quick)["ops"]


def test_the_installed_package_is_typed(environment, tmp_path):
    (tmp_path / "user.py").write_text("import stepbench\nstepbench.run(int, iters=2.5).to_dict()")
    interpreter = environment / "bin" / "python"
    command = (
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--python-executable",
        interpreter,
        "user.py",
    )
    (error,) = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()[:-1]
    assert 'Argument "iters"' in error
