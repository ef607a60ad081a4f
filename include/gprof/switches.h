/* The profiling word and the dump word. */
#ifndef GPROF_SWITCHES_H
#define GPROF_SWITCHES_H

#include "base.h"

GPROF_BEGIN_DECLS

#define GPROF_PROFILING_TRAINING_TRACE UINT64_C(0x01) /* steps and their phases */
#define GPROF_PROFILING_HOST UINT64_C(0x02)           /* the host's ranges, spans and marks */
#define GPROF_PROFILING_API UINT64_C(0x04)            /* each driver call */
#define GPROF_PROFILING_TASK_TIME UINT64_C(0x08)      /* device times of kernels and transfers */
#define GPROF_PROFILING_DEVICE UINT64_C(0x10)         /* properties, geometry; implies TASK_TIME */
#define GPROF_PROFILING_MEMORY UINT64_C(0x20)         /* allocations and frees */
#define GPROF_PROFILING_COUNTERS UINT64_C(0x40)       /* periodic counter samples */
#define GPROF_PROFILING_ALL UINT64_C(0x7f)

#define GPROF_DUMP_DATA UINT64_C(0x01)           /* chosen kernels' inputs and outputs */
#define GPROF_DUMP_OVERFLOW UINT64_C(0x02)       /* the kernel that first makes a NaN or Inf */
#define GPROF_DUMP_EXCEPTION UINT64_C(0x04)      /* on a fault: the kernel, buffers and program */
#define GPROF_DUMP_LITE_EXCEPTION UINT64_C(0x08) /* on a fault: work in flight; adds no waits */
#define GPROF_DUMP_HOST UINT64_C(0x10)           /* tensors that the host hands over */
#define GPROF_DUMP_ALL UINT64_C(0x1f)

/* Turn the given switches on, and initialise on first use. Safe inside a handler or a sink. Work
 * that the caller submits after the return is recorded.
 * GPROF_PARTIAL: they are on, but something will be missing, such as an older queue's times.
 * Errors: ARGUMENT (an unknown bit), IO (unwritable output), and gprof_init()'s. */
GPROF_API gprof_status gprof_enable_profiling(uint64_t flags) GPROF_OR(GPROF_OK);
GPROF_API gprof_status gprof_enable_dump(uint64_t flags) GPROF_OR(GPROF_OK);

/* Turn the given switches off, without waiting. Work already submitted is still recorded.
 * Safe inside a handler or a sink. Errors: ARGUMENT (an unknown bit). */
GPROF_API gprof_status gprof_disable_profiling(uint64_t flags) GPROF_OR(GPROF_OK);
GPROF_API gprof_status gprof_disable_dump(uint64_t flags) GPROF_OR(GPROF_OK);

/* The switches in force: with those that others imply, and with no profiling switch while paused
 * or outside the configured window. One atomic load; async-signal-safe; cannot fail. */
GPROF_API uint64_t gprof_profiling_flags(void) GPROF_OR(0);
GPROF_API uint64_t gprof_dump_flags(void) GPROF_OR(0);

/* Hold the profiling switches off, and let them go again, without forgetting which were on.
 * Not counted. Dumps go on. They do nothing while gprof is not running, and cannot fail. */
GPROF_API void gprof_pause(void) GPROF_OR_NOTHING;
GPROF_API void gprof_resume(void) GPROF_OR_NOTHING;

/* Gets the switches in force. Handlers run one at a time, in the order of the changes, on a
 * thread that made one, never under a lock of gprof's. They may call any gprof function. */
typedef void (*gprof_switch_handler)(uint64_t profiling, uint64_t dump, void *user);

/* Calls the handler once now, then after each real change. It stays across shutdown. `id` may be
 * NULL. Errors: ARGUMENT, LIMIT (32 handlers). */
GPROF_API gprof_status gprof_add_switch_handler(gprof_switch_handler handler, void *user,
                                                uint64_t *id) GPROF_OR(GPROF_OK);

/* Waits for the handler's running call, unless made from inside it. Errors: ARGUMENT,
 * TIMEOUT (only inside exit(), where a call has not returned for 2 s). */
GPROF_API gprof_status gprof_remove_switch_handler(uint64_t id) GPROF_OR(GPROF_OK);

GPROF_END_DECLS

#endif
