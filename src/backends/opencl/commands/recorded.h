/* Launches that a driver records, to run them later and as often as the host likes: those of a
 * command buffer (command_buffer.c), and those of Qualcomm's recordings (recording.c). A replay is
 * one timed command, followed by the kernels that it holds. */
#ifndef GPROF_OPENCL_COMMANDS_RECORDED_H
#define GPROF_OPENCL_COMMANDS_RECORDED_H

#include "backends/opencl/commands/command.h"

/* The command type of a replay. Newer headers hide this provisional name. */
#define GPROF_CL_COMMAND_REPLAY 0x12A8

/* An object whose parent is the queue that it was made for. Its kernels are added, under
 * gprof_cl_lock, only until the driver allows a replay. */
typedef struct gprof_cl_replayable {
    gprof_cl_object object;
    gprof_cl_recorded *kernels;
    size_t count;
    size_t capacity;
    uint64_t *targets; /* the allocations that its copies and fills write */
    size_t target_count;
    bool has_unknown_target;
} gprof_cl_replayable;

/* gprof_cl_created() for such an object. Its type has the next two functions. */
gprof_cl_replayable *gprof_cl_replayable_created(gprof_cl_type *type, void *handle,
                                                 cl_command_queue queue);
bool gprof_cl_replayable_describe(gprof_cl_object *object);
void gprof_cl_replayable_destroy(gprof_cl_object *object);

/* Adds a launch that the driver has accepted. `is_mutable`: its arguments may change unseen. */
void gprof_cl_replayable_add(gprof_cl_replayable *replayable, cl_kernel handle,
                             const gprof_launch_shape *shape, bool is_mutable);

/* Notes that it also copies to, or fills, this memory. */
void gprof_cl_replayable_add_target(gprof_cl_replayable *replayable, cl_mem target);

/* Gives a recorded argument another buffer or value. Anything else makes it unknown. */
void gprof_cl_recorded_update(gprof_cl_recorded *kernel, cl_uint index, size_t size,
                              const void *value);

/* The `recorded` service. */
bool gprof_cl_recorded_kernel(const gprof_command_event *event, uint32_t index,
                              gprof_recorded_kernel *kernel);

/* gprof_cl_begin() and gprof_cl_submit() for a replay. `replayable` is NULL if it is unknown. */
void gprof_cl_submit_replay(gprof_cl_command *command, gprof_cl_sort *sort, cl_command_queue queue,
                            const gprof_cl_replayable *replayable, GPROF_CL_EVENTS);

/* For a launch that the driver has accepted and that only passed through: if its queue is
 * recordable, adds it to the open recording. */
GPROF_COLD void gprof_cl_launch_passed(cl_command_queue queue, cl_kernel kernel,
                                       const gprof_launch_shape *shape);

#endif
