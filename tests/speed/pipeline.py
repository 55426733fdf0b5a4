"""The input pipeline: its share of the step, its rate beside tf.data and DataLoader, its memory."""

from statistics import median

from tests.speed.common import Figure, bench, cost_of, peer
from tests.testing.programs import BUILD, FASHION_MNIST, share

NEEDS = ["install_frameworks", "apt_install dataset-fashion-mnist"]


def measure(options):
    flags = ["--workload", "mnist_mlp", "--data", FASHION_MNIST, "--warmup", 5]
    shares = [share(bench.unchecked(*flags, "--iters", 500), "input") for _ in range(3)]
    yield Figure("cache+prefetch: input, % of the step", 100 * median(shares), at_most=2)

    for name, framework in (("tf.data", "tf"), ("DataLoader", "torch")):
        rates = peer("input_batches.py", framework, FASHION_MNIST, BUILD / "speed_batches")
        for pipeline, pairs in rates.items():
            detail = " against ".join(f"{median(side):.0f}" for side in zip(*pairs, strict=True))
            ratio = median(ours / theirs for ours, theirs in pairs)
            yield Figure(f"{pipeline}: batches a second / {name}", ratio, at_least=3, detail=detail)

    for pipeline in ("naive", "cache+prefetch"):
        command = bench.command("--workload", "mnist_mlp", "--pipeline", pipeline, "--no-trace")
        command += ["--warmup", 0, "--no-save", "--iters"]
        peaks = [cost_of(*command, steps)[1] / 2**20 for steps in (160, 1600, 16000)]
        detail = "{:.1f}, {:.1f} and {:.1f} MiB for 5, 50 and 500".format(*peaks)
        what = f"{pipeline}: memory for 500 epochs / for 5"
        yield Figure(what, peaks[-1] / peaks[0], at_most=1.1, detail=detail)
