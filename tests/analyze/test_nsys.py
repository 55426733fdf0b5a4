"""Exports of Nsight Systems, and rocprofv3's JSON."""

import gzip
import json
import random
import subprocess

import pytest

from tests.testing.device_files import (
    SECRET,
    Kernel,
    NsysExport,
    nsys_steps,
    random_kernels,
    rocprofv3,
    union_ns,
)
from tests.testing.programs import codes, nsys_program


def export_of(path, kernels, draw):
    export = NsysExport()
    for kernel in kernels:
        export.kernel(kernel)
    return export.write(path, draw.shuffle, page_bytes=512)


WRITERS = {"nsys": export_of, "rocprofv3": lambda path, kernels, _: rocprofv3(path, kernels)}


@pytest.mark.parametrize("name", WRITERS)
def test_busy_time_is_the_union_of_random_kernels_in_any_order(bench, tmp_path, name):
    for seed in range(20):
        draw = random.Random(seed)
        kernels = random_kernels(draw, draw.randrange(1, 200))
        draw.shuffle(kernels)
        result = bench.result("analyze", WRITERS[name](tmp_path / str(seed), kernels, draw))
        assert result["source"]["format"] == name
        assert result["device"]["kernels"] == len(kernels)
        assert result["device"]["busy_ns"] == union_ns(kernels)


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_is_read_or_refused_and_a_cut_one_is_never_called_whole(
    bench, tmp_path, name
):
    draw = random.Random(1)
    whole = WRITERS[name](tmp_path / "whole", random_kernels(draw, 40), draw).read_bytes()
    for trial in range(100):
        cut = trial % 4 == 0
        damaged = bytearray(whole[: draw.randrange(len(whole) - 1)] if cut else whole)
        for _ in range(0 if cut else 3):
            damaged[draw.randrange(len(damaged))] = draw.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        done = bench("analyze", "damaged", "--json", "--no-save", status=None)
        assert done.returncode in (0, 2), done.stderr
        assert SECRET not in done.stdout + done.stderr
        if cut and done.returncode == 0:
            assert "damaged_trace" in codes(json.loads(done.stdout))


def test_an_export_gives_steps_ranks_a_comparison_and_predictions(bench, tmp_path):
    nsys_steps(tmp_path / "job.sqlite", 8, kernel_ns=(4000, 8000))
    job = bench.result("analyze", "job.sqlite")
    assert [len(rank["steps"]) for rank in job["ranks"]] == [8, 8]
    # Both ranks use the same correlation ids.
    assert [rank["device"]["busy_ns"] for rank in job["ranks"]] == [800 * 4000, 800 * 8000]
    assert [rank["quality"]["kernels_without_launch"] for rank in job["ranks"]] == [0, 0]

    for name, length_ns in ("old", 1_000_000), ("new", 2_000_000):
        export = NsysExport()
        for step in range(12):
            start_ns = step * (length_ns + 20_000)
            end_ns = start_ns + 10_000 + length_ns
            export.range(f"iteration {step}", start_ns, end_ns + 10_000)
            export.kernel(Kernel(start_ns + 10_000, end_ns))
            export.call("cudaDeviceSynchronize_v3020", start_ns + 10_000, end_ns + 2000)
        export.write(tmp_path / name)
    assert bench.result("compare", "old", "new")["comparisons"][0]["verdict"] == "slower"
    (prediction,) = bench.result("whatif", "new", "--change", "speed=gemm:2")["what_if"]
    assert prediction["step_ns"] == pytest.approx(1_020_000, rel=0.01)


