/* A host and an in-order device in made-up time, whose records go straight to a report. What each
 * analysis should find is then known to the nanosecond. tests/interop/advice.sh plants the same
 * flaws on a real driver. */
#ifndef GPROF_TESTS_REPORT_MODEL_H
#define GPROF_TESTS_REPORT_MODEL_H

#include "analysis/report.h"
#include "support/support.h"

#include <string.h>

#define US UINT64_C(1000)
#define MS (1000 * US)

#define ENQUEUE_NS (2 * US) /* the host's time in any enqueue, after which the device may start */
#define WAKE_NS (30 * US)   /* from the device's finishing to the return of a wait */

void begin_report(void);
void begin_rank(int64_t rank); /* ends the one before */
cJSON *end_report(void);

/* Fills in the place, and sends it. */
void emit(gprof_record record);
uint64_t now(void);

/* What follows is on this thread and in this queue, both 1 at first. */
void use_thread_and_queue(uint32_t number);

void begin_step(uint64_t step);
void end_step(void);
void begin_op(const char *name, uint64_t flops); /* ops do not nest */
void end_op(void);

void work_on_host(uint64_t ns);
void stall(gprof_stall_cause cause, uint64_t ns);
void wait_for_device(void);
void launch(const char *name, uint64_t ns);
void launch_as(gprof_record pattern, uint64_t ns);
void transfer(gprof_direction direction, uint64_t bytes, uint64_t ns, bool blocking);

/* A step of 1 ms that keeps the device busy, to plant flaws in. */
void healthy_work(void);

double number_at(const cJSON *root, const char *path);

/* The list's item whose `key` has this text, or NULL. */
const cJSON *item_of(const cJSON *root, const char *list, const char *key, const char *text);

#endif
