"""Layers, lines, stages, FLOPs and memory of real PyTorch models."""

import copy
import inspect
import pickle

import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torch.utils.flop_counter import FlopCounterMode

import stepbench
from tests.python.frameworks.case_support import by, run, work
from tests.testing import torch_models


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return first + next(i for i, line in enumerate(lines) if text in line)


def test_a_gpt_is_split_by_phase_layer_and_line_and_its_saved_trace_says_the_same(tmp_path):
    model = torch_models.gpt(batch=2, length=64)
    saved = stepbench.run(torch_models.training_step(model, torch.optim.AdamW), warmup=3, iters=20)
    result = saved.to_dict()
    phases, layers = by("name", result["phases"]), by("path", result["layers"])
    assert list(phases) == ["forward", "loss", "backward", "optimizer", "rest"]
    assert phases["backward"]["ns"] > phases["forward"]["ns"] > phases["rest"]["ns"]
    assert {
        path: type(each).__name__ for path, each in model.module.named_modules() if path != "layers"
    } == {path: layer["type"] for path, layer in layers.items() if path != "layers"}
    qkv = layers["layers.2.attn.qkv"]
    assert (qkv["folded"], qkv["calls"], qkv["shapes"]) == ("layers.*.attn.qkv", 1, "[[2,64,128]]")
    assert qkv["flops"] == pytest.approx(6 * 128 * 128 * 384)
    assert all(layer["backward_ns"] > 0 for layer in layers.values())
    assert layers[""]["flops"] == pytest.approx(model.flops) == result["compute"]["flops"]
    assert 0 < result["compute"]["mfu"] < 1
    assert result["layer_coverage"] > 0.9
    assert result["lines"][0]["line"] == line_of(torch_models.training_step, "backward()")
    syncs = [(line["line"], line["sync"]) for line in result["lines"] if line["sync"]]
    assert syncs == [(line_of(torch_models.training_step, "item()"), "item()")]
    assert "layers.*.attn" in saved.report(detail=True)

    saved.save(tmp_path)
    again = stepbench.analyze(tmp_path / "trace.json").to_dict()
    assert by("path", again["layers"])["head"]["backward_ns"] == pytest.approx(
        layers["head"]["backward_ns"], rel=0.01
    )
    assert again["lines"][0]["line"] == result["lines"][0]["line"]
    assert again["memory"] == result["memory"]
    assert again["compute"]["flops"] == result["compute"]["flops"]


def test_flops_of_odd_convolutions_match_pytorchs_own_counter():
    model = nn.Sequential(
        nn.Conv2d(4, 8, 3, stride=2, padding=1),
        nn.ConvTranspose2d(8, 6, 4, stride=2),
        nn.Conv2d(6, 6, (1, 5), dilation=2, bias=False),
        nn.Flatten(2),
        nn.Conv1d(6, 2, 3),
    )
    x = torch.randn(3, 4, 20, 20)

    def step():
        model(x).sum().backward()

    with FlopCounterMode(display=False) as counter:
        step()
    assert run(step)["compute"]["flops"] == pytest.approx(counter.get_total_flops())


def test_an_op_without_a_count_is_listed_and_leaves_its_layer_without_flops():
    class Spectrum(nn.Module):
        def forward(self, x):
            return torch.linalg.svdvals(x)

    model, x = nn.Sequential(nn.Linear(64, 64), Spectrum()), torch.randn(64, 64)
    result = stepbench.run(lambda: model(x), warmup=3, iters=12)
    layers = by("path", result.to_dict()["layers"])
    assert layers["1"]["flops"] is None and any("svd" in op for op in layers["1"]["uncounted"])
    assert layers["0"]["flops"] == 2 * 64**3
    assert "at least" in str(result) and "not counted: aten::_linalg_svd" in str(result)


def test_a_slow_block_among_repeats_is_named_first_with_its_line():
    class Slow(nn.LayerNorm):
        def forward(self, x):
            sum(range(1_000_000))
            return super().forward(x)

    model = torch_models.gpt(batch=1, length=16)
    model.module.layers[2].norm2 = Slow(128)
    result = run(torch_models.training_step(model), iters=30)
    assert (result["costs"][0]["kind"], result["costs"][0]["name"]) == ("layer", "layers.2.norm2")
    first = result["lines"][0]
    assert first["line"] == line_of(Slow.forward, "sum(") and first["python_ns"] > 0.9 * first["ns"]


