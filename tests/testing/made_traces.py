"""Synthetic traces in Kineto's format, whose right answers are known."""

import json

MS = 1_000_000
STEP_STARTS_NS = [10 * MS * step + (10 * MS if step > 7 else 0) for step in range(12)]


def event(category, name, start_us, length_us, **args):
    pid, tid = (0, 7) if "stream" in args else (1, 1)
    where = {"pid": pid, "tid": tid, "ts": 1000 + start_us, "dur": length_us}
    return {"ph": "X", "cat": category, "name": name, **where, "args": args}


def write(path, events):
    path.write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    return path


def twelve_steps(path, op_name="aten::mm"):
    """Steps 100 to 111, of 10 ms but for step 107, of 20 ms.

    Each has 3 ms of input, 1 ms of nothing, an op of 1 ms that ends in a launch of 0.5 ms, and a
    kernel of 4 ms. The rest is nothing.
    """
    events = []
    for step, start_ns in enumerate(STEP_STARTS_NS):
        at, link = start_ns // 1000, {"correlation": step + 1}
        events += [
            event("user_annotation", f"ProfilerStep#{100 + step}", at, 10_000 * (1 + (step == 7))),
            event("user_annotation", "enumerate(DataLoader)#_Iter.__next__", at, 3000),
            event("cpu_op", op_name, at + 4000, 1000),
            event("cuda_runtime", "cudaLaunchKernel", at + 4500, 500, **link),
            event("kernel", "gemm_kernel", at + 5000, 4000, device=0, stream=7, **link),
        ]
    return write(path, events)


def layered_steps(path, name="attn"):
    """Six steps of 10 ms. Each of two blocks has a layer of that name with an op of 3 ms."""
    events = []
    for step in range(6):
        at = 10_000 * step
        events.append(event("user_annotation", f"ProfilerStep#{step}", at, 10_000))
        events.append(event("user_annotation", "layer:  (Net)", at, 9000))
        for block in range(2):
            start = at + 4000 * block
            events += [
                event("user_annotation", f"layer: blocks.{block} (Block)", start, 4000),
                event("user_annotation", f"layer: blocks.{block}.{name} (Attention)", start, 3000),
                event("cpu_op", "aten::mm", start, 3000),
            ]
    return write(path, events)


def many_events(path, steps, each):
    """`steps` steps of `each` events of uneven length: ops, their launches and kernels."""
    with path.open("w") as file:
        file.write('{"schemaVersion": 1, "traceEvents": [')
        now, noise, link = 0, 1, 0
        host, device = '"ph":"X","pid":1,"tid":1', '"ph":"X","pid":0,"tid":7'
        for step in range(steps):
            start = now
            for op in range(each // 4):
                noise, link = noise * 48271 % 0x7FFFFFFF, link + 1
                length = 8 + noise % 9000 / 1000
                args = f'"args":{{"device":0,"stream":7,"correlation":{link}}}'
                file.write(
                    f'{{{host},"cat":"cpu_op","name":"aten::op{op % 50}",'
                    f'"ts":{now:.3f},"dur":{length:.3f}}},\n'
                    f'{{{host},"cat":"cpu_op","name":"aten::empty","ts":{now + 1:.3f},'
                    f'"dur":{length / 9:.3f}}},\n'
                    f'{{{host},"cat":"cuda_runtime","name":"cudaLaunchKernel",'
                    f'"ts":{now + length / 2:.3f},"dur":{length / 3:.3f},{args}}},\n'
                    f'{{{device},"cat":"kernel","name":"kernel{op % 50}",'
                    f'"ts":{now + length:.3f},"dur":{length / 2:.3f},{args}}},\n'
                )
                now += length + 1 + noise % 701 / 1000
            now += 20
            file.write(
                f'{{{host},"cat":"user_annotation","name":"ProfilerStep#{step}",'
                f'"ts":{start:.3f},"dur":{now - start - 1:.3f}}}{"," * (step + 1 < steps)}\n'
            )
        file.write("]}")
    return path
