"""A user's rules, and what is said about events that no rule knows."""

import fnmatch
import json
import random
import re

import pytest

from tests.testing.made_traces import event, write
from tests.testing.programs import ROOT, codes


def npu_trace(path, gather_us=300):
    events = [{"ph": "M", "name": "process_name", "pid": 9, "args": {"name": "NPU 0"}}]
    for step in range(8):
        at = (700 + gather_us) * step
        events += [
            event("user_annotation", f"serve batch {step}", at, 700 + gather_us),
            event("cpu_op", "wait_for_npu", at, 700 + gather_us),
            {**event("npu_op", "matmul", at, 600), "pid": 9},
            {**event("npu_op", "my_gather_8", at + 600, gather_us), "pid": 9},
        ]
    return write(path, events)


@pytest.fixture
def rules(tmp_path):
    """The example in the docs."""
    text = re.search(r"```json\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.DOTALL)[1]
    (tmp_path / "rules.json").write_text(text)
    return "--rules", "rules.json"


def test_unknown_events_are_named_and_leave_the_device_rows_unmeasured(bench, tmp_path):
    result = bench.result("analyze", npu_trace(tmp_path / "t"))
    (unknown,) = result["source"]["unknown"]
    assert (unknown["category"], unknown["process"]) == ("npu_op", "NPU 0")
    assert unknown["share"] == pytest.approx(0.9)
    assert "unknown_events" in codes(result)
    assert [result["ledger_ns"][row] for row in ("device_ops", "transfer")] == [None, None]


def test_a_users_rules_reach_analyze_compare_and_whatif(bench, tmp_path, rules):
    old, new = npu_trace(tmp_path / "old"), npu_trace(tmp_path / "new", 900)
    result = bench.result("analyze", old, *rules)
    rows = {row: ns / 8000 for row, ns in result["ledger_ns"].items() if ns}
    assert rows == {"device_ops": 600, "collective": 300, "wait": 100}
    assert result["source"]["unknown"] == []
    assert bench.result("compare", old, new, *rules)["comparisons"][0]["ratio"] == pytest.approx(
        1.6
    )
    assert "marks no steps" in bench.error("whatif", old)
    assert "does not link most of the device's work" in bench.error("whatif", old, *rules)


def test_explain_names_the_rule_that_classed_an_event(bench, tmp_path, rules):
    path = npu_trace(tmp_path / "t")
    result = bench.result("analyze", path, *rules, "--explain", "my_*")
    (explained,) = result["source"]["explained"]
    assert (explained["name"], explained["is"], explained["count"]) == (
        "my_gather_8",
        "collective",
        8,
    )
    assert (
        explained["rules"][-1] == 'rules.json, rule 2: {"kernel": "my_gather*", "is": "collective"}'
    )
    assert "no event is named 'other'" in bench("analyze", path, "--explain", "other").stdout


def test_rules_reclass_the_spans_of_a_saved_run(bench, tmp_path):
    bench("--workload", "mnist_mlp", "--warmup", 1, "--iters", 3, "--out", "run")
    before = bench.result("analyze", "run")
    op = next(op for op in before["ops"] if op["category"] == "host_ops")
    (tmp_path / "r").write_text(json.dumps([{"name": op["name"], "is": "collective"}]))
    after = bench.result("analyze", "run", "--rules", "r")
    assert after["ledger_ns"]["collective"] == op["self_ns"]


def test_the_printed_rules_are_a_file_of_rules(bench, tmp_path):
    printed = bench("rules").stdout
    (tmp_path / "all.json").write_text(printed)
    assert json.loads(bench("rules", "--rules", "all.json").stdout) == 2 * json.loads(printed)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[{"kernel": "a", "is": "copy"}, {"kernal": "a", "is": "copy"}]', ["rule 2", "kernal"]),
        ('[{"kernel": "a", "is": "step"}]', ["rule 1", "step", "collective"]),
        ('[{"kernel": "a"}]', ["rule 1", "two texts"]),
        ('{"kernel": "a", "is": "copy"}', ["expected a list"]),
        ("[" + " " * 2**20 + "]", ["1.00 MiB"]),
    ],
    ids=["subject", "class", "half", "no list", "too large"],
)
def test_a_bad_file_of_rules_is_refused_with_its_cause(bench, tmp_path, text, words):
    (tmp_path / "r.json").write_text(text)
    message = bench.error("analyze", npu_trace(tmp_path / "t"), "--rules", "r.json")
    assert all(word in message for word in ["r.json", *words]), message


