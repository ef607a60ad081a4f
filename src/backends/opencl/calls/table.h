/* What the rest of the backend needs of the function table. */
#ifndef GPROF_OPENCL_CALLS_TABLE_H
#define GPROF_OPENCL_CALLS_TABLE_H

#include "backends/opencl/calls/functions.h"
#include "core/base/common.h"

#include <CL/cl_icd.h>

/* Our own names for these, since the headers hide or change provisional extensions. */
typedef struct _cl_command_buffer_khr *gprof_cl_command_buffer;
typedef struct _cl_mutable_command_khr *gprof_cl_mutable_command;

/* cl_qcom_recordable_queues, which only Qualcomm's headers have. An update names a launch by its
 * place in the recording. */
#define CL_QUEUE_RECORDABLE_QCOM (1u << 30u)
typedef struct _cl_recording_qcom *gprof_cl_recording;

typedef struct gprof_cl_argument_update {
    cl_uint launch;
    cl_uint index;
    size_t size;
    const void *value;
} gprof_cl_argument_update;

typedef struct gprof_cl_offset_update {
    cl_uint launch;
    size_t offsets[3];
} gprof_cl_offset_update;

typedef struct gprof_cl_size_update {
    cl_uint launch;
    const size_t *sizes;
} gprof_cl_size_update;

typedef void(CL_CALLBACK *gprof_cl_context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *gprof_cl_context_destructor)(cl_context, void *);
typedef void(CL_CALLBACK *gprof_cl_memory_destructor)(cl_mem, void *);
typedef void(CL_CALLBACK *gprof_cl_program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *gprof_cl_event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *gprof_cl_svm_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void(CL_CALLBACK *gprof_cl_native_kernel)(void *);

/* A typed pointer for each row, named as the row is. */
typedef struct gprof_cl_table {
#define GPROF_CL_POINTER(name, returns, traits, object, ...) \
    GPROF_CL_RETURN_TYPE returns(CL_API_CALL *name)(GPROF_CL_DECLARE(__VA_ARGS__));
#define GPROF_CL_SECOND_POINTER(name, shown, ...) GPROF_CL_POINTER(name, __VA_ARGS__)
    GPROF_CL_ROWS(GPROF_CL_POINTER, GPROF_CL_SECOND_POINTER)
#undef GPROF_CL_POINTER
#undef GPROF_CL_SECOND_POINTER
} gprof_cl_table;

/* A row's index. */
#define GPROF_CL_INDEX(name) (offsetof(gprof_cl_table, name) / sizeof(void (*)(void)))

/* Each records the call while GPROF_NEED_CALLS is set, and passes it to gprof_cl_inner(). */
extern GPROF_HIDDEN const gprof_cl_table gprof_cl_wrappers;

/* Registers the functions' descriptions. Call it from the module's `start`. */
void gprof_cl_calls_start(void);

/* Such as "CL_OUT_OF_RESOURCES"; NULL for a code that has no name. */
const char *gprof_cl_error_name(cl_int error);

#endif