def test_the_saved_trace_of_a_job_in_one_file_is_that_of_the_rank_shown(bench, tmp_path):
    export = NsysExport()
    for pid, length_ns in (100, 50_000), (101, 90_000):
        export.kernel(Kernel(10_000, 10_000 + length_ns), pid)
    export.write(tmp_path / "node0.sqlite")
    export.write(tmp_path / "node1.sqlite")
    for inputs, ranks in (["node0.sqlite"], 2), (["node0.sqlite", "node1.sqlite"], 4):
        done = bench("analyze", *inputs, "--out", ranks, "--json")
        assert [rank["source"]["rank"] for rank in json.loads(done.stdout)["ranks"]] == [
            *range(ranks)
        ]
        assert bench.result("analyze", ranks)["device"]["busy_ns"] == 90_000


def test_the_export_is_left_as_it_was_whatever_its_name(bench, tmp_path):
    (tmp_path / "in").mkdir()
    path = nsys_steps(tmp_path / "in" / "a?mode=rwc#%41 b.sqlite", 2)
    before = path.read_bytes()
    assert bench.result("analyze", path)["device"]["kernels"] == 200
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def check_no_secret(bench, path, folder):
    done = bench("analyze", path, "--out", folder, "--detail", "--explain", "*")
    assert SECRET not in done.stdout + done.stderr
    files = [file for file in (bench.folder / folder).rglob("*") if file.is_file()]
    assert len(files) > 3
    for file in files:
        assert SECRET.encode() not in file.read_bytes(), file


def test_a_lost_event_is_reported_without_quoting_the_recorder(bench, tmp_path):
    export = NsysExport()
    export.kernel(Kernel(10_000, 20_000))
    message = f"Not all CUDA events might have been collected. Command: train --key {SECRET}"
    export.rows["DIAGNOSTIC_EVENT"].append((2, message, export.global_id(100)))
    export.write(tmp_path / "lossy")
    assert "damaged_trace" in codes(bench.result("analyze", "lossy"))
    check_no_secret(bench, "lossy", "nsys")
    check_no_secret(bench, rocprofv3(tmp_path / "amd", [Kernel(10_000, 20_000)]), "rocprof")


def test_the_environment_in_real_exports_reaches_no_output(bench, data):
    exports = (data / "traces/nsys").glob("*.gz")
    planted = [path for path in exports if SECRET.encode() in gzip.decompress(path.read_bytes())]
    assert planted
    for path in planted:
        check_no_secret(bench, path, path.name)


def test_a_report_without_nsys_gets_the_command_that_exports_it(bench, tmp_path):
    (tmp_path / "my run.nsys-rep").write_bytes(b"NVIDIA Tegra Profiler Report 2026@1\n")
    message = bench.error("analyze", "my run.nsys-rep", env={"PATH": str(tmp_path)})
    assert "nsys export --type sqlite 'my run.nsys-rep'" in message


@pytest.mark.full
def test_a_report_is_exported_by_the_users_nsys(bench, tmp_path):
    """NVIDIA's own exporter, on a report that it recorded here. That needs no GPU."""
    nsys = nsys_program()
    source = """
        #include <nvtx3/nvToolsExt.h>
        #include <unistd.h>
        int main() {
          for (int i = 0; i < 5; ++i) nvtxRangePushA("train_step"), usleep(2000), nvtxRangePop();
        }"""
    (tmp_path / "steps.c").write_text(source)
    headers = nsys.parent / "nvtx/include"
    subprocess.run(["cc", "-I", headers, "steps.c", "-ldl"], cwd=tmp_path, check=True)
    record = [nsys, "profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none", "-o", "report"]
    subprocess.run([*record, "./a.out"], cwd=tmp_path, check=True, capture_output=True, timeout=120)
    (tmp_path / "tmp").mkdir()
    env = {"PATH": f"{nsys.parent}:/usr/bin:/bin", "TMPDIR": str(tmp_path / "tmp")}
    result = bench.result("analyze", "report.nsys-rep", env=env)
    assert len(result["samples_ns"]) == 5
    assert min(result["samples_ns"]) >= 2e6
    assert result["device"] is None
    assert not list((tmp_path / "tmp").rglob("*.sqlite"))
