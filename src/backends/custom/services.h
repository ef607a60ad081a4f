/* What the dumps and the watchdog can ask of a declared device, through the runtime's callbacks. */
#ifndef GPROF_CUSTOM_SERVICES_H
#define GPROF_CUSTOM_SERVICES_H

#include "core/device/services.h"

/* Each device has a copy, with its own `backend`. In `submit`, an event's `native` must be its
 * gprof_device_work. */
extern GPROF_HIDDEN const gprof_services gprof_custom_services;

#endif
