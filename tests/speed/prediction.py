"""The step times that a naive run predicts, beside those then measured."""

from statistics import median

from tests.speed.common import Figure, bench


def run(workload, batch, pipeline):
    steps = 12800 // batch if workload == "mnist_mlp" else max(1024 // batch, 6)
    flags = ["--batch", batch, "--pipeline", pipeline, "--warmup", steps // 4, "--iters", steps]
    return bench.unchecked("--workload", workload, *flags)


def measure(options):
    for workload in ("mnist_mlp", "mnist_cnn"):
        for batch in (32, 128, 512):
            errors = {"cache": [], "prefetch": [], "cache+prefetch": []}
            for _ in range(options.trials or 9):  # the machine drifts between any two runs
                for pipeline, seen in errors.items():
                    predicted = run(workload, batch, "naive")["predicted_step_ns"]
                    measured = run(workload, batch, pipeline)["stats"]["mean_ns"]
                    seen.append(100 * (predicted[pipeline] / measured - 1))
            typical = {pipeline: median(seen) for pipeline, seen in errors.items()}
            detail = ", ".join(f"{pipeline} {error:+.1f}" for pipeline, error in typical.items())
            worst = max(map(abs, typical.values()))
            yield Figure(
                f"{workload}, batch {batch}: worst error, %", worst, at_most=15, detail=detail
            )

    def epochs(pipeline):
        flags = ["--pipeline", pipeline, "--warmup", 32, "--iters", 250]  # 8 whole epochs
        return bench.unchecked("--workload", "mnist_mlp", *flags)["stats"]["mean_ns"]

    for other in ("prefetch", "cache+prefetch"):
        vary = ["--vary", f"pipeline=naive,{other}", "--budget", "3s"]
        paired = bench.unchecked("compare", "--workload", "mnist_mlp", *vary)["comparisons"][0][
            "ratio"
        ]
        apart = median(epochs(other) / epochs("naive") for _ in range(5))
        what = f"naive,{other}: compare against whole epochs, %"
        yield Figure(
            what,
            100 * abs(paired / apart - 1),
            at_most=10,
            detail=f"{paired:.3f} against {apart:.3f}",
        )
