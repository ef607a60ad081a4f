"""tinygrad marks its steps and phases through ctypes, with no binding to build.

    pip install tinygrad numpy
    DEV=CL python3 train.py PREFIX/lib/libgprof.so.0
    gprofctl report gprof-*.gprof

tinygrad is lazy: a kernel belongs to the range in which its tensor is realized, not written.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from tinygrad import Context, Tensor, nn

# From <gprof/switches.h> and <gprof/annotate.h>.
TRAINING_TRACE, HOST, DEVICE, MEMORY = 0x01, 0x02, 0x10, 0x20
DATA, FORWARD, BACKWARD, UPDATE = 1, 2, 3, 4


class Profiler:
    def __init__(self, path: str) -> None:
        self.gprof = ctypes.CDLL(path)
        self.gprof.gprof_enable_profiling.argtypes = [ctypes.c_uint64]
        self.gprof.gprof_last_error.restype = ctypes.c_char_p
        self.gprof.gprof_step_begin.argtypes = [ctypes.c_uint64]
        self.gprof.gprof_phase_begin.restype = ctypes.c_uint64
        self.gprof.gprof_range_end.argtypes = [ctypes.c_uint64]
        if self.gprof.gprof_enable_profiling(TRAINING_TRACE | HOST | DEVICE | MEMORY) != 0:
            print("gprof:", self.gprof.gprof_last_error().decode(errors="replace"), file=sys.stderr)

    @contextmanager
    def step(self, number: int) -> Iterator[None]:
        self.gprof.gprof_step_begin(number)
        try:
            yield
        finally:
            self.gprof.gprof_step_end()

    @contextmanager
    def phase(self, phase: int) -> Iterator[None]:
        token = self.gprof.gprof_phase_begin(phase)
        try:
            yield
        finally:
            self.gprof.gprof_range_end(token)


def main() -> None:
    # Before the first tensor, which makes tinygrad open its queue.
    profiler = Profiler(sys.argv[1] if len(sys.argv) > 1 else "libgprof.so.0")

    random = np.random.default_rng(1)
    centres = random.normal(0, 1, (4, 32))
    hidden = Tensor(random.normal(0, 0.1, (32, 64)).astype(np.float32)).realize()
    output = Tensor(random.normal(0, 0.1, (64, 4)).astype(np.float32)).realize()
    optimizer = nn.optim.SGD([hidden, output], lr=0.1)

    for number in range(10):
        with profiler.step(number), Context(TRAINING=1):
            with profiler.phase(DATA):
                classes = random.integers(0, len(centres), 64, dtype=np.int32)
                points = (centres[classes] + random.normal(0, 1, (64, 32))).astype(np.float32)
                inputs, labels = Tensor(points).realize(), Tensor(classes).realize()
            with profiler.phase(FORWARD):
                loss = ((inputs @ hidden).relu() @ output).sparse_categorical_crossentropy(labels)
                optimizer.zero_grad()
                loss.backward()  # only builds the graph, which realizing the loss would discard
                loss.realize()
            with profiler.phase(BACKWARD):
                Tensor.realize(hidden.grad, output.grad)
            with profiler.phase(UPDATE):
                optimizer.step()
            print(f"step {number}  loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