def test_the_first_of_random_patterns_that_matches_decides(bench, tmp_path):
    draw = random.Random(1)
    names = sorted({"".join(draw.choices("xyz", k=draw.randrange(1, 7))) for _ in range(40)})
    write(tmp_path / "t", [event("cpu_op", name, 10 * i, 5) for i, name in enumerate(names)])
    for _ in range(30):
        patterns = ["".join(draw.choices("xyz**", k=draw.randrange(1, 6))) for _ in range(3)]
        rules = list(zip(patterns, ["wait", "compile", "transfer"], strict=True))
        (tmp_path / "r").write_text(json.dumps([{"name": p, "is": row} for p, row in rules]))
        ops = bench.result("analyze", "t", "--rules", "r")["ops"]
        assert {op["name"]: op["category"] for op in ops} == {
            name: next((row for p, row in rules if fnmatch.fnmatchcase(name, p)), "host_ops")
            for name in names
        }


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("void multimem_all_reduce_kernel<c10::BFloat16, 16>(...)", "collective"),
        ("void vllm::cross_device_reduce_1stage<__half, 8>(...)", "collective"),
        ("two_shot_all_reduce_kernel_inplace", "collective"),
        ("void deep_ep::internode::combine<false, 8>(...)", "collective"),
        ("ppermute.3", "collective"),
        ("void deep_ep::layout::get_dispatch_layout<256>(...)", "device_ops"),
        ("triton_poi_fused_all_reduce_add_0", "device_ops"),
        ("SmallReduceKernel", "device_ops"),
    ],
)
def test_kernels_that_communicate_are_told_from_those_that_do_not(bench, tmp_path, name, row):
    path = write(tmp_path / "t", [event("kernel", name, 0, 100, stream=7)])
    assert bench.result("analyze", path)["ledger_ns"][row] == 100_000


def test_the_arguments_of_an_end_event_count_as_on_its_begin(bench, tmp_path):
    call = {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 1}
    events = [
        {**call, "ph": "B", "ts": 1000},
        {**call, "ph": "E", "ts": 1005, "args": {"correlation": 4}},
        event("kernel", "gemm", 10, 50, stream=7, correlation=4),
    ]
    result = bench.result("analyze", write(tmp_path / "t", events))
    assert result["device_diagnosis"]["launches"][0]["call"] == "cudaLaunchKernel"


def test_a_kernel_goes_by_its_short_name_and_a_rule_that_matches_nothing_is_named(bench, tmp_path):
    write(tmp_path / "t", [event("kernel", "void my::gather(float*)", 0, 100, stream=7)])
    rules = [{"kernel": "gather", "is": "collective"}, {"kernel": "scater", "is": "copy"}]
    (tmp_path / "r").write_text(json.dumps(rules))
    result = bench.result("analyze", "t", "--rules", "r")
    assert result["ledger_ns"]["collective"] == 100_000
    assert result["notes"] == [f"these rules matched nothing: r, rule 2: {json.dumps(rules[1])}"]


def test_a_function_that_viztracer_recorded_can_be_the_step(bench, tmp_path):
    frames = [event("fee", "step (/home/me/train.py:5)", 100 * i, 90) for i in range(3)]
    path = write(tmp_path / "t", frames)
    assert bench.result("analyze", path)["source"]["suggested_steps"][0]["name"] == "step"
    assert bench.result("analyze", path, "--step", "step")["samples_ns"] == [90_000] * 3
