/* The dump of a fault, which `exception` and `lite_exception` share. */
#ifndef GPROF_DUMP_FAULT_H
#define GPROF_DUMP_FAULT_H

#include "core/device/event.h"

typedef enum gprof_fault_source {
    GPROF_FAULT_DRIVER,  /* a device fault, or a command or wait that failed */
    GPROF_FAULT_REFUSAL, /* a launch that the driver would not take */
    GPROF_FAULT_HANG,
    GPROF_FAULT_SIGNAL,      /* on a driver's thread, or inside a driver's call */
    GPROF_FAULT_HOST_SIGNAL, /* in the host's own code, so no kernel is to blame */
    GPROF_FAULT_SOURCES
} gprof_fault_source;

/* Writes the dump, unless an earlier one told of the same, and a `fault` record where `task_time`
 * does not. Async-signal-safe for the two signals, where `thread` is NULL. */
void gprof_fault_dump(gprof_thread *thread, gprof_fault_source source,
                      const gprof_fault_event *fault);

void gprof_faults_reset(void);

#endif
