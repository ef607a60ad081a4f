"""Trains a small CNN with tinygrad on OpenCL. It knows nothing of gprof.

It prints the losses and tinygrad's own counts as JSON. With --serve, it does as many steps as
each line of its input says, and answers on descriptor 3.
"""

import json
import os
import sys

os.environ.setdefault("DEV", "CL")

import numpy as np
from tinygrad import Context, Device, GlobalCounters, Tensor, TinyJit, nn

BATCH = 32
CLASSES = 4


class Model:
    def __init__(self, random):
        self.first = nn.Conv2d(1, 8, 3)
        self.second = nn.Conv2d(8, 8, 3)
        self.last = nn.Linear(8 * 5 * 5, CLASSES)
        for parameter in nn.state.get_parameters(self):
            values = random.normal(0, 0.15, parameter.shape).astype(np.float32)
            parameter.replace(Tensor(values)).realize()

    def __call__(self, images):
        features = self.second(self.first(images).relu().avg_pool2d()).relu()
        return self.last(features.flatten(1))


def main():
    random = np.random.default_rng(1)
    patterns = random.normal(0, 1, (CLASSES, 1, 16, 16))
    model = Model(random)
    optimizer = nn.optim.SGD(nn.state.get_parameters(model), lr=0.05)

    @TinyJit
    def learn(images, labels):
        optimizer.zero_grad()
        loss = model(images).sparse_categorical_crossentropy(labels).backward()
        optimizer.step()
        return loss

    def step():
        labels = random.integers(0, CLASSES, BATCH, dtype=np.int32)
        images = patterns[labels] + random.normal(0, 1, (BATCH, 1, 16, 16))
        with Context(TRAINING=1):
            return learn(Tensor(images.astype(np.float32)), Tensor(labels)).item()

    if "--serve" in sys.argv:
        for line in sys.stdin:
            for _ in range(int(line)):
                step()
            os.write(3, b"\n")
        return
    losses = [step() for _ in range(20)]
    Device[Device.DEFAULT].synchronize()
    print(json.dumps({"losses": losses, "kernel_count": GlobalCounters.kernel_count}))


if __name__ == "__main__":
    main()
