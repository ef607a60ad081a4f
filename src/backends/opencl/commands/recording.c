/* cl_qcom_recordable_queues. Launches on a recordable queue do not run: between
 * clNewRecordingQCOM() and clEndRecordingQCOM() they are added to a recording, which the host then
 * replays on an ordinary queue. */
#include "backends/opencl/commands/recorded.h"

#include "core/base/error.h"
#include "core/record/note.h"

#include <string.h>

static void close_recording(gprof_cl_replayable *recording)
{
    if (recording && recording->object.parent) {
        gprof_cl_queue *queue = (gprof_cl_queue *)recording->object.parent;
        atomic_compare_exchange_strong(&queue->recording, &recording, NULL);
    }
}

static void destroy(gprof_cl_object *object)
{
    close_recording((gprof_cl_replayable *)object);
    gprof_cl_replayable_destroy(object);
}

gprof_cl_type gprof_cl_recording_type = {
    .name.text = "recording",
    .size = sizeof(gprof_cl_replayable),
    .describe = gprof_cl_replayable_describe,
    .destroy = destroy,
};

static gprof_cl_recording new_recording(cl_command_queue queue_handle, cl_int *error)
{
    gprof_cl_recording handle =
        gprof_cl_real(queue_handle)->clNewRecordingQCOM(queue_handle, error);
    gprof_cl_replayable *recording =
        gprof_cl_replayable_created(&gprof_cl_recording_type, handle, queue_handle);
    if (recording) {
        gprof_cl_queue *queue = (gprof_cl_queue *)recording->object.parent;
        gprof_cl_queue_only_records(queue);
        queue->recording = recording;
    }
    return handle;
}

static cl_int end_recording(gprof_cl_recording handle)
{
    const cl_int status = gprof_cl_real(handle)->clEndRecordingQCOM(handle);
    if (status == CL_SUCCESS) {
        close_recording(gprof_cl_find(&gprof_cl_recording_type, handle));
    }
    return status;
}

void gprof_cl_launch_passed(cl_command_queue handle, cl_kernel kernel,
                            const gprof_launch_shape *shape)
{
    const gprof_cl_queue *queue = gprof_cl_find(&gprof_cl_queue_type, handle);
    gprof_cl_replayable *recording = queue ? queue->recording : NULL;
    if (recording) {
        gprof_cl_replayable_add(recording, kernel, shape, false);
    } else if (queue && queue->only_records) {
        GPROF_KEEP_ERRNO;
        gprof_note_gap("unseen_replays",
                       "the program records launches on a Qualcomm recordable queue through "
                       "functions that do not reach gprof, so their replays are missing. Use "
                       "gprofctl run --opencl-library with the library that has "
                       "clEnqueueRecordingQCOM, or gprof_opencl_attach_table()");
    }
}

/* What a replay changes in the recorded launches. */
typedef struct updates {
    size_t argument_count;
    const gprof_cl_argument_update *arguments;
    size_t pointer_count;
    const gprof_cl_argument_update *pointers;
    size_t offset_count;
    const gprof_cl_offset_update *offsets;
    size_t global_count;
    const gprof_cl_size_update *globals;
    size_t local_count;
    const gprof_cl_size_update *locals;
} updates;

/* Sets the three sizes at this place in one launch's shape, or clears them for NULL. */
static void set_sizes(gprof_cl_replayable *recording, cl_uint launch, size_t place,
                      const size_t *sizes)
{
    if (launch >= recording->count) {
        return;
    }
    gprof_launch_shape *shape = &recording->kernels[launch].shape;
    uint64_t values[3] = {0};
    for (size_t i = 0; sizes && i < GPROF_MIN(shape->dimensions, 3); i++) {
        values[i] = sizes[i];
    }
    _Static_assert(sizeof shape->global == sizeof values, "a shape has three 64-bit sizes");
    memcpy((char *)shape + place, values, sizeof values);
}

/* Gives the launches the sizes of these updates, which the driver has accepted, or else makes those
 * sizes unknown. */
static void update(gprof_cl_replayable *recording, const updates *given, bool known)
{
    for (size_t i = 0; given->offsets && i < given->offset_count; i++) {
        set_sizes(recording, given->offsets[i].launch, offsetof(gprof_launch_shape, offset),
                  known ? given->offsets[i].offsets : NULL);
    }
    for (size_t i = 0; given->globals && i < given->global_count; i++) {
        set_sizes(recording, given->globals[i].launch, offsetof(gprof_launch_shape, global),
                  known ? given->globals[i].sizes : NULL);
    }
    for (size_t i = 0; given->locals && i < given->local_count; i++) {
        set_sizes(recording, given->locals[i].launch, offsetof(gprof_launch_shape, local),
                  known ? given->locals[i].sizes : NULL);
    }
    /* An argument without a value resizes local memory, whose total the driver does not tell. */
    for (size_t i = 0; known && given->arguments && i < given->argument_count; i++) {
        if (!given->arguments[i].value && given->arguments[i].launch < recording->count) {
            recording->kernels[given->arguments[i].launch].shape.local_bytes = 0;
        }
    }
}