def test_two_models_and_a_loss_module_keep_apart():
    student, teacher = (nn.Sequential(nn.Linear(32, 32), nn.ReLU()) for _ in range(2))
    student.append(nn.Linear(32, 32))
    x = torch.randn(8, 32)

    def step():
        with torch.no_grad():
            wanted = teacher(x)
        nn.MSELoss()(student(x), wanted).backward()

    result = run(step)
    layers = by("path", result["layers"])
    assert set(layers) == {
        "",
        "0",
        "1",
        "2",
        "(Sequential 2)",
        "(Sequential 2).0",
        "(Sequential 2).1",
    }
    assert layers["(Sequential 2)"]["backward_ns"] == 0 < layers[""]["backward_ns"]
    assert by("name", result["phases"])["loss"]["ns"] > 0


def test_the_memory_peak_names_the_layer_that_makes_it_and_counts_the_weights(capfd):
    class Wide(nn.Module):
        def forward(self, x):
            return x + torch.ones(10_000_000).mean()

    model, x = nn.Sequential(nn.Linear(2000, 2000), Wide(), nn.ReLU()), torch.randn(1, 2000)
    memory = run(lambda: model(x).sum().backward(), iters=6)["memory"]
    assert (memory["phase"], memory["layer"]) == ("forward", "1")
    assert memory["peak_bytes"] - memory["start_bytes"] == pytest.approx(40e6, rel=0.03)
    assert memory["start_bytes"] > 2 * 16e6
    assert "unknown size" not in capfd.readouterr().err


@pytest.mark.parametrize("how", ["module", "in place", "function", "hooked"])
def test_compiled_code_is_one_row_and_is_not_compiled_again(how):
    class Broken(nn.Module):
        def __init__(self):
            super().__init__()
            self.a, self.b = nn.Linear(8, 8), nn.Linear(8, 8)

        def forward(self, x):
            y = self.a(x)
            torch._dynamo.graph_break()
            return self.b(y) * float(y.sum().item() > 0)

    graphs = []
    torch.compiler.reset()
    model, x = nn.Sequential(nn.ReLU(), Broken()), torch.randn(4, 8)
    backend = {"backend": lambda graph, _: graphs.append(graph) or graph.forward}
    if how == "hooked":
        model[1].a.register_forward_hook(lambda *_: None)
    if how == "in place":
        model[1].compile(**backend)
    elif how != "function":
        model[1] = torch.compile(model[1], **backend)
    call = torch.compile(lambda y: model(y), **backend) if how == "function" else model
    call(x).sum().backward()
    compiled = len(graphs)
    result = run(lambda: call(x).sum().backward())
    call(x)
    assert len(graphs) == compiled and not result["compiles"]
    rows = [layer for layer in result["layers"] if layer["type"].startswith("compiled")]
    assert rows and all(row["holds"] for row in rows if row["self_ns"] > 0 and how != "function")
    if how != "function":
        assert [(row["path"], row["holds"]) for row in rows] == [("1", ["a", "b"])]
    breaks = by("code", result["findings"])["graph_breaks"]["message"]
    assert f"attribution_cases.py:{line_of(Broken.forward, 'graph_break')}" in breaks


class Blur:
    def __call__(self, x):
        work(20_000)
        return x


class Compose:
    def __init__(self, *transforms):
        self.transforms = list(transforms)

    def __call__(self, x):
        for transform in self.transforms:
            x = transform(x)
        return x


def flip(x):
    return x.flip(0)


class Pictures(Dataset):
    def __init__(self, length=10_000):
        self.length, self.transform = length, Compose(flip, Blur(), nn.ReLU())

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        assert isinstance(self.transform.transforms[1], Blur)
        return self.transform(torch.zeros(4, 4))


