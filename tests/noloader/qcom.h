/* cl_qcom_recordable_queues, as a host declares it. */
#ifndef GPROF_TESTS_NOLOADER_QCOM_H
#define GPROF_TESTS_NOLOADER_QCOM_H

#include <CL/cl.h>

#define RECORDABLE (1u << 30)

typedef struct recording *recording;

typedef struct argument_update {
    cl_uint launch;
    cl_uint index;
    size_t size;
    const void *value;
} argument_update;

typedef struct offset_update {
    cl_uint launch;
    size_t offsets[3];
} offset_update;

typedef struct size_update {
    cl_uint launch;
    const size_t *sizes;
} size_update;

#define ARGUMENT_UPDATES size_t argument_count, const argument_update *arguments
#define SIZE_UPDATES                                                        \
    size_t offset_count, const offset_update *offsets, size_t global_count, \
        const size_update *globals, size_t local_count, const size_update *locals
#define SIZE_UPDATE_NAMES offset_count, offsets, global_count, globals, local_count, locals
#define EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *event

typedef recording new_recording_function(cl_command_queue queue, cl_int *error);
typedef cl_int recording_function(recording recorded);
typedef cl_int replay_function(cl_command_queue queue, recording recorded, ARGUMENT_UPDATES,
                               SIZE_UPDATES, EVENTS);
typedef cl_int replay_svm_function(cl_command_queue queue, recording recorded, ARGUMENT_UPDATES,
                                   size_t pointer_count, const argument_update *pointers,
                                   SIZE_UPDATES, size_t setting_count, const void *settings,
                                   EVENTS);

#endif
