/* A small tensor runtime on OpenCL: one queue, and a pool that caches buffers. As a library
 * should, it only annotates; the application owns gprof's switches. Errors end the program. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <CL/cl.h>
#include <stdbool.h>

/* A matrix of four-byte values. */
typedef struct tensor {
    cl_mem buffer;
    int rows;
    int columns;
} tensor;

typedef struct argument {
    size_t size;
    const void *value;
} argument;

#define ARGUMENT(value) ((argument){sizeof(value), &(value)})

/* Opens the first GPU, or else any device, and returns its name. */
const char *runtime_open(void);
void runtime_close(void);

/* Runs a kernel with a work-item for each value of `shape`. The arguments end with {0}. */
void runtime_launch(const char *kernel, tensor shape, const argument *arguments);

tensor tensor_new(const char *name, int rows, int columns);
void tensor_free(tensor freed);
size_t tensor_bytes(tensor measured);

/* Unless it waits, `values` must stay as they are until a later call does. */
void tensor_write(tensor to, int first_row, int rows, const void *values, bool wait);
void tensor_read(tensor from, void *values);

#endif
