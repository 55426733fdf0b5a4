#!/usr/bin/env python3
"""Checks stepbench on a real GPU. scripts/check-gpu packs this file with all that it runs.

It needs an NVIDIA driver. The losses need the machine's cuBLAS, and some checks its PyTorch.
Exit status: 0 nothing failed, 1 something did, 3 something was skipped under --strict.
"""

import argparse
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIME_LIMIT_S = 570
TIMING_TOLERANCE = 0.02
SHARE_TOLERANCE = 0.02
EVENT_TOLERANCE_NS = 1500
"""Events tick in steps of up to a microsecond."""
LOSS_TOLERANCE = 0.01
GAIN_TOLERANCE = 0.10
GAINS = {
    "pinned": "pinned=false,true",
    "no_sync": "fetch_loss=true,false",
    "cuda_graph": "cuda_graph=false,true",
}
TRAPS = ["pinned=true", "pinned=false", "copy_stream=false", "fetch_loss=true", "cuda_graph=true"]


class Skipped(Exception):
    """The machine lacks what a check needs."""


class Failed(Exception):
    pass


def medians_of(pairs, error):
    """For each kind of pair, the median of `error(ours, expected)`."""
    errors = {}
    for pair in pairs:
        errors.setdefault(pair["what"], []).append(error(pair["ours"], pair["expected"]))
    return {what: statistics.median(values) for what, values in errors.items()}


def within(tolerance, pairs, error=lambda ours, expected: ours / expected - 1):
    refused = [f"{pair['what']} was refused" for pair in pairs if pair["ours"] is None]
    medians = medians_of([pair for pair in pairs if pair["ours"] is not None], error)
    summary = ", ".join([*(f"{what} {value:+.2%}" for what, value in medians.items()), *refused])
    if refused or max(map(abs, medians.values())) > tolerance:
        raise Failed(summary)
    return summary


