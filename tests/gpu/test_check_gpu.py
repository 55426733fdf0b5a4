"""scripts/check-gpu. Only the last test is about a GPU; the others test the check itself."""

import json
import os
import statistics
import subprocess
import sys
import tarfile

import pytest

from tests.testing.programs import BUILD, ROOT, Program

pytestmark = pytest.mark.usefixtures("cuda_module")

SCRIPT = ROOT / "scripts" / "check-gpu"


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    if not (BUILD / "libstepbench_cuda.so").exists():
        pytest.skip("the CUDA module was not built: there is no toolkit")
    folder = tmp_path_factory.mktemp("a pack")
    env = {**os.environ, "STEPBENCH_BUILD": str(BUILD)}
    subprocess.run([SCRIPT, "--pack", folder / "pack.tar.gz"], env=env, check=True)
    subprocess.run(["tar", "xf", "pack.tar.gz"], cwd=folder, check=True)
    return folder / "check-gpu"


def verdicts(folder):
    (path,) = folder.glob("runs/*/report.json")
    report = json.loads(path.read_text())
    return report["verdict"], [check["verdict"] for check in report["checks"]]


def test_the_pack_is_small_and_holds_no_stand_in(pack):
    with tarfile.open(pack.parent / "pack.tar.gz") as archive:
        assert sum(member.size for member in archive) < 40e6
    assert not any(b"STAND_IN" in file.read_bytes() for file in pack.rglob("*") if file.is_file())
    env = {"LD_LIBRARY_PATH": f"{pack}/lib:{pack}/cuda"}
    used = subprocess.run(["ldd", pack / "gpu_known_work"], env=env, capture_output=True, text=True)
    assert str(BUILD) not in used.stdout
    assert f"{pack}/cuda/libcudart" in used.stdout


def test_without_a_gpu_it_says_skipped_and_never_passed(pack, no_gpu, tmp_path):
    check = Program(pack / "check", tmp_path)
    output = check(env=no_gpu).stdout
    assert "check-gpu: skipped" in output
    assert "passed" not in output
    check("--strict", env=no_gpu, status=3)


@pytest.mark.full
def test_its_verdicts_follow_the_evidence(pack, on_stand_in, tmp_path):
    check = on_stand_in(pack / "check")
    check("--python", sys.executable, faults="events_off_percent=30", status=1)
    overall, each = verdicts(tmp_path)
    assert overall == "failed"
    del each[5]  # the gains: the stand-in does a kernel's arithmetic on the host, in its waits
    assert each == ["failed", "passed", "failed", "failed", "passed"] + ["skipped"] * 6
    assert len(list(tmp_path.glob("runs/*/*.cupti"))) == 8


@pytest.mark.full
def test_the_figures_of_a_sound_device_agree(pack, on_stand_in, tmp_path):
    """The paces depend on this machine's speed, so the check's own 2% is not asked of them."""
    on_stand_in(pack / "check")("--python", sys.executable, status=None)
    assert verdicts(tmp_path)[1][:2] == ["passed", "passed"]
    (path,) = tmp_path.glob("runs/*/planted.json")
    planted = json.loads(path.read_text())
    assert statistics.median(p["ours"] / p["expected"] for p in planted["paces"]) == pytest.approx(
        1, abs=0.1
    )
    assert all(abs(p["ours"] - p["expected"]) < 0.15 for p in planted["shares"])


@pytest.mark.hardware
def test_on_a_real_gpu_nothing_fails(pack, no_gpu, tmp_path):
    if not no_gpu:
        pytest.skip("there is no NVIDIA driver")
    Program(pack / "check", tmp_path)()
    if verdicts(tmp_path)[0] == "skipped":
        pytest.skip("there is no GPU")
