"""What a span, the timing loop and tracing cost."""

from statistics import median

from tests.speed.common import Figure, bench, micro, output_of
from tests.testing.programs import BUILD, share


def measure(options):
    rounds = [
        micro("span|counter|clock")
        | {"empty": bench.unchecked("--workload", "empty", "--warmup", 100, "--iters", 2000)}
        for _ in range(options.trials or 7)
    ]

    def ratio(what, ours, theirs, target):
        pairs = [(ours(each), each[theirs]["real_time"]) for each in rounds]
        per = 1 if theirs == "clock_gap" else 20_000
        detail = " against ".join(
            f"{median(side) / per:.1f} ns" for side in zip(*pairs, strict=True)
        )
        return Figure(what, median(a / b for a, b in pairs), at_most=target, detail=detail)

    reads = "two_counter_reads"
    yield ratio(
        "recorded span / two counter reads", lambda r: r["span_on"]["real_time"], reads, 1.3
    )
    yield ratio("span, tracing off / two reads", lambda r: r["span_off"]["real_time"], reads, 0.1)
    yield ratio(
        "empty step / clock gap", lambda r: r["empty"]["stats"]["median_ns"], "clock_gap", 1.5
    )

    traced = output_of(BUILD / "speed_tracing")
    yield Figure("mnist_mlp, traced / untraced", traced, at_most=1.01)
    runs = [
        bench.unchecked("--workload", "mnist_mlp", "--warmup", 5, "--iters", 100) for _ in range(5)
    ]
    yield Figure(
        "its unattributed share, %", 100 * median(share(r, "unattributed") for r in runs), at_most=1
    )
