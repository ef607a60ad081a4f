/* The devices and queues that a runtime has declared, found by their handles without a lock. */
#ifndef GPROF_CUSTOM_OBJECTS_DEVICE_H
#define GPROF_CUSTOM_OBJECTS_DEVICE_H

#include "backends/custom/objects/clock.h"
#include "core/base/handle_map.h"
#include "core/device/raise.h"

#include <gprof/device.h>

#define GPROF_CUSTOM_DEVICE_LIMIT 128

/* Never freed. */
typedef struct gprof_custom_device {
    gprof_services services; /* first, so that an event's `services` leads to its device */
    gprof_device_info info;  /* its texts are the caller's, and may be gone */
    gprof_device handle;
    gprof_entry entry;
    gprof_entry backend;
    uint32_t space; /* of its addresses */
    _Atomic uint32_t running_polls;
    gprof_custom_clock clock;
} gprof_custom_device;

/* A device's handle is its index here, plus one. */
extern GPROF_HIDDEN gprof_custom_device *_Atomic gprof_custom_devices[GPROF_CUSTOM_DEVICE_LIMIT];

/* From a queue's handle, which is its object id, to its gprof_queue and its device's handle. */
extern GPROF_HIDDEN gprof_handle_map gprof_custom_queues;

GPROF_INLINE gprof_custom_device *gprof_custom_device_of(gprof_device handle)
{
    return handle - 1 < GPROF_CUSTOM_DEVICE_LIMIT ? gprof_custom_devices[handle - 1] : NULL;
}

GPROF_INLINE gprof_queue *gprof_custom_queue_of(gprof_device_queue handle)
{
    return gprof_handle_map_find(&gprof_custom_queues, handle);
}

/* Calls the `poll` of the queue's device, unless the queue is gone. */
void gprof_custom_poll(gprof_device_queue queue);

/* Gives a caller's struct as this version has it: the struct itself or, if it is shorter, a copy in
 * `spare` whose other members are 0. NULL if it is NULL or has no size. */
GPROF_INLINE const void *gprof_custom_sized(const void *theirs, void *spare, size_t size)
{
    const size_t their_size = theirs ? *(const size_t *)theirs : 0;
    if (GPROF_LIKELY(their_size >= size)) {
        return theirs;
    }
    return their_size > sizeof(size_t) ? memcpy(memset(spare, 0, size), theirs, their_size) : NULL;
}

#endif
