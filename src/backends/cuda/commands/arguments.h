/* A launch's arguments. The driver knows only their sizes, so a pointer is any value of 8 bytes
 * that lies in an allocation. */
#ifndef GPROF_CUDA_COMMANDS_ARGUMENTS_H
#define GPROF_CUDA_COMMANDS_ARGUMENTS_H

#include "backends/cuda/call.h"

#define GPROF_CU_PARAMETER_LIMIT 64

/* Gives the call's event its arguments. For the dumps that read buffers, the pointers that structs
 * hold follow as arguments of their own. */
void gprof_cu_read_arguments(gprof_cu_call *call);

/* One of those is named for its place, as in "arg2+16". */
void gprof_cu_name_argument(const gprof_cu_call *call, uint32_t index, char *name, size_t capacity);

/* For the call trace, once the driver has accepted the launch: each argument of up to 8 bytes, and
 * the address of each longer one. Returns their count, or -1 if they cannot all be told. */
int gprof_cu_argument_words(gprof_cu_call *call, uint64_t words[GPROF_CU_PARAMETER_LIMIT]);

#endif
