/* Following a call's pointers, out of line to keep the wrappers small. Each reads nothing unless
 * `valid`, and keeps the pointer itself then. */
#ifndef GPROF_OPENCL_CALLS_FOLLOW_H
#define GPROF_OPENCL_CALLS_FOLLOW_H

#include "backends/opencl/calls/table.h"
#include "core/calls/capture.h"

void gprof_cl_follow(gprof_capture *call, unsigned index, const void *pointer, size_t size);

GPROF_INLINE void gprof_cl_capture_bytes(gprof_capture *call, unsigned index, const void *pointer,
                                         size_t size, bool valid)
{
    if (pointer && valid) {
        gprof_cl_follow(call, index, pointer, size);
    } else {
        gprof_capture_word(call, index, (uintptr_t)pointer);
    }
}

void gprof_cl_capture_text(gprof_capture *call, unsigned index, const char *text, bool valid);

/* The start of each text. `lengths` is as clCreateProgramWithSource() takes it. */
void gprof_cl_capture_texts(gprof_capture *call, unsigned index, const char **texts,
                            const size_t *lengths, size_t count, bool valid);

/* `type` says which keys have a list of their own. */
void gprof_cl_capture_properties(gprof_capture *call, unsigned index, const void *list,
                                 const gprof_type *type, bool valid);

/* Whether the compiler or linker refused the program or its options. */
bool gprof_cl_compiler_failed(cl_int status);

/* After such a failure, the log of the first device that has one. `notified` means that the host's
 * callback has run, and may have released the program. */
void gprof_cl_capture_log(gprof_capture *call, unsigned index, cl_program program, cl_int status,
                          bool notified);

#endif
