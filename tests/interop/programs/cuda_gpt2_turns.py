"""cuda_gpt2_turns.py LIBGPROF DISCARDING_CLIENT ROUNDS: what profiling costs a GPT-2 training step.

The step is bound by Python, and its pace wanders by a third. So one process takes short turns in
each mode, in a new order each round, and prints each mode's time over that of the bare turns.
"""

import contextlib
import ctypes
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
rounds = int(sys.argv[3])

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


def compare(modes, count):
    """Prints the mean of the middle half of each mode's ratios, and its standard error."""
    seconds = {name: [] for name in modes}
    for _ in range(count):
        for name in random.sample(list(modes), len(modes)):
            discard.discard_stop(False)
            seconds[name].append(modes[name]())
    for name, turns in seconds.items():
        ratios = [turn / base for turn, base in zip(turns, seconds["bare"], strict=True)]
        error = statistics.stdev(middle(random.choices(ratios, k=count)) for _ in range(200))
        print(name, middle(ratios), error, flush=True)
    return middle(seconds["bare"])


for _ in range(10):
    train()
gc.freeze()
configure({"output": "bench.gprof"})
modes = {"before": off_before, "after": off_after, "discarding": discarding, "timed": timed}
pace = compare({"bare": bare, "finalized": finalized} | modes, rounds)
print("pace", pace * 1000, 0)

# The budget times a larger share of the first steps, while it learns the pace.
configure({"overhead_percent": 2})
for _ in range(rounds // 4):
    timed()
compare({"bare": bare, "budget": timed}, rounds)
configure({"overhead_percent": 0})

import gprof  # noqa: E402 - its adapter is for the rest alone

gprof.configure({})
compare({"bare": bare, "paths": with_paths}, max(rounds // 3, 2))
compare({"bare": bare, "profiler": with_torch_profiler}, 2)
