"""bench analyze on recorded traces, against the figures that come with them."""

import json
import shutil

import pytest

from tests.testing.programs import check_result, codes, share


def expected(data, folder):
    return json.loads((data / "traces" / folder / "expected.json").read_text())


def oracles(data, trace_format):
    files = expected(data, "gpu")["files"].items()
    found = [(name, entry["oracle"]) for name, entry in files if entry["format"] == trace_format]
    assert found
    return [(data / "traces" / "gpu" / name, oracle) for name, oracle in found]


def counts(device):
    return {"kernel": device["kernels"], "memcpy": device["copies"], "memset": device["memsets"]}


def test_kineto_gpu_traces_are_exact_to_the_nanosecond(bench, data):
    for path, oracle in oracles(data, "kineto"):
        result = bench.result("analyze", path)
        assert counts(result["device"]) == oracle["counts"], path
        assert result["device"]["busy_ns"] == oracle["gpu_busy_union_ns"], path
        assert result["quality"]["kernels_without_launch"] == oracle["gpu_events_without_launch"]
        assert result["device_diagnosis"]["devices"][0]["busy_ns"] == oracle["gpu_busy_union_ns"]
        assert result["source"]["repairs"] == []
        launches = result["device_diagnosis"]["launches"]
        tied = sum(launch["count"] for launch in launches if launch["call"])
        assert tied == sum(oracle["counts"].values()) - oracle["gpu_events_without_launch"]

        names = result["source"]["step_names"]
        steps = [(s["wall_ns"], s["device_busy_ns"]) for s in result["steps"]]
        idle = sum(ns or 0 for ns in result["device_diagnosis"]["idle_ns"].values())
        assert idle == sum(wall - busy for wall, busy in steps)
        if oracle["steps"]:
            assert names == [step["name"] for step in oracle["steps"]]
            assert steps == [(s["wall_ns"], s["gpu_busy_inside_ns"]) for s in oracle["steps"]], path
        else:
            assert names == ["whole trace"]
            assert "no_step_marks" in codes(result)


def test_xplane_gpu_traces_are_exact_within_rounding(bench, data):
    for path, oracle in oracles(data, "xplane"):
        result = bench.result("analyze", path)
        planes = {name: plane for name, plane in oracle["planes"].items() if "counts" in plane}
        devices = {f"/device:GPU:{d['device']}": d for d in result["device_diagnosis"]["devices"]}
        assert devices.keys() == planes.keys()
        for name, plane in planes.items():
            assert counts(devices[name]) == plane["counts"]
            rounding = sum(plane["counts"].values())
            assert abs(devices[name]["busy_ns"] - plane["gpu_busy_union_ps"] / 1000) <= rounding
        if walls := [s["wall_ps"] / 1000 for plane in planes.values() for s in plane["steps"]]:
            assert [s["wall_ns"] for s in result["steps"]] == pytest.approx(walls, abs=1)


def test_a_tf1_timeline_counts_each_gpu_event_once(bench, data):
    for path, oracle in oracles(data, "tf1_timeline"):
        result = bench.result("analyze", path)
        assert counts(result["device"]) == oracle["counts"]
        assert result["device"]["busy_ns"] == oracle["gpu_busy_union_ns"]
        assert result["samples_ns"] == [oracle["trace_span_ns"]]


def test_steps_and_ops_agree_with_each_frameworks_summary(bench, data):
    for name, entry in expected(data, "cpu").items():
        result = bench.result("analyze", data / "traces" / "cpu" / name)
        assert len(result["steps"]) == entry["steps"], name
        if "op_union_us" in entry:  # TF1's summary is of other records than its timeline
            assert result["ledger_ns"]["host_ops"] == entry["op_union_us"] * 1000
            assert result["ops"][0]["self_ns"] >= entry["top_ops"][0]["self_us"] * 1000
            continue
        marks = entry.get("profiler_step_us") or entry["model_run_us"]
        assert result["samples_ns"] == pytest.approx([us * 1000 for us in marks], abs=1)
        for theirs in entry["top_ops"]:
            if theirs["name"] in ("IDLE", "ProfilerStep*"):
                continue
            ours = [op for op in result["ops"] if op["name"] == theirs["name"]]
            # TensorFlow also counts what its input threads did outside every step.
            slack = 0.02 if any(op["background"] for op in ours) else 0
            for key, unit in ("count", "count"), ("self_ns", "self_us"), ("total_ns", "total_us"):
                if unit in theirs:
                    figure = theirs[unit] * (1 if key == "count" else 1000)
                    assert sum(op[key] for op in ours) == pytest.approx(
                        figure, rel=slack, abs=0.5
                    ), (name, theirs)


