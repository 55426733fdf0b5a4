"""The ranks of a job, as they lie on disk."""

import json
import subprocess

import pytest

from tests.testing.made_traces import event


def write_rank(path, rank, world_size=2, states_rank=True):
    """Rank r computes for 1 + r ms."""
    events = [
        event("user_annotation", "ProfilerStep#1", 0, 20_000),
        event("kernel", "gemm", 0, 1000 * (1 + rank), stream=7),
    ]
    job = {"distributedInfo": {"rank": rank, "world_size": world_size}} if states_rank else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**job, "traceEvents": events}))


def busy_ms_by_rank(result):
    return {rank["source"]["rank"]: rank["device"]["busy_ns"] / 1e6 for rank in result["ranks"]}


@pytest.mark.parametrize(
    ("paths", "states_rank"),
    [
        (["rank0.json", "node1/rank1.json"], False),
        (["a.pt.trace.json", "x/y/b.pt.trace.json"], True),
        ([f"rank{r}/plugins/profile/2026_01_0{r}/host.trace.json" for r in (0, 1)], False),
        ([f"{d}/plugins/profile/2026_{d}/host.trace.json" for d in "ab"], True),
        ([f"1700.5-TP-{r}.trace.json" for r in (0, 1)], False),
    ],
)
def test_both_ranks_are_found(bench, tmp_path, paths, states_rank):
    for rank, path in enumerate(paths):
        write_rank(tmp_path / "job" / path, rank, states_rank=states_rank)
    assert busy_ms_by_rank(bench.result("analyze", "job")) == {0: 1, 1: 2}


def test_ranks_of_other_captures_and_other_jobs_do_not_fill_a_gap(bench, tmp_path):
    for rank in 0, 3:
        write_rank(tmp_path / f"job/iteration_20/rank{rank}.json", rank, 8)
    write_rank(tmp_path / "job/iteration_10/rank1.json", 1, 8)
    write_rank(tmp_path / "job/older/smaller/rank2.json", 2, 4)
    result = bench.result("analyze", "job")
    assert busy_ms_by_rank(result) == {0: 1, 3: 4}
    assert "only 2 of 8 ranks are here: ranks 1-2, 4-7 are missing" in " ".join(result["notes"])


def test_a_missing_rank_is_named_beside_a_single_trace_and_without_the_jobs_size(bench, tmp_path):
    write_rank(tmp_path / "one/t.json", 0)
    assert "rank 1 is missing" in " ".join(bench.result("analyze", "one")["notes"])
    for rank in 0, 1, 3:
        write_rank(tmp_path / f"gap/rank{rank}.json", rank, states_rank=False)
    assert "rank 2 is missing" in " ".join(bench.result("analyze", "gap")["notes"])


def test_a_front_end_is_no_rank_whatever_its_name(bench, tmp_path):
    for rank in 0, 1:
        write_rank(tmp_path / f"job/{rank}.json", rank)
    loop = event("python_function", "server.py(3): loop", 0, 90_000)
    (tmp_path / "job/api.json").write_text(json.dumps({"traceEvents": [loop]}))
    result = bench.result("analyze", "job")
    assert busy_ms_by_rank(result) == {0: 1, 1: 2}
    assert "left out api.json" in " ".join(result["notes"])


@pytest.mark.full
def test_zstandard_files_are_read_and_a_cut_one_is_reported(bench, tmp_path):
    paths = [tmp_path / f"job/rank{rank}.pt.trace.json" for rank in (0, 1)]
    for rank, path in enumerate(paths):
        write_rank(path, rank)
    subprocess.run(["zstd", "-q", *paths], check=True)  # which keeps the originals
    assert busy_ms_by_rank(bench.result("analyze", "job")) == {0: 1, 1: 2}
    for path in paths:
        path.unlink()
    assert busy_ms_by_rank(bench.result("analyze", "job")) == {0: 1, 1: 2}
    (tmp_path / "cut").write_bytes(paths[0].with_suffix(".json.zst").read_bytes()[:-20])
    assert "cut short" in bench.error("analyze", "cut")


@pytest.mark.parametrize("name", ["{n}.5-TP-{rank}.trace.json", "rank{rank}_step{n}.json"])
def test_the_latest_of_captures_in_one_folder_is_the_job(bench, tmp_path, name):
    for rank in 0, 1:
        write_rank(tmp_path / "job" / name.format(n=1700, rank=rank), rank + 5, states_rank=False)
        write_rank(tmp_path / "job" / name.format(n=1800, rank=rank), rank, states_rank=False)
    assert busy_ms_by_rank(bench.result("analyze", "job")) == {0: 1, 1: 2}


def test_ascends_folders_give_the_ranks(bench, tmp_path):
    for rank, name in enumerate("ba"):
        folder = tmp_path / "job" / f"{name}_ascend_pt"
        write_rank(folder / "ASCEND_PROFILER_OUTPUT/trace_view.json", rank, states_rank=False)
        (folder / f"profiler_info_{rank}.json").write_text("{}")
    assert busy_ms_by_rank(bench.result("analyze", "job")) == {0: 1, 1: 2}
