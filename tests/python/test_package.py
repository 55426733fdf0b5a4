"""The package as pip installs it. One build serves all tests: a wheel, from a local git URL."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.python.support import python
from tests.testing.programs import ROOT, Program

pytestmark = pytest.mark.full


def call(*command, **options):
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
    for command in ("init",), ("add", "."), (*identity, "commit", "-m", "source"):
        call("git", *command, cwd=source)
    # Unoptimised and in large batches, it builds in half the time.
    defines = "CMAKE_CXX_FLAGS_RELEASE=-O0", "STEPBENCH_BATCH_SIZE=48"
    quick = [f"--config-settings=cmake.define.{define}" for define in defines]
    call(sys.executable, "-m", "pip", "wheel", *quick, "-w", folder, f"git+file://{source}")
    shutil.rmtree(source)
    (built,) = folder.glob("stepbench-*.whl")
    return built


@pytest.fixture(scope="module")
def environment(wheel):
    folder = wheel.parent / "environment"
    call(sys.executable, "-m", "venv", folder)
    call(folder / "bin" / "pip", "install", "--no-index", wheel)
    return folder


@pytest.fixture(autouse=True)
def without_the_build_tree(in_own_folder, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")


def test_the_wheel_holds_only_the_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert all(name.startswith(("stepbench/", "stepbench-")) for name in names)
    assert not [name for name in names if name.endswith((".hpp", ".cmake"))]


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
