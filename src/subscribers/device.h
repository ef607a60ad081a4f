/* What `task_time` needs of the `device` switch. */
#ifndef GPROF_SUBSCRIBERS_DEVICE_H
#define GPROF_SUBSCRIBERS_DEVICE_H

#include "core/device/event.h"

/* If the switch is on, records a shape that came with the completion. It must precede that record.
 */
void gprof_record_late_shape(gprof_thread *thread, const gprof_complete_event *done);

#endif