@pytest.mark.parametrize("workers", [0, 1])
def test_a_loaders_dearest_transform_comes_first_and_the_remedy_is_about_workers(workers):
    data = Pictures()
    loader = DataLoader(
        torch.utils.data.Subset(data, range(9000)), batch_size=8, num_workers=workers
    )
    result = run(lambda batch: pickle.dumps(copy.deepcopy(data)), iters=30, data=loader)
    stages = result["input"]["stages"]
    assert (stages[0]["name"], stages[0]["background"]) == ("Blur", workers > 0)
    assert {"Pictures.__getitem__", "flip", "ReLU", "collate: default_collate"} < set(
        by("name", stages)
    )
    assert ("wait for workers" in by("name", stages)) == (workers > 0)
    assert result["input"]["workers"] == workers and not result["layers"]
    finding = by("code", result["findings"])["input_bound"]
    assert "'Blur'" in finding["message"] and "num_workers" in finding["remedy"]
    assert data.transform.transforms[0] is flip and inspect.isfunction(vars(Blur)["__call__"])


@pytest.mark.parametrize("persistent", [False, True])
def test_workers_that_restart_in_each_short_epoch_are_told_to_persist(persistent):
    loader = DataLoader(
        range(6),
        num_workers=1,
        worker_init_fn=lambda _: work(1_000_000),
        persistent_workers=persistent,
    )
    remedies = " ".join(each["remedy"] for each in run(lambda _: None, 18, data=loader)["findings"])
    assert ("persistent_workers" in remedies) != persistent


def test_workers_that_have_little_to_do_are_not_told_to_multiply():
    loader = DataLoader(range(10_000), num_workers=1)
    findings = run(lambda _: work(10_000), 100, data=loader)["findings"]
    assert "handing batches over" in by("code", findings)["input_bound"]["remedy"]


def test_a_loop_that_accumulates_gradients_gets_the_time_of_a_whole_update():
    model = torch_models.gpt(batch=1, length=16, depth=1)
    optimizer = torch.optim.SGD(model.module.parameters(), 1e-3)
    with stepbench.Profiler((20, 35), save=False, quiet=True) as profiler:
        for index in range(40):
            model.loss().backward()
            if index % 4 == 3:
                optimizer.step()
                optimizer.zero_grad()
            profiler.step()
    result = profiler.result.to_dict()
    assert result["update"]["steps"] == 4
    assert result["update"]["ns"] == pytest.approx(4 * result["stats"]["mean_ns"], rel=0.2)
    assert "layers.0.attn" in by("path", result["layers"])


def test_compare_names_the_layer_that_changed():
    def step(hidden):
        model = nn.Sequential(nn.Linear(64, 64), nn.Sequential(nn.Linear(64, hidden)))
        x = torch.randn(64, 64)
        return lambda: model(x).shape[0]

    result = stepbench.compare({"small": step(64), "large": step(8192)}, budget=1)
    assert result.to_dict()["comparisons"][0]["layers"][0]["name"] == "1.0"
    assert "layers that changed most" in str(result)


def test_removing_a_layer_takes_its_backward_work_and_its_share_of_the_optimizer(tmp_path):
    model = nn.Sequential(nn.Linear(256, 256), nn.Linear(256, 768), nn.Linear(768, 256))
    optimizer, batch = torch.optim.Adam(model.parameters()), torch.rand(256, 256)

    def step():
        optimizer.zero_grad()
        model(batch).sum().backward()
        optimizer.step()

    # As an imported trace, its replay does not depend on the machine's speed staying the same.
    with torch.profiler.profile(
        with_stack=True,
        record_shapes=True,
        schedule=torch.profiler.schedule(wait=0, warmup=3, active=4, repeat=1),
    ) as profile:
        for _ in range(7):
            step()
            profile.step()
    profile.export_chrome_trace(str(tmp_path / "trace.json"))
    path = "Sequential_0.Linear_1"
    result = stepbench.whatif(
        tmp_path / "trace.json", f"remove={path}", f"speed={path}:2"
    ).to_dict()
    layer, phases = by("path", result["layers"])[path], by("name", result["phases"])
    own = (layer["forward_ns"] + layer["backward_ns"]) / result["stats"]["mean_ns"]
    share = 257 * 768 / sum(each.numel() for each in model.parameters())
    removed, faster = (1 - 1 / each["speedup"] for each in result["what_if"])
    assert faster == pytest.approx(own / 2, abs=0.03)
    assert removed == pytest.approx(
        own + share * phases["optimizer"]["ns"] / result["stats"]["mean_ns"], abs=0.04
    )
