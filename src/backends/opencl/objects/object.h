/* What the backend keeps of each OpenCL object.
 *
 * It counts the host's references itself, and takes none of its own. An object that was made
 * before the hooks went in is adopted when first seen. */
#ifndef GPROF_OPENCL_OBJECTS_OBJECT_H
#define GPROF_OPENCL_OBJECTS_OBJECT_H

#include "backends/opencl/attach/driver.h"
#include "backends/opencl/objects/cost.h"
#include "core/device/device_clock.h"

typedef struct gprof_cl_object gprof_cl_object;

struct gprof_cl_type {
    gprof_lazy_name name;
    size_t size;
    /* Fills in a zeroed object by asking its driver. False if the handle is none of this type. */
    bool (*describe)(gprof_cl_object *object);
    /* The driver's count of references, for an adopted object; 0 on failure. */
    cl_uint (*count_references)(const gprof_cl_object *object);
    /* Optional. This object now stands for its handle; of two that were adopted at once, one does.
     */
    void (*publish)(gprof_cl_object *object);
    /* Optional. The host is about to release its last reference; the handle is still valid. */
    void (*abandon)(gprof_cl_object *object);
    /* Optional, in place of free(). The handle may be gone. */
    void (*destroy)(gprof_cl_object *object);
};

struct gprof_cl_object {
    gprof_cl_type *type;
    void *handle;
    uint64_t id;
    const gprof_cl_table *real;
    gprof_cl_object *parent; /* held, since the host can get its handle back from this one */
    gprof_entry name;
    gprof_entry device;
    _Atomic uint32_t references; /* the host's, unless adopted */
    _Atomic uint32_t holds;      /* one while the host has any, and one for each child */
    bool adopted;
};

/* Defines a type's count_references. */
#define GPROF_CL_COUNTER(function, name)                                          \
    static cl_uint count_references(const gprof_cl_object *object)                \
    {                                                                             \
        cl_uint count = 0;                                                        \
        (void)GPROF_CL_ASK(object->real->function, &count, object->handle, name); \
        return count;                                                             \
    }

/* The object, if it is known and of this type. */
GPROF_INLINE void *gprof_cl_find(const gprof_cl_type *type, const void *handle)
{
    gprof_cl_object *object = gprof_handle_map_find(&gprof_cl_objects, gprof_cl_key(type, handle));
    return GPROF_LIKELY(object && object->type == type) ? object : NULL;
}

void *gprof_cl_adopt(gprof_cl_type *type, void *handle);

/* The same, but adopts. NULL for a handle that the driver rejects, or if memory has run out. */
GPROF_INLINE void *gprof_cl_get(gprof_cl_type *type, void *handle)
{
    void *object = gprof_cl_find(type, handle);
    return GPROF_LIKELY(object) ? object : gprof_cl_adopt(type, handle);
}

/* Registers what a call has just made. NULL if the handle is, or if memory has run out. */
void *gprof_cl_created(gprof_cl_type *type, void *handle);

/* For `describe`: makes the object a child of another, and gives it that one's device. */
void *gprof_cl_set_parent(gprof_cl_object *object, gprof_cl_type *type, void *handle);

/* Undoes `holds++`. Ignores NULL. */
void gprof_cl_drop_hold(gprof_cl_object *object);

/* The context above an object, or NULL. */
struct gprof_cl_context *gprof_cl_context_of(const gprof_cl_object *object);

typedef struct gprof_cl_device {
    struct gprof_cl_device *next;
    cl_device_id handle; /* of a sub-device: the latest that stood for it, or NULL */
    /* Sub-devices come and go, so they are known by these three. */
    const struct gprof_cl_device *parent;
    cl_uint position; /* in its partition, from 1; 0 if that was made unseen */
    cl_uint compute_units;
    gprof_entry entry;
    gprof_claim clock_claim;
    gprof_device_clock clock;
    gprof_cl_cost cost;
} gprof_cl_device;

/* Never freed. NULL if memory has run out. */
gprof_cl_device *gprof_cl_device_of(const gprof_cl_table *real, cl_device_id handle);

/* The host has partitioned a device into these. */
void gprof_cl_devices_partitioned(const gprof_cl_table *real, const cl_device_id *handles,
                                  cl_uint count);

void gprof_cl_devices_forked(void);

typedef struct gprof_cl_context {
    gprof_cl_object object;
    _Atomic uint32_t open_user_events;
    _Atomic bool is_stuck; /* some work waits for a user event that can no longer be set */
} gprof_cl_context;

/* The time that a host's call spends in the driver. */
typedef struct gprof_cl_stall {
    gprof_thread *thread;    /* NULL unless the call is the host's own */
    uint64_t start_ticks;    /* 0 unless stalls are needed */
    uint64_t returned_ticks; /* when the driver returned, if gprof had work after that; else 0 */
} gprof_cl_stall;

gprof_cl_stall gprof_cl_stall_begin(void);
void gprof_cl_stall_end(const gprof_cl_stall *stall, gprof_stall_cause cause,
                        gprof_lazy_name *function, uint64_t queue);

/* Calls the driver that `object` belongs to, as a stall with this cause, and gives its result. */
#define GPROF_CL_STALLING(cause, function, object, ...)                                   \
    __extension__({                                                                       \
        static gprof_lazy_name name_ = {.text = #function};                               \
        const gprof_cl_stall stall_ = gprof_cl_stall_begin();                             \
        const __auto_type result_ = gprof_cl_real(object)->function(object, __VA_ARGS__); \
        gprof_cl_stall_end(&stall_, cause, &name_, 0);                                    \
        result_;                                                                          \
    })

#endif
