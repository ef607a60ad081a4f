"""Fits a line with pyopencl's arrays. Given libgprof's path, it starts gprof itself."""

import ctypes
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as arrays

if len(sys.argv) > 1:
    assert ctypes.CDLL(sys.argv[1]).gprof_init(None) == 0

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
points = np.linspace(-1, 1, 4096, dtype=np.float32)
x = arrays.to_device(queue, points)
y = arrays.to_device(queue, 3 * points)
slope = np.float32(0)
for _ in range(30):
    slope -= arrays.dot(x * slope - y, x).get() / np.float32(len(points))
    print(slope)
assert abs(slope - 3) < 1e-3
