"""Shared by the cases on attribution, trainers and bench record."""

import stepbench


def run(step, iters=12, **options):
    return stepbench.run(step, warmup=3, iters=iters, **options).to_dict()


def by(key, entries):
    return {entry[key]: entry for entry in entries}


def work(count):
    return sum(i * i for i in range(count))