def test_tensorflow_is_input_bound_only_with_the_naive_pipeline(bench, data):
    naive = bench.result("analyze", data / "traces/cpu/tf_mlp_naive.xplane.pb")
    assert share(naive, "input") == pytest.approx(0.533, abs=0.001)
    assert "highly input-bound" in naive["findings"][0]["message"]
    cached = bench.result("analyze", data / "traces/cpu/tf_mlp_cache_prefetch.xplane.pb")
    assert "input_bound" not in codes(cached)


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("kineto_2021_v100_resnet50_train", "input_bound", "launch_bound"),
        ("kineto_h100_bert_inference", "launch_bound", "copy_heavy"),
        ("kineto_a100_alexnet_memcpy", "copy_heavy", "launch_bound"),
        ("kineto_nccl128_rank0", "exposed_communication", "input_bound"),
    ],
)
def test_findings_fit_what_is_known_of_each_job(bench, data, name, has, lacks):
    found = codes(bench.result("analyze", data / "traces" / "gpu" / f"{name}.json.gz"))
    assert has in found
    assert lacks not in found


def test_two_ranks_of_one_job_give_a_straggler_for_each_step(bench, data, tmp_path):
    (tmp_path / "job").mkdir()
    for rank, name in enumerate("ba"):
        shutil.copy(data / f"traces/gpu/kineto_nccl128_rank{rank}.json.gz", tmp_path / "job" / name)
    job = bench.result("analyze", "job")
    assert [check_result(rank)["name"] for rank in job["ranks"]] == ["b", "a"]
    assert [step["step"] for step in job["stragglers"]] == [551, 552]
    assert "only 2 of 128 ranks" in " ".join(bench("analyze", "job").stdout.split())


def test_the_saved_trace_of_any_input_gives_the_same_ledgers(bench, data, tmp_path):
    for name in (
        "gpu/kineto_h100_bert_inference.json.gz",
        "gpu/tf1_gpu_step.timeline.json",
        "gpu/jax_mi300_conv.xplane.pb",
        "cpu/ort_mlp_predict.json",
    ):
        done = bench("analyze", data / "traces" / name, "--out", "run", "--overwrite", "--json")
        assert json.loads((tmp_path / "run/trace.json").read_text())["traceEvents"]
        first, again = json.loads(done.stdout), bench.result("analyze", "run")
        for key in "steps", "ops", "device", "gaps", "device_diagnosis":
            assert again[key] == first[key], (name, key)


ADVICE = {"float32_gemms", "layout_transposes", "unfused_optimizer", "buffer_broadcasts"}


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("kineto_2021_v100_resnet50_train", {"float32_gemms"}),
        ("kineto_a100_nccl_train", ADVICE - {"float32_gemms"}),
        ("kineto_h100_bert_inference", set()),
    ],
)
def test_kernels_fall_into_families_and_get_only_the_advice_that_fits(bench, data, name, advice):
    result = bench.result("analyze", data / "traces" / "gpu" / f"{name}.json.gz")
    assert ADVICE & set(codes(result)) == advice
    families = {family["name"]: family["ns"] for family in result["kernels"]["families"]}
    assert families.get("other", 0) < 0.02 * sum(families.values())
    assert all(len(kernel["name"]) <= 80 for kernel in result["kernels"]["top"])


def test_a_trace_gets_what_its_events_allow_and_is_told_the_option_for_the_rest(bench, data):
    gpu = data / "traces" / "gpu"
    bert = bench.result("analyze", gpu / "kineto_h100_bert_inference.json.gz")
    assert len([layer for layer in bert["layers"] if layer["type"] == "BertLayer"]) == 4
    assert bert["compute"]["peaks"] == [{"type": "bfloat16", "flops_per_second": 989.5e12}]
    assert bert["memory"]["layer"].endswith("BertLMPredictionHead_0.Linear_0") and not bert["hints"]

    bare = bench.result("analyze", gpu / "kineto_a100_nccl_train.json.gz")
    assert not bare["layers"] and bare["compute"] is None
    assert "with_stack=True" in bare["hints"][0] and "record_shapes=True" in bare["hints"][0]
    printed = bench("analyze", gpu / "kineto_a100_nccl_train.json.gz", "--no-save").stdout
    assert "## backward ##" not in printed.partition("top ops")[2]

    # This one has no strides for its convolutions, which are most of its work.
    old = bench.result("analyze", gpu / "kineto_2021_v100_resnet50_train.json.gz")["compute"]
    assert (old["complete"], old["mfu"], old["bound"]) == (False, None, "")
