/* The host's time in the driver's compiler, wherever that runs, and the builds that fail. */
#ifndef GPROF_OPENCL_OBJECTS_BUILD_H
#define GPROF_OPENCL_OBJECTS_BUILD_H

#include "backends/opencl/objects/object.h"

/* Ends the stall of a call that builds. If it failed, the stall bears the log of `program`, which
 * may be NULL or released. */
void gprof_cl_build_end(const gprof_cl_stall *stall, gprof_lazy_name *function, cl_program program,
                        cl_int status);

/* A build has ended after its call returned. If it failed, that goes on record now. */
void gprof_cl_build_ended_late(cl_program program);

/* A call that is trivial in some drivers, while others put off compiling until then. */
typedef struct gprof_cl_maybe_build {
    uint64_t start_ticks; /* 0 unless it is watched */
    uint64_t cpu_ns;
} gprof_cl_maybe_build;

/* Both ignore a NULL thread, and keep errno. The call becomes a build's stall if it compiled. */
gprof_cl_maybe_build gprof_cl_maybe_build_begin(const gprof_thread *thread);
void gprof_cl_maybe_build_end(gprof_thread *thread, const gprof_cl_maybe_build *call,
                              gprof_lazy_name *function);

/* Calls the driver that `object` belongs to, between those two, and gives its result. */
#define GPROF_CL_MAYBE_BUILDING(function, object, ...)                                    \
    __extension__({                                                                       \
        static gprof_lazy_name name_ = {.text = #function};                               \
        gprof_thread *thread_ = gprof_host_thread();                                      \
        const gprof_cl_maybe_build call_ = gprof_cl_maybe_build_begin(thread_);           \
        const __auto_type result_ = gprof_cl_real(object)->function(object, __VA_ARGS__); \
        gprof_cl_maybe_build_end(thread_, &call_, &name_);                                \
        result_;                                                                          \
    })

/* Whether this is the first launch of a kernel's code, by any kernel object. */
GPROF_COLD bool gprof_cl_is_first_launch(gprof_entry command);

/* A program's devices, which the caller frees. NULL on failure. */
cl_device_id *gprof_cl_program_devices(const gprof_cl_object *program, size_t *count);

#endif
