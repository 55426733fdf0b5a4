"""The input pipeline: its share of the step, its rate beside tf.data and DataLoader, its memory."""

from statistics import median

from tests.speed.common import Figure, bench, cost_of, output_of, peer
from tests.testing.programs import BUILD, FASHION_MNIST, share

NEEDS = ["install_frameworks", "apt_install dataset-fashion-mnist"]


def measure(options):
    flags = ["--workload", "mnist_mlp", "--data", FASHION_MNIST, "--warmup", 5]
    shares = [share(bench.unchecked(*flags, "--iters", 500), "input") for _ in range(3)]
    yield Figure("cache+prefetch: input, % of the step", 100 * median(shares), at_most=2)

    for name, framework in (("tf.data", "tf"), ("DataLoader", "torch")):
        for pipeline, theirs in peer("input_batches.py", framework, FASHION_MNIST).items():
            ours = output_of(BUILD / "speed_batches", FASHION_MNIST, pipeline)
            detail = f"{ours:.0f} against {theirs:.0f}"
            yield Figure(
                f"{pipeline}: batches a second / {name}", ours / theirs, at_least=3, detail=detail
            )

    for pipeline in ("naive", "cache+prefetch"):
        flags = [
            "--workload",
            "mnist_mlp",
            "--pipeline",
            pipeline,
            "--warmup",
            0,
            "--no-trace",
            "--no-save",
        ]
        few, many = (cost_of(*bench.command(*flags, "--iters", steps))[1] for steps in (160, 1600))
        detail = f"{many / 2**20:.1f} MiB against {few / 2**20:.1f} MiB"
        yield Figure(
            f"{pipeline}: memory for 50 epochs / for 5", many / few, at_most=1.1, detail=detail
        )
