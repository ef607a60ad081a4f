/* Drivers that run on other drivers. Two backends then see the same work, and only the upper one
 * may report it, since it is the one that sees what the host asked for. */
#ifndef GPROF_CORE_DEVICE_DRIVERS_H
#define GPROF_CORE_DEVICE_DRIVERS_H

#include "core/base/common.h"

/* Says that a backend reports all the work of the library that holds this code or data. Call it
 * once a host's call into that library has been seen. It lasts as long as the process. */
void gprof_driver_claim(const void *address);

/* Whether a backend has claimed the library that is loaded between these addresses. */
bool gprof_driver_is_claimed(uintptr_t start, uintptr_t end);

#endif
