#include "backends/custom/services.h"

#include "backends/custom/objects/device.h"
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/note.h"

#include <gprof/tensor.h>

static const gprof_custom_device *device_of(const gprof_command_event *command)
{
    return (const gprof_custom_device *)command->services;
}

/* Only the runtime knows, and its `wait` has a timeout. */
static bool is_gated(const gprof_command_event *command)
{
    (void)command;
    return false;
}

/* While the thread is muted, the work that a callback submits for us raises no events. */
static gprof_thread *enter_callback(void)
{
    gprof_assert_unlocked();
    gprof_thread *thread = gprof_thread_self();
    thread->muted++;
    return thread;
}

static gprof_status wait_for_queue(const gprof_command_event *command, int64_t *status)
{
    const gprof_custom_device *device = device_of(command);
    if (!device->info.wait || !device->info.read) {
        gprof_note_gap("dump_unchecked",
                       "a %s device's memory cannot be dumped: its runtime gave gprof no `wait` "
                       "and `read`",
                       device->services.backend);
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "the device has no `wait` and `read`");
    }
    gprof_thread *thread = enter_callback();
    const gprof_status answer =
        device->info.wait(command->queue, gprof_wait_patience_ns, device->info.user);
    thread->muted--;
    if (answer >= GPROF_OK) {
        return GPROF_OK;
    }
    if (answer == GPROF_ERROR_TIMEOUT) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the queue's work did not end in time");
    }
    *status = answer;
    const gprof_fault_event fault = {
        .backend = device->backend, .status = answer, .queue = command->queue};
    gprof_raise_fault(thread, fault, "wait failed", "the wait for a queue failed");
    return gprof_fail(GPROF_ERROR_DRIVER, "the wait for a queue failed");
}

static gprof_status read_memory(const gprof_command_event *command, const gprof_argument *argument,
                                uint64_t offset, size_t bytes, void *to)
{
    const gprof_device_info *info = &device_of(command)->info;
    gprof_thread *thread = enter_callback();
    const gprof_status answer =
        info->read(command->queue, argument->handle + offset, bytes, to, info->user);
    thread->muted--;
    return answer >= GPROF_OK
               ? GPROF_OK
               : gprof_fail(GPROF_ERROR_DRIVER, "the device's memory cannot be read");
}

static gprof_status describe(const gprof_command_event *command, uint32_t index,
                             gprof_argument_info *info)
{
    const gprof_device_argument *argument =
        &((const gprof_device_work *)command->native)->arguments[index];
    *info = (gprof_argument_info){.read_only = argument->role == GPROF_TENSOR_INPUT,
                                  .write_only = argument->role == GPROF_TENSOR_OUTPUT};
    gprof_text_copy(info->name, sizeof info->name, argument->name ? argument->name : "");
    gprof_text_copy(info->type, sizeof info->type, argument->type ? argument->type : "");
    return GPROF_OK;
}

const gprof_services gprof_custom_services = {
    .is_gated = is_gated,
    .wait = wait_for_queue,
    .read = read_memory,
    .describe = describe,
    .probe = gprof_custom_poll,
};
