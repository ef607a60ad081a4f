/* The `device` switch: each device's properties, and each launch's geometry and resources. */
#include "subscribers/device.h"

#include "switch/module.h"

static void on_device(gprof_thread *thread, const gprof_device_event *event)
{
    GPROF_WRITE(thread, device, gprof_ticks(), .device = event->device);
}

GPROF_INLINE void record_shape(gprof_thread *thread, uint64_t ticks, uint64_t correlation,
                               const gprof_launch_shape *shape)
{
    GPROF_WRITE(thread, shape, ticks, .correlation = correlation, .dimensions = shape->dimensions,
                .global0 = shape->global[0], .global1 = shape->global[1],
                .global2 = shape->global[2], .local0 = shape->local[0], .local1 = shape->local[1],
                .local2 = shape->local[2], .offset0 = shape->offset[0], .offset1 = shape->offset[1],
                .offset2 = shape->offset[2], .local_bytes = shape->local_bytes,
                .private_bytes = shape->private_bytes);
    if (gprof_shape_has_registers(shape)) {
        GPROF_WRITE(thread, registers, ticks, .correlation = correlation,
                    .vector = shape->vector_registers, .scalar = shape->scalar_registers,
                    .vector_spills = shape->vector_spills, .scalar_spills = shape->scalar_spills);
    }
}

void gprof_record_late_shape(gprof_thread *thread, const gprof_complete_event *done)
{
    if (gprof_profiling_on(GPROF_PROFILING_DEVICE)) {
        record_shape(thread, gprof_ticks(), done->correlation, done->shape);
    }
}

/* This follows task_time's record of the same command, since its module comes later in the table.
 */
static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    if (command->shape) {
        record_shape(thread, command->ticks, command->correlation, command->shape);
    }
}

static const gprof_listener listener = {
    .profiling = GPROF_PROFILING_DEVICE,
    .needs = GPROF_NEED_COMMANDS | GPROF_NEED_RESOURCES,
    .on_device = on_device,
    .on_submit = on_submit,
};

const gprof_module gprof_device_module = {.name = "device", .listener = &listener};
