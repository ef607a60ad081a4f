/* One instance a process. Each copy of the library, shared or static, carries an ELF note by which
 * other copies, and the small libraries that a loader or ROCr loads, can find it. */
#ifndef GPROF_CORE_BASE_INSTANCE_H
#define GPROF_CORE_BASE_INSTANCE_H

#include "core/base/common.h"

#include <gprof/base.h>

#define GPROF_INSTANCE_NOTE "gprof"
#define GPROF_INSTANCE_NOTE_TYPE 1

/* Copies of different versions meet through this, so it only grows. */
typedef struct gprof_instance {
    size_t size;
    _Atomic uint32_t running;
    /* Starts gprof from the operator's environment unless it runs, keeps it running until exit, and
     * makes no file before the first record. Safe while start-up is under way, on any thread.
     * Modules that start this way get `from_driver`. */
    gprof_status (*start_from_driver)(void);
    /* The `entry_points` of the module with this name, or NULL. */
    const void *(*entry_points)(const char *module);
    const struct gprof_functions *functions;
    /* Rises when another copy starts, so that whoever calls this one can move over to it. */
    _Atomic uint32_t others_started;
} gprof_instance;

/* This copy's. src/gprof.c defines it. */
extern GPROF_HIDDEN gprof_instance gprof_this_instance;

/* The copy that runs, else the first that is loaded, else NULL. core/base/instance.c needs nothing
 * else of the library, so the small libraries compile it in. */
gprof_instance *gprof_find_instance(void);

bool gprof_another_instance_runs(const gprof_instance *self);

/* Tells every other copy that this one has started. */
void gprof_instance_announce(const gprof_instance *self);

/* As gprof_find_instance(), but if none is loaded, loads the shared library in the folder above the
 * caller's. */
gprof_instance *gprof_load_instance(void);

#endif
