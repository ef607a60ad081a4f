"""What a Python range costs, off and on, and what the PyTorch adapter adds to a training step.

The cases take turns in one process, so that the machine's moods fall on all alike.
"""

import contextlib
import importlib.util
import statistics
import sys
import time
import timeit

import gprof

QUICK = "--quick" in sys.argv
TURNS = 2 if QUICK else 21
FLOOR = "with contextlib.nullcontext(): pass"
RANGE = "with gprof.range('matmul'): pass"


def show(label, value, unit, limit=None):
    verdict = (
        "" if limit is None else f"  (at most {limit}: {'met' if value <= limit else 'MISSED'})"
    )
    print(f"  {label:<44}{value:10.2f} {unit}{verdict}")


def time_ranges(cases, names):
    times = {name: [] for name in cases}
    for _ in range(TURNS):
        for name, (statement, is_on, count) in cases.items():
            (gprof.resume if is_on else gprof.pause)()
            times[name].append(timeit.timeit(statement, globals=names, number=count) / count * 1e9)
            gprof.flush()
    for name, taken in times.items():
        show(name, statistics.median(taken), "ns")

    def ratio(name):
        pairs = zip(times[name], times["nullcontext"], strict=True)
        return statistics.median(one / floor for one, floor in pairs)

    show("a range while off", ratio("range, off"), "x nullcontext", 0.5)
    show("a range while on", ratio("range"), "x nullcontext", 1)
    for name in cases:
        if "record_function" in name:
            show(name, ratio(name), "x nullcontext")


def time_adapter(torch):
    """A model as deep as GPT-2 and far narrower, so that Python bounds it as it does on a GPU."""
    torch.set_num_threads(1)
    layer = torch.nn.TransformerEncoderLayer(8, 2, 8)
    model = torch.nn.TransformerEncoder(layer, 12, enable_nested_tensor=False)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batch = torch.ones(4, 2, 8)

    def step():
        started = time.perf_counter()
        optimizer.zero_grad()
        model(batch).sum().backward()
        optimizer.step()
        return time.perf_counter() - started

    times = {"off": [], "on": []}
    for _ in range(TURNS * 5):
        for name, taken in times.items():
            (gprof.resume if name == "on" else gprof.pause)()
            taken.append(step())
    off, on = map(statistics.median, times.values())
    show("a PyTorch training step while off", off * 1e3, "ms")
    show("with the adapter recording", on / off, "x that")


def main():
    print(f"\nPython {sys.version.split()[0]}")
    count = 2000 if QUICK else 100000
    names = {"contextlib": contextlib, "gprof": gprof}
    cases = {
        "nullcontext": (FLOOR, False, count),
        "range, off": (RANGE, False, count),
        "range": (RANGE, True, count),
        "range with FLOPs": ("with gprof.range('matmul', flops=2e9): pass", True, count),
    }
    torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
    if torch:
        names["record_function"] = torch.profiler.record_function
        statement = "with record_function('matmul'): pass"
        cases["torch's record_function, off"] = (statement, False, count // 20)
    else:
        print("  PyTorch is not installed, so it is not measured")
    gprof.enable("training_trace", "host", "memory", output="python.gprof")
    time_ranges(cases, names)
    if torch:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]):
            taken = timeit.repeat(statement, globals=names, number=count // 100, repeat=TURNS)
        show("torch's record_function, on", statistics.median(taken) / (count // 100) * 1e9, "ns")
        time_adapter(torch)
    gprof.shutdown()
    ranges = {op["name"]: op["count"] for op in gprof.report("python.gprof")["ops"]}
    if ranges["matmul"] != 2 * TURNS * count:
        sys.exit(f"{ranges['matmul']} ranges were recorded, of {2 * TURNS * count}")


main()
