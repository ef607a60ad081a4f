/* The drivers that are attached, and the hooks that go into their tables. */
#ifndef GPROF_OPENCL_ATTACH_DRIVER_H
#define GPROF_OPENCL_ATTACH_DRIVER_H

#include "backends/opencl/calls/dispatch.h"
#include "backends/opencl/calls/ids.h"
#include "backends/opencl/state.h"

#include <gprof/base.h>

#define GPROF_CL_DRIVER_LIMIT 16

#define GPROF_CL_TYPE(name) __typeof__(((gprof_cl_table *)0)->name)

extern GPROF_HIDDEN const char *const gprof_cl_function_names[GPROF_CL_FUNCTION_COUNT];

/* GPROF_CL_FUNCTION_COUNT for a name that the table lacks. */
size_t gprof_cl_function_index(const char *name);

/* When a driver answers clGetKernelArgInfo for a program built without the option for it. */
typedef enum gprof_cl_argument_info {
    GPROF_CL_ARGUMENT_INFO_MAYBE,
    GPROF_CL_ARGUMENT_INFO_NEVER,
    GPROF_CL_ARGUMENT_INFO_WITHOUT_OPTIONS,
    GPROF_CL_ARGUMENT_INFO_UNSUPPORTED /* nor does it know the option */
} gprof_cl_argument_info;

/* One table that calls go through: a vendor's, a loader's copy of one, or a host's. Never freed. */
typedef struct gprof_cl_driver {
    gprof_cl_table inner; /* first, so that gprof_cl_inner() finds the driver too */
    gprof_cl_table real;
    bool is_table;           /* a host's, whose calls are known by their entrance */
    const void *first_word;  /* of each of its objects; NULL for a host's table */
    const void *second_word; /* likewise, where a loader dispatches by that; else NULL */
    const void *table;       /* what tells it from the other drivers */
    cl_platform_id platform;
    gprof_cl_argument_info argument_info;
    /* Before OpenCL 3.0, a blocking write need only have copied its source. */
    bool may_stage_writes;
    /* As on Intel's CPU runtime: a reference count is the host's alone, and a handle is invalid
     * after the host's last release, though a kernel or a command keeps its object alive. */
    bool counts_host_only;
    /* How it answers for a stamp on a queue without the profiling flag; 0 until that is tried. */
    _Atomic enum {
        GPROF_CL_REFUSES_STAMPS = 1,
        GPROF_CL_GIVES_STAMPS
    } unflagged_stamps;

    /* Under gprof_cl_lock. */
    gprof_cl_function *slots[GPROF_CL_FUNCTION_COUNT]; /* NULL where it has none */
    gprof_cl_function installed[GPROF_CL_FUNCTION_COUNT];
    bool borrowed[GPROF_CL_FUNCTION_COUNT]; /* an extension function of another driver's */
    struct {
        void *start; /* NULL unless the slots are read-only */
        size_t size;
        int protection;
    } pages;
} gprof_cl_driver;

GPROF_INLINE const gprof_cl_driver *gprof_cl_driver_of(const void *object)
{
    return (const gprof_cl_driver *)gprof_cl_inner(object);
}

GPROF_INLINE const gprof_cl_table *gprof_cl_real(const void *object)
{
    gprof_assert_unlocked();
    return &gprof_cl_driver_of(object)->real;
}

/* Hooks the slots of a driver of which `inner` and `installed` are left zero. A driver with the
 * same `table` is reused. Errors: LIMIT. */
gprof_status gprof_cl_driver_add(const gprof_cl_driver *draft);

/* The driver with this `table`, or NULL. */
const gprof_cl_driver *gprof_cl_driver_find(const void *table);

/* The driver at this place in the order of attaching, or NULL. */
const gprof_cl_driver *gprof_cl_driver_at(size_t index);

/* Restores a slot, in whichever driver has it, and forgets it. */
void gprof_cl_release_slot(gprof_cl_function *slot);

/* Makes `function` the driver's own for an extension. False if it has another already. */
bool gprof_cl_driver_extend(const gprof_cl_driver *driver, size_t index,
                            gprof_cl_function function);

/* Brings every table in line with the needs: these, or those last given. Calls no driver. */
void gprof_cl_install_for(uint32_t needs);
void gprof_cl_install(void);

/* When a hook is wanted: GPROF_NEED_* bits, and these. */
enum {
    GPROF_CL_ALWAYS = 1 << 30, /* also after shutdown, while objects that we have seen live */
    GPROF_CL_DRAINING = 1 << 29,
    GPROF_CL_RECORDING = 1 << 28 /* while the host has a recordable queue */
};

/* A list of hooks ends with a row of zeros. */
typedef struct gprof_cl_hook {
    gprof_cl_function function;
    uint32_t index;
    uint32_t when;
} gprof_cl_hook;

/* It does not compile unless `hook` has the function's type. */
#define GPROF_CL_HOOK(name, hook, when)                         \
    {                                                           \
        (gprof_cl_function) _Generic(&hook, GPROF_CL_TYPE(name) \
                                     : hook),                   \
            GPROF_CL_INDEX(name), when                          \
    }

/* For tables that hold parameter lists in brackets. */
#define GPROF_CL_UNPACK(...) __VA_ARGS__

#define GPROF_CL_HOOK_LISTS(X) \
    X(platform)                \
    X(object)                  \
    X(context)                 \
    X(queue)                   \
    X(program)                 \
    X(kernel)                  \
    X(memory)                  \
    X(pointer)                 \
    X(launch)                  \
    X(transfer)                \
    X(command_buffer)          \
    X(recording)               \
    X(event)                   \
    X(wait)                    \
    X(callback)

#define GPROF_CL_DECLARE_HOOKS(list) extern const gprof_cl_hook gprof_cl_##list##_hooks[];
GPROF_CL_HOOK_LISTS(GPROF_CL_DECLARE_HOOKS)
#undef GPROF_CL_DECLARE_HOOKS

/* Asks a driver for a fixed-size answer: GPROF_CL_ASK(real->clGetDeviceInfo, &units, device, name).
 * True if it gave one. */
#define GPROF_CL_ASK(function, answer, ...) \
    (gprof_assert_unlocked(),               \
     function(__VA_ARGS__, sizeof(__typeof__(*(answer))), answer, NULL) == CL_SUCCESS)

/* The same for an answer of any size, which the caller frees. It is NULL on failure, and else is
 * followed by a NUL. `size` is a size_t variable. */
#define GPROF_CL_ASK_ALL(function, size, ...)                                          \
    __extension__({                                                                    \
        void *all_ = NULL;                                                             \
        if (function(__VA_ARGS__, 0, NULL, &(size)) == CL_SUCCESS) {                   \
            all_ = calloc((size) + 1, 1);                                              \
        }                                                                              \
        if (all_ && (size) && function(__VA_ARGS__, size, all_, NULL) != CL_SUCCESS) { \
            free(all_);                                                                \
            all_ = NULL;                                                               \
        }                                                                              \
        all_;                                                                          \
    })

/* Answers a host's query as a driver would. */
cl_int gprof_cl_answer(const void *answer, size_t size, size_t capacity, void *value,
                       size_t *size_ret);

#endif
