"""Launches a kernel three times, through the OpenCL library that ctypes finds under argv[1]."""

import sys
from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint64, c_void_p

cl = CDLL(sys.argv[1])


def make(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


platform, device = c_void_p(), c_void_p()
assert cl.clGetPlatformIDs(1, byref(platform), None) == 0
assert cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(device), None) == 0
context = make(cl.clCreateContext, None, 1, byref(device), None, None)
queue = make(cl.clCreateCommandQueue, context, device, c_uint64(0))
source = c_char_p(b"kernel void empty(void) {}")
program = make(cl.clCreateProgramWithSource, context, 1, byref(source), None)
assert cl.clBuildProgram(program, 0, None, None, None, None) == 0
kernel = make(cl.clCreateKernel, program, b"empty")
for _ in range(3):
    items = byref(c_size_t(1))
    assert cl.clEnqueueNDRangeKernel(queue, kernel, 1, None, items, None, 0, None, None) == 0
assert cl.clFinish(queue) == 0
