#include "backends/custom/objects/device.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/recorder.h"

#include <inttypes.h>

gprof_custom_device *_Atomic gprof_custom_devices[GPROF_CUSTOM_DEVICE_LIMIT];
gprof_handle_map gprof_custom_queues;

static _Thread_local bool is_polling;

uint64_t gprof_device_host_ns(void)
{
    return gprof_now_ns();
}

void gprof_device_sync_clock(gprof_device device, uint64_t ticks, uint64_t before_ns,
                             uint64_t after_ns)
{
    GPROF_KEEP_ERRNO;
    gprof_custom_device *found = gprof_custom_device_of(device);
    if (found) {
        gprof_custom_clock_sync(&found->clock, ticks, before_ns, after_ns);
    }
}

gprof_device_command gprof_device_command_register(gprof_device device, gprof_record_kind kind,
                                                   const char *name, uint64_t variant)
{
    GPROF_KEEP_ERRNO;
    const gprof_custom_device *found = gprof_custom_device_of(device);
    if (!found || !name || *name == '\0' || kind < GPROF_RECORD_KERNEL ||
        kind > GPROF_RECORD_COMMAND) {
        return 0;
    }
    const uint64_t id = gprof_hash(name, gprof_text_length(name, GPROF_NAME_MAX), variant) | 1;
    /* The kind rides along, so that work is still counted when the table of names is full. */
    return (uint64_t)kind << 32 | gprof_intern_command(found->services.backend, kind, name, 0,
                                                       kind == GPROF_RECORD_KERNEL ? id : 0);
}

static void announce_queue(const gprof_custom_device *device, uint64_t id, bool destroyed)
{
    const gprof_object_event object = {
        .id = id,
        .handle = id,
        .backend = device->backend,
        .type = GPROF_LITERAL_ENTRY("queue"),
        .device = device->entry,
        .destroyed = destroyed,
    };
    gprof_raise_object(gprof_unmuted_thread(), &object);
}

gprof_status gprof_device_queue_create(gprof_device device, uint64_t flags,
                                       gprof_device_queue *queue)
{
    GPROF_KEEP_ERRNO;
    if (!queue) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is nowhere to put the queue's handle");
    }
    *queue = 0;
    gprof_custom_device *found = gprof_custom_device_of(device);
    if (!found) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is no device %" PRIu64, device);
    }
    if (flags & ~(uint64_t)GPROF_QUEUE_OUT_OF_ORDER) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "a queue has no flags 0x%" PRIx64, flags);
    }
    const gprof_queue_info info = {
        .id = gprof_new_object_id(),
        .device = found->entry,
        .out_of_order = flags & GPROF_QUEUE_OUT_OF_ORDER,
        .services = &found->services,
    };
    gprof_queue *progress = gprof_queue_open(&info);
    if (!progress || !gprof_handle_map_put(&gprof_custom_queues, info.id, progress, device, NULL)) {
        if (progress) {
            gprof_queue_unpin(progress);
        }
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for a queue");
    }
    gprof_raise_device(gprof_unmuted_thread(), found->entry);
    announce_queue(found, info.id, false);
    *queue = info.id;
    return GPROF_OK;
}

/* This counts itself and then looks for the queue, while a destroy removes the queue and then looks
 * at the count. So either the poll does not begin, or the destroy waits for it. */
void gprof_custom_poll(gprof_device_queue queue)
{
    gprof_custom_device *device =
        gprof_custom_device_of(gprof_handle_map_id(&gprof_custom_queues, queue));
    if (!device || !device->info.poll || is_polling) {
        return;
    }
    device->running_polls++;
    if (gprof_custom_queue_of(queue)) {
        gprof_assert_unlocked();
        is_polling = true;
        device->info.poll(queue, device->info.user);
        is_polling = false;
    }
    device->running_polls--;
    gprof_nudge(&device->running_polls);
}

static void await_polls(gprof_custom_device *device)
{
    const uint64_t deadline_ns = gprof_now_ns() + GPROF_PATIENCE_NS;
    uint32_t running = 0;
    while ((running = atomic_fetch_add(&device->running_polls, 0)) > is_polling &&
           gprof_await(&device->running_polls, running, deadline_ns)) {
    }
}

void gprof_device_queue_destroy(gprof_device_queue queue)
{
    GPROF_KEEP_ERRNO;
    gprof_custom_device *device =
        gprof_custom_device_of(gprof_handle_map_id(&gprof_custom_queues, queue));
    gprof_queue *progress = device ? gprof_handle_map_remove(&gprof_custom_queues, queue) : NULL;
    if (progress) {
        progress->is_released = true;
        await_polls(device);
        announce_queue(device, queue, true);
        gprof_queue_unpin(progress);
    }
}
