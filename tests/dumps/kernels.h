/* The OpenCL kernels that the dumps' tests launch. */
#ifndef GPROF_TESTS_DUMPS_KERNELS_H
#define GPROF_TESTS_DUMPS_KERNELS_H

#include "dumps/dumps.h"
#include "opencl/fixture.h"

#define ITEMS 8

extern cl_fixture cl;

/* Starts gprof, as start_dumps() does, and then OpenCL. */
void start_opencl(uint64_t switches, const char *settings);

/* One of those in kernels.c, built with options that ask for no argument info. */
cl_kernel kernel_named(const char *name);

/* ITEMS floats: `first`, and each next one `step` more. */
cl_mem new_floats(float first, float step);
const float *read_floats(cl_mem buffer);

/* Launches a kernel whose arguments are an output, an input and a float. */
void launch_map(const char *name, cl_mem out, cl_mem in, float amount, size_t items);

/* Launches a kernel that takes a sub-buffer, SVM, two images, a sampler, local memory and a struct,
 * and leaves 1, 3, 5… in its first argument. */
void launch_with_every_kind(void);

#endif
