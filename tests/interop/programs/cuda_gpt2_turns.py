"""cuda_gpt2_turns.py LIBGPROF DISCARDING_CLIENT SECONDS: what profiling costs a step of GPT-2.

The step is bound by Python, and its pace wanders by a third. So one process takes short turns in
each mode, in a new order each round, and prints each mode's time over that of the bare turns.
"""

import contextlib
import ctypes
import faulthandler
import gc
import itertools
import json
import random
import statistics
import sys
import time

import torch
import transformers

STEPS = 3

library = ctypes.CDLL(sys.argv[1])
library.gprof_step_begin.argtypes = [ctypes.c_uint64]
library.gprof_last_error.restype = ctypes.c_char_p
discard = ctypes.CDLL(sys.argv[2])
discard.discard_stop.restype = ctypes.c_uint64
duration = float(sys.argv[3])

model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).cuda()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
tokens = torch.randint(0, 50000, (2, 128), device="cuda")
numbers = itertools.count()


def train():
    optimizer.zero_grad()
    model(tokens, labels=tokens).loss.backward()
    optimizer.step()
    torch.cuda.synchronize()


def train_in_step():
    library.gprof_step_begin(next(numbers))
    train()
    library.gprof_step_end()


def configure(config):
    if library.gprof_configure_json(json.dumps(config).encode()) != 0:
        sys.exit(library.gprof_last_error().decode())


@contextlib.contextmanager
def switched_on(*switches):
    configure({"profiling": dict.fromkeys(switches, True)})
    yield
    configure({"profiling": dict.fromkeys(switches, False)})


def take_turn(step):
    faulthandler.dump_traceback_later(15, exit=True)
    step()
    start = time.perf_counter()
    for _ in range(STEPS):
        step()
    return (time.perf_counter() - start) / STEPS


def bare():
    return take_turn(train)


def off_before():
    return take_turn(train_in_step)


def timed():
    with switched_on("training_trace", "task_time"):
        return take_turn(train_in_step)


def with_api():
    with switched_on("training_trace", "task_time", "api"):
        return take_turn(train_in_step)


def off_after():
    with switched_on("device"):
        train()
    return take_turn(train_in_step)


def finalized():
    configure({"cuda": {"finalize": True}})
    seconds = off_after()
    configure({"cuda": {"finalize": False}})
    return seconds


def discarding():
    assert discard.discard_start() == 0
    seconds = take_turn(train)
    assert discard.discard_stop(True) > 0
    return seconds


def with_paths():
    with switched_on("training_trace", "host", "device"):
        return take_turn(train)


def with_torch_profiler():
    with torch.profiler.profile():
        return take_turn(train)


def middle(values):
    return statistics.fmean(sorted(values)[len(values) // 4 : len(values) - len(values) // 4])


def compare(modes, share):
    """Prints the mean of the middle half of each mode's ratios, and its standard error."""
    seconds = {name: [] for name in modes}
    deadline = time.monotonic() + share * duration
    while time.monotonic() < deadline or len(seconds["bare"]) < 2:
        for name in random.sample(list(modes), len(modes)):
            discard.discard_stop(False)
            seconds[name].append(modes[name]())
    for name, turns in seconds.items():
        ratios = [turn / base for turn, base in zip(turns, seconds["bare"], strict=True)]
        error = statistics.stdev(middle(random.choices(ratios, k=len(ratios))) for _ in range(200))
        print(name, middle(ratios), error, flush=True)
    return middle(seconds["bare"])


for _ in range(10):
    train()
gc.freeze()
configure({"output": "bench.gprof"})
modes = {"before": off_before, "after": off_after, "discarding": discarding, "timed": timed}
pace = compare({"bare": bare, "finalized": finalized} | modes, 0.62)
print("pace", pace * 1000, 0)

# The budget times a larger share of the first steps, while it learns the pace.
configure({"overhead_percent": 2})
for _ in range(int(duration) // 5):
    timed()
compare({"bare": bare, "budget": timed}, 0.2)
configure({"overhead_percent": 0})
compare({"bare": bare, "api": with_api}, 0.06)

faulthandler.cancel_dump_traceback_later()
import gprof  # noqa: E402 - its adapter is for the rest alone

gprof.configure({})
compare({"bare": bare, "paths": with_paths}, 0.1)
compare({"bare": bare, "profiler": with_torch_profiler}, 0.02)
faulthandler.cancel_dump_traceback_later()
