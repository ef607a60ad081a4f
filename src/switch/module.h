/* A module is one row in src/modules.c's table: a subscriber, a backend, or a service such as the
 * control socket. Every member but the name is optional. */
#ifndef GPROF_SWITCH_MODULE_H
#define GPROF_SWITCH_MODULE_H

#include "core/device/event.h"
#include "switch/config/config.h"

typedef struct gprof_module {
    const char *name;
    const gprof_config_section *config;
    const gprof_listener *listener;
    const void *entry_points; /* for its small library, through core/base/instance.h */

    /* Runs under no lock before a config is applied, and may refuse all of it. Unlike a section's
     * `check`, it sees the whole draft. */
    gprof_status (*admit)(const gprof_draft *draft);

    /* These run under no lock, so they may call a driver. `start` comes after the config was
     * applied and before any switch is on; `from_driver` means that a loader or runtime is calling
     * us from inside its own start-up. A module that cannot work says so in `change`. */
    void (*start)(bool from_driver);
    void (*flush)(void);  /* reports what has finished, without waiting */
    void (*leave)(void);  /* exit() has begun: now call a driver only inside a host's call */
    void (*finish)(void); /* writes its last records before `stop`, and calls no driver */
    void (*stop)(void); /* all switches are off. It may follow `leave`, and `start` may follow it */
    void (*forked)(void); /* in the child, where our threads are gone and no lock is held */

    /* The switches in force, or the subscribers' needs, have changed. Runs under the switch lock:
     * it may swap hooks and start or wake a worker, but not call a driver or wait. Subscribers hear
     * of it before backends. Returns GPROF_OK or, through gprof_fail(), GPROF_PARTIAL. */
    gprof_status (*change)(uint64_t profiling, uint64_t dump, uint32_t needs);

    /* Follows each change and each new config, on the thread that made it and under no lock, for
     * what `change` may not do: a backend whose hooks go in by a driver's call makes it here.
     * Threads may be in it together. Returns as `change` does. */
    gprof_status (*settle)(void);
} gprof_module;

#endif
