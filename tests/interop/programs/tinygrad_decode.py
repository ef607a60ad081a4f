"""Decodes tokens with a small transformer of random weights, on tinygrad's OpenCL backend.

Usage: tinygrad_decode.py --serve [LIBRARY]

It decodes as many tokens as each line of its input says, and answers on descriptor 3. A token is
about 150 short launches and one read. LIBRARY is the benchmark's helper that adds events to them.
"""

import ctypes
import os
import sys

os.environ.setdefault("DEV", "CL")

from tinygrad import Device, Tensor, TinyJit

HEADS, HEAD_WIDTH, CONTEXT, DEPTH = 12, 64, 128, 12
WIDTH = HEADS * HEAD_WIDTH


def random(*shape):
    return Tensor.uniform(*shape, low=-0.025, high=0.025).realize()


class Block:
    def __init__(self):
        self.project = random(WIDTH, 3 * WIDTH)
        self.merge = random(WIDTH, WIDTH)
        self.widen = random(WIDTH, 4 * WIDTH)
        self.narrow = random(4 * WIDTH, WIDTH)

    def __call__(self, state, cache):
        query = state.layernorm().dot(self.project)[:, :WIDTH].reshape(HEADS, 1, HEAD_WIDTH)
        attended = query.dot(cache.transpose(1, 2)).softmax(-1).dot(cache)
        state = state + attended.reshape(1, WIDTH).dot(self.merge)
        return state + state.layernorm().dot(self.widen).gelu().dot(self.narrow)


def main():
    blocks = [Block() for _ in range(DEPTH)]
    cache = random(HEADS, CONTEXT, HEAD_WIDTH)
    prompt = random(1, WIDTH)

    @TinyJit
    def decode(state):
        for block in blocks:
            state = block(state, cache)
        return state.realize()

    if len(sys.argv) > 2:
        ctypes.CDLL(sys.argv[2]).add_events(Device[Device.DEFAULT].queue)
    for line in sys.stdin:
        for _ in range(int(line)):
            decode(prompt).numpy()
        os.write(3, b"\n")


if __name__ == "__main__":
    main()
