"""cuda_torch.py [PROFILE.json]: trains a small transformer eagerly, compiled and as a CUDA graph.

It prints each one's last loss, and marks its last steps with a sleeping kernel at either end. Given
a file, it then runs those steps again under torch.profiler, and writes their kernels there.
"""

import json
import sys

import torch
from torch import nn

WIDTH, LENGTH, BATCH, WORDS = 512, 512, 8, 4096


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.mix = nn.Linear(WIDTH, 3 * WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 2048), nn.GELU(), nn.Linear(2048, WIDTH))

    def forward(self, x):
        query, key, value = self.mix(self.norm(x)).chunk(3, -1)
        return x + self.mlp((query @ key.mT / WIDTH).softmax(-1) @ value)


def make_step(mode):
    torch.manual_seed(0)
    model = nn.Sequential(Block(), nn.Linear(WIDTH, WORDS)).cuda()
    forward = torch.compile(model) if mode == "compiled" else model
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    inputs = torch.randn(BATCH, LENGTH, WIDTH).cuda()
    targets = torch.randint(0, WORDS, (BATCH * LENGTH,)).cuda()

    def step():
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(forward(inputs).flatten(0, 1), targets)
        loss.backward()
        optimizer.step()
        return loss.detach()

    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    if mode != "graph":
        return step
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        loss = step()

    def replay(_kept=step):
        graph.replay()
        return loss

    return replay


def run_marked(step):
    torch.cuda._sleep(1)
    for _ in range(30):
        loss = step()
    torch.cuda._sleep(1)
    return loss.item()


steps = {mode: make_step(mode) for mode in ("eager", "compiled", "graph")}
for mode, step in steps.items():
    print(mode, f"{run_marked(step):.4f}")

if len(sys.argv) > 1:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for step in steps.values():
            run_marked(step)
    profile.export_chrome_trace(sys.argv[1])
    with open(sys.argv[1], encoding="utf-8") as file:
        events = [event for event in json.load(file)["traceEvents"] if event.get("cat") == "kernel"]
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        json.dump([[e["ts"], e["name"], e["dur"] * 1000] for e in events], file)
