import shutil
import time

import pytest

import stepbench
from tests.python.support import checked
from tests.testing.programs import share


def names(result):
    return {op["name"] for op in result["ops"] if op["category"] == "host_ops"}


def test_the_report_is_written_when_the_window_closes_and_the_loop_goes_on(tmp_path, capsys):
    saved_during = []
    profiler = stepbench.Profiler(steps=(500, 520), out="report")
    for step in range(530):
        with stepbench.span(str(step)):
            if (tmp_path / "report" / "result.json").exists():
                saved_during.append(step)
        profiler.step()
    assert saved_during == list(range(521, 530))
    result = checked(stepbench.load(profiler.folder))
    assert names(result) == {str(step) for step in range(500, 521)}
    assert len(result["samples_ns"]) == 21
    assert "step time" in capsys.readouterr().err
    stepbench.run(int, warmup=0, iters=1, sample=False)  # the profiler has let go


def test_paused_time_is_in_no_step():
    with stepbench.Profiler(steps=(10, 12), save=False, quiet=True) as profiler:
        for step in range(13):
            time.sleep(0.001)
            profiler.pause()
            time.sleep(0.5 if step == 11 else 0)
            profiler.step()
            profiler.resume()
            profiler.step()
    walls = [step["wall_ns"] for step in checked(profiler.result)["steps"]]
    assert len(walls) == 3 and all(1e6 < wall < 500e6 for wall in walls)


def slow_batches(count):
    for batch in range(count):
        time.sleep(0.002)
        yield batch


def test_a_wrapped_iterable_yields_every_batch_and_its_fetch_is_input():
    assert list(stepbench.profile(slow_batches(20), steps=(8, 12), out="report")) == [*range(20)]
    result = checked(stepbench.load("report"))
    assert len(result["steps"]) == 5
    assert share(result, "input") > 0.5


def test_a_window_spans_epochs_and_a_body_may_mark_its_own_step():
    with stepbench.Profiler(steps=(6, 9), save=False, quiet=True) as profiler:
        for epoch in range(3):
            for batch in profiler.iterate(range(4)):
                with stepbench.span(f"{epoch}.{batch}"):
                    pass
                if batch % 2:
                    profiler.step()
            with stepbench.span("validation"):
                pass
    assert names(checked(profiler.result)) == {"1.2", "1.3", "2.0", "2.1"}


def test_a_loop_that_is_left_early_still_reports():
    for batch in stepbench.profile(range(100), steps=(10, 50), out="report"):
        if batch == 15:
            break
    result = checked(stepbench.load("report"))
    assert len(result["steps"]) == 5
    assert "ended after 15 steps" in result["notes"][0]


def test_a_failure_to_save_does_not_end_the_training(tmp_path):
    profiler = stepbench.Profiler(steps=0, out="report", quiet=True)
    shutil.rmtree(tmp_path / "report")
    (tmp_path / "report").write_text("in the way")
    with pytest.warns(UserWarning, match="could not save"):
        for _ in range(7):  # the window's step, one to recover, and five untraced ones
            profiler.step()
    assert len(checked(profiler.result)["steps"]) == 1


def test_an_evaluation_in_the_window_is_named_and_left_out_of_the_ledger():
    for step in stepbench.profile(range(60), steps=(30, 49), out="report"):
        with stepbench.span("evaluate" if step == 40 else "train"):
            time.sleep(1 if step == 40 else 0.001)
    result = checked(stepbench.load("report"))
    assert (40, "evaluate") in [(step["index"], step["op"]) for step in result["set_apart"]]
    assert names(result) == {"train"}


def warming_up(step):
    time.sleep(0.04 * 0.93**step)


def test_the_default_window_moves_to_the_end_of_a_loop_that_is_still_warming_up():
    for step in stepbench.profile(range(60), out="report"):
        warming_up(step)
    assert stepbench.load("report").to_dict()["settings"]["window"] == "40,59"


def test_the_ranks_of_a_job_keep_the_default_window(monkeypatch):
    for name, value in {"RANK": "1", "WORLD_SIZE": "2", "LOCAL_RANK": "1"}.items():
        monkeypatch.setenv(name, value)
    with stepbench.Profiler(save=False, quiet=True) as profiler:
        for step in profiler.iterate(range(60)):
            warming_up(step)
    assert profiler.result.to_dict()["settings"]["window"] == "30,49"


@pytest.mark.parametrize("steps", [(5, 2), (-1, 3), "5,6", (1, 2, 3), (0, 2**63)])
def test_a_bad_window_is_refused_before_the_loop_starts(steps, tmp_path):
    with pytest.raises(stepbench.InputError, match="first"):
        stepbench.Profiler(steps, save=False)