class Checker:
    def __init__(self, out, python):
        self.out = out
        self.python = python
        self.deadline = time.monotonic() + TIME_LIMIT_S
        self.doctor = {}

    def run(self, *command, our_cuda=True, statuses=(0,)):
        """The JSON that a command prints. PyTorch must keep to its own copies of CUDA."""
        folders = [HERE / "lib", os.environ.get("LD_LIBRARY_PATH")]
        folders += [HERE / "cuda"] if our_cuda else []
        path = ":".join(str(folder) for folder in folders if folder)
        try:
            done = subprocess.run(
                [str(word) for word in command],
                env={**os.environ, "LD_LIBRARY_PATH": path, "PYTHONPATH": str(HERE / "python")},
                cwd=self.out,
                capture_output=True,
                text=True,
                timeout=max(self.deadline - time.monotonic(), 0.001),
            )
        except subprocess.TimeoutExpired as error:
            raise Failed(f"the check's {TIME_LIMIT_S} seconds ran out") from error
        except OSError as error:
            raise Failed(str(error)) from error
        if done.returncode not in statuses or not done.stdout:
            raise Failed(f"exit {done.returncode}: {done.stderr.strip()[-500:]}")
        return json.loads(done.stdout)

    def examine(self):
        report = self.run(HERE / "bench", "doctor", "--json", statuses=(0, 1))
        self.doctor = {check["name"]: check for check in report["checks"]}

    def require(self, name):
        if self.doctor[name]["health"] != "ok":
            raise Skipped(self.doctor[name]["summary"])

    def known_work(self):
        found = self.run(HERE / "gpu_known_work", self.out / "known_work.cupti")
        (self.out / "known_work.json").write_text(json.dumps(found, indent=1))
        pairs = []
        for timing in found["timings"]:
            if timing["name"] != timing["expected_name"]:
                raise Failed(f"{timing['what']} was traced as {timing['name']}")
            pairs.append({**timing, "ours": timing["traced_ns"], "expected": timing["events_ns"]})
        return within(TIMING_TOLERANCE, pairs)

    @functools.cached_property
    def planted(self):
        found = self.run(HERE / "gpu_paces", self.out)
        (self.out / "planted.json").write_text(json.dumps(found, indent=1))
        return found

    def device_times(self):
        return within(TIMING_TOLERANCE, self.planted["device_times"])

    def paces(self):
        return within(TIMING_TOLERANCE, self.planted["paces"])

    def breakdown(self):
        return within(SHARE_TOLERANCE, self.planted["shares"], lambda ours, planted: ours - planted)

    def train(self, *options):
        fixed = ["--workload", "mnist_mlp", "--warmup", "1", "--no-save", "--json"]
        return self.run(HERE / "bench", *fixed, *options)

    def losses(self):
        self.require("mnist_mlp --device cuda")
        on_gpu = ["--device", "cuda", "--iters", "30", "--traced-iters", "9"]
        worst = 0
        for trap in TRAPS:
            name = "mnist_mlp_" + trap.replace("=", "_")
            capture = self.out / f"{name}.cupti"
            result = self.train(*on_gpu, "--set", trap, "--save-cupti", capture)
            (self.out / f"{name}.json").write_text(json.dumps(result))
            if not result["device"] or not result["device"]["kernels"]:
                raise Failed(f"with {trap}, no kernel was traced: {result['gpu']['not_traced']}")
            loss = result["metrics"]["loss"]
            expected = self.train("--iters", result["calls"] - 1)["metrics"]["loss"]
            if loss is None or abs(loss / expected - 1) > LOSS_TOLERANCE:
                raise Failed(f"with {trap}, the loss is {loss}, and {expected} on the CPU")
            worst = max(worst, abs(loss / expected - 1))
        return f"within {worst:.1e} of the CPU's, in {len(TRAPS)} configurations"

    def gains(self):
        self.require("mnist_mlp --device cuda")
        pairs = []
        for change, vary in GAINS.items():
            workload = ["--workload", "mnist_mlp", "--device", "cuda", "--json"]
            folder = self.out / f"before_{change}"
            self.run(
                HERE / "bench",
                *workload,
                "--set",
                vary.partition(",")[0],
                "--warmup",
                50,
                "--iters",
                300,
                "--out",
                folder,
            )
            try:
                made = self.run(HERE / "bench", "whatif", folder, "--change", change, "--json")
            except Failed:
                made = {"what_if": [{"speedup": None}]}
            compared = self.run(
                HERE / "bench",
                "compare",
                *workload,
                "--vary",
                vary,
                "--budget",
                "2s",
                "--no-trace",
                "--no-save",
            )
            pairs.append(
                {
                    "what": change,
                    "ours": made["what_if"][0]["speedup"],
                    "expected": 1 / compared["comparisons"][0]["ratio"],
                }
            )
        (self.out / "gains.json").write_text(json.dumps(pairs, indent=1))
        return within(GAIN_TOLERANCE, pairs)

    def require_python(self, modules, why):
        probe = f"import {modules}; print(int(torch.cuda.is_available()))"
        try:
            usable = self.run(self.python, "-c", probe, our_cuda=False)
        except Failed:
            usable = False
        if not usable:
            raise Skipped(f"{self.python} {why}")

    def require_torch(self):
        self.require_python("torch", "has no PyTorch for CUDA; name another with --python")

    def in_torch(self, check):
        self.require_torch()
        self.require_python(
            "torch, stepbench",
            "cannot import stepbench; pack the check with a Python of its version active",
        )
        pairs = self.run(self.python, HERE / "torch_checks.py", check, "cuda", our_cuda=False)
        (self.out / f"torch_{check}.json").write_text(json.dumps(pairs, indent=1))
        return pairs

    def torch_paces(self):
        return within(TIMING_TOLERANCE, self.in_torch("paces"))

    def torch_gains(self):
        return within(GAIN_TOLERANCE, self.in_torch("gains"))

    def afterwards(self):
        return within(GAIN_TOLERANCE, self.in_torch("afterwards"))

    def short_kernels(self):
        self.require_torch()
        self.require_python("torch, triton.testing", "has no Triton")
        pairs = self.in_torch("short_kernels")
        ours = medians_of(pairs, lambda ours, _: ours)
        theirs = medians_of(pairs, lambda _, expected: expected)
        summary = ", ".join(
            f"{what} {ours[what] / 1e3:.2f} us and {theirs[what] / 1e3:.2f} us" for what in ours
        )
        if any(abs(ours[k] - theirs[k]) > EVENT_TOLERANCE_NS + 0.1 * theirs[k] for k in ours):
            raise Failed(summary)
        return summary

    def profiler_orders(self):
        pairs = self.in_torch("profiler_orders")
        summary = ", ".join(
            f"{pair['what']}: "
            + ("a finding" if pair["ours"] is None else f"{pair['ours']} kernels")
            for pair in pairs
        )
        counts = {pair[side] for pair in pairs for side in ("ours", "expected")} - {None}
        if len(counts) != 1 or 0 in counts:
            raise Failed(f"{summary}; the counts differ or are 0: {sorted(counts)}")
        return summary

    def overhead(self):
        self.require_torch()
        tracers = {
            "ours": HERE / "lib" / "libgpu_tracer_switch.so",
            "torch.profiler": "torch",
            "torch.profiler on the GPU alone": "torch-gpu-only",
        }
        ratios = {name: [] for name in tracers}
        for _ in range(3):  # in turn, and each in a fresh process, as CUPTI leaves its mark
            for name, tracer in tracers.items():
                times = self.run(
                    self.python, HERE / "torch_overhead.py", tracer, "cuda", our_cuda=False
                )
                if times["kernels"] <= 0:
                    raise Failed(f"{name} saw no kernels")
                ratios[name].append(times["traced_ns"] / times["untraced_ns"] - 1)
        medians = {name: statistics.median(values) for name, values in ratios.items()}
        summary = ", ".join(f"{name} {ratio:+.1%}" for name, ratio in medians.items())
        if medians["ours"] >= medians["torch.profiler"]:
            raise Failed(summary)
        return summary

    def outcomes(self, only):
        """Each check's name, verdict and evidence."""
        self.examine()
        for name, check in {
            "kernels and copies against CUDA events": self.known_work,
            "device times against CUDA events": self.device_times,
            "both paces against bare loops": self.paces,
            "the breakdown against planted costs": self.breakdown,
            "losses against the CPU's": self.losses,
            "predicted gains against mnist_mlp's switches": self.gains,
            "PyTorch at both paces against bare loops": self.torch_paces,
            "predicted gains against changed PyTorch steps": self.torch_gains,
            "short kernels beside do_bench": self.short_kernels,
            "torch.profiler before and after ours": self.profiler_orders,
            "a process's speed after a traced run": self.afterwards,
            "overhead against torch.profiler's": self.overhead,
        }.items():
            if only and not any(word in name for word in only):
                continue
            try:
                self.require("driver")
                yield name, "passed", check()
            except Skipped as why:
                yield name, "skipped", str(why)
            except Failed as why:
                yield name, "failed", str(why)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs"), help="where its new folder goes")
    parser.add_argument("--python", default=sys.executable, help="a Python that has PyTorch")
    parser.add_argument("--strict", action="store_true", help="exit 3 if a check is skipped")
    parser.add_argument("--only", action="append", help="only checks whose names hold this text")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    out = Path(tempfile.mkdtemp(prefix="gpu-check-", dir=options.out)).resolve()

    checker = Checker(out, os.path.abspath(shutil.which(options.python) or options.python))
    checks = []
    try:
        for name, verdict, evidence in checker.outcomes(options.only):
            print(f"{verdict}: {name}: {evidence}", flush=True)
            checks.append({"name": name, "verdict": verdict, "evidence": evidence})
    except Failed as why:
        sys.exit(f"failed: bench does not run here: {why}")
    if not checks:
        parser.error("--only matches no check")
    verdicts = {check["verdict"] for check in checks}
    overall = (
        "failed" if "failed" in verdicts else "incomplete" if len(verdicts) > 1 else verdicts.pop()
    )
    commit = (HERE / "COMMIT").read_text().strip()
    report = {"verdict": overall, "commit": commit, "checks": checks, "doctor": checker.doctor}
    (out / "report.json").write_text(json.dumps(report, indent=1))
    gpus = "; ".join(checker.doctor["driver"]["details"]) or "no GPU"
    print(f"check-gpu: {overall} ({gpus}; commit {commit}; files in {out})")
    return 1 if overall == "failed" else 3 if options.strict and overall != "passed" else 0


if __name__ == "__main__":
    sys.exit(main())