/* The dumps read a replay's memory before the driver has it, so this comes first. An update that
 * is not `known` makes its argument unknown, as does every update of a pointer. */
static void update_arguments(gprof_cl_replayable *recording, const updates *given, bool known)
{
    GPROF_KEEP_ERRNO;
    for (size_t i = 0; recording && given->arguments && i < given->argument_count; i++) {
        const gprof_cl_argument_update *change = &given->arguments[i];
        if (change->launch < recording->count) {
            gprof_cl_recorded_update(&recording->kernels[change->launch], change->index,
                                     change->size, known ? change->value : NULL);
        }
    }
    for (size_t i = 0; recording && given->pointers && i < given->pointer_count; i++) {
        const gprof_cl_argument_update *change = &given->pointers[i];
        if (change->launch < recording->count) {
            gprof_cl_recorded_update(&recording->kernels[change->launch], change->index, 0, NULL);
        }
    }
}

static cl_int end_replay(gprof_cl_command *command, gprof_cl_replayable *recording,
                         const updates *given, cl_int status)
{
    if (status == CL_SUCCESS && !recording && command->is_recorded) {
        GPROF_KEEP_ERRNO;
        gprof_note_gap("unseen_recording",
                       "a Qualcomm recording was made where gprof could not see it, so its replays "
                       "do not list their kernels");
    }
    const bool is_accepted = status == CL_SUCCESS && recording;
    if (is_accepted) {
        update(recording, given, true);
    }
    gprof_cl_end(command, status);
    /* No public source says whether an update outlasts its replay. So a later replay that does not
     * repeat it is given neither the old size or argument nor the new. */
    update_arguments(recording, given, false);
    if (is_accepted) {
        update(recording, given, false);
    }
    return status;
}

#define ARGUMENTS size_t argument_count, const gprof_cl_argument_update *arguments
#define SIZES                                                                        \
    size_t offset_count, const gprof_cl_offset_update *offsets, size_t global_count, \
        const gprof_cl_size_update *globals, size_t local_count,                     \
        const gprof_cl_size_update *locals
#define SIZE_NAMES offset_count, offsets, global_count, globals, local_count, locals

static cl_int replay(cl_command_queue queue, gprof_cl_recording handle, ARGUMENTS, SIZES,
                     GPROF_CL_EVENTS)
{
    static gprof_cl_sort sort =
        GPROF_CL_SORT(clEnqueueRecordingQCOM, COMMAND, GPROF_CL_COMMAND_REPLAY);
    gprof_cl_replayable *recording = gprof_cl_find(&gprof_cl_recording_type, handle);
    const updates given = {argument_count, arguments, 0, NULL, SIZE_NAMES};
    update_arguments(recording, &given, true);
    gprof_cl_command command;
    gprof_cl_submit_replay(&command, &sort, queue, recording, wait_count, wait_list, event);
    const cl_int status = gprof_cl_real(queue)->clEnqueueRecordingQCOM(
        queue, handle, argument_count, arguments, SIZE_NAMES, GPROF_CL_PASS_EVENTS(command));
    return end_replay(&command, recording, &given, status);
}

static cl_int replay_svm(cl_command_queue queue, gprof_cl_recording handle, ARGUMENTS,
                         size_t pointer_count, const gprof_cl_argument_update *pointers, SIZES,
                         size_t setting_count, const void *settings, GPROF_CL_EVENTS)
{
    static gprof_cl_sort sort =
        GPROF_CL_SORT(clEnqueueRecordingSVMQCOM, COMMAND, GPROF_CL_COMMAND_REPLAY);
    gprof_cl_replayable *recording = gprof_cl_find(&gprof_cl_recording_type, handle);
    const updates given = {argument_count, arguments, pointer_count, pointers, SIZE_NAMES};
    update_arguments(recording, &given, true);
    gprof_cl_command command;
    gprof_cl_submit_replay(&command, &sort, queue, recording, wait_count, wait_list, event);
    const cl_int status = gprof_cl_real(queue)->clEnqueueRecordingSVMQCOM(
        queue, handle, argument_count, arguments, pointer_count, pointers, SIZE_NAMES,
        setting_count, settings, GPROF_CL_PASS_EVENTS(command));
    return end_replay(&command, recording, &given, status);
}

/* Replays are hooked while the switches are off too, since their updates may outlast them. */
const gprof_cl_hook gprof_cl_recording_hooks[] = {
    GPROF_CL_HOOK(clNewRecordingQCOM, new_recording, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clEndRecordingQCOM, end_recording, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clEnqueueRecordingQCOM, replay, GPROF_CL_ALWAYS),
    GPROF_CL_HOOK(clEnqueueRecordingSVMQCOM, replay_svm, GPROF_CL_ALWAYS),
    {0},
};
