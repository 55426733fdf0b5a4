"""Predictions from live runs and their folders. The costs are planted, so the answer is known."""

import pytest

import stepbench

SCRIPT = """\
import time
import stepbench

@stepbench.setup
def train(prefetch=False, rate=0.5, label="a secret text"):
    def batches():
        while True:
            time.sleep(0.004)
            yield 0
    def step(batch):
        with stepbench.span("first"):
            time.sleep(0.006)
        time.sleep(0.010)
    return stepbench.Workload(step, data=batches())
"""


def speedups(result):
    return [each["speedup"] for each in result.what_if]


def test_a_result_its_folder_and_the_command_line_agree(python_bench, tmp_path):
    (tmp_path / "train.py").write_text(SCRIPT)
    python_bench("--workload", "train.py:train", "--warmup", 2, "--iters", 30, "--out", "run")
    changes = ["remove=first", "remove=train.py:13", "prefetch", "remove=input+speed=first:2"]
    from_folder = stepbench.whatif("run", *changes)
    assert speedups(from_folder) == pytest.approx([20 / 14, 2, 20 / 16, 20 / 13], rel=0.1)
    assert speedups(stepbench.whatif(stepbench.load("run"), change=changes)) == speedups(
        from_folder
    )
    flags = [f"--change={each}" for each in changes]
    assert python_bench.result("whatif", "run", *flags)["what_if"] == from_folder.what_if
    assert "prefetch" in from_folder.report()

    command, comment = from_folder.what_if[2]["proof"].split(" # ")
    assert (
        command
        == "bench compare --workload train.py:train --set rate=0.5 --vary prefetch=false,true"
    )
    assert comment == "add as in your run: --set label"
    assert from_folder.what_if[0]["proof"] == ""


def test_a_live_result_has_predictions_and_can_be_asked_for_more():
    def step():
        with stepbench.span("sum"):
            sum(range(200_000))

    result = stepbench.run(step, warmup=3, iters=30, ops=False, sample=False)
    assert "speed=sum:2" in [each["change"] for each in result.what_if]
    assert speedups(stepbench.whatif(result, "speed=sum:4")) == [pytest.approx(4, rel=0.05)]
    with pytest.raises(
        stepbench.InputError, match="no prediction for no_sync: .* no work on a GPU"
    ):
        stepbench.whatif(result, "no_sync")
    with pytest.raises(stepbench.InputError, match="nearest are 'sum'"):
        stepbench.whatif(result, "remove=sun")
    with pytest.raises(stepbench.InputError, match="text of its own"):
        stepbench.whatif(result, ["remove=sum"])
    with pytest.raises(stepbench.InputError, match="comparison keeps no traces"):
        stepbench.whatif(stepbench.compare(step, step, budget=0.3))
