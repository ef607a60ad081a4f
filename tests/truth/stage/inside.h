/* What the files of the stage share. All of it is for the script's process. */
#ifndef GPROF_TESTS_TRUTH_INSIDE_H
#define GPROF_TESTS_TRUTH_INSIDE_H

#include "truth/stage/stage.h"

#define STAGE_CAPACITY (1 << 20) /* of each list in a truth */

extern truth *stage_truth;
extern truth_setting stage_setting;

/* Criterion's assertions do not work in a forked child. */
#define STAGE_NEEDS(condition) ((condition) ? (void)0 : stage_fail(#condition))
_Noreturn void stage_fail(const char *condition);

#define STAGE_APPEND(list, count) \
    (STAGE_NEEDS(stage_truth->count < STAGE_CAPACITY), &stage_truth->list[stage_truth->count++])

/* A copy that the test's process can read too. */
const char *stage_keep(const char *text);

/* clock.c */
void stage_clock_set(uint64_t ns);
void stage_clock_join(void); /* the calling thread is the script's, not gprof's */

/* threads.c */
void stage_threads_begin(void);
bool stage_is_main_thread(void);
void stage_sleep_until(uint64_t ns);

/* host.c: what work that is submitted now belongs to. */
void stage_place(truth_command *command);
void stage_stalled(gprof_stall_cause cause, uint64_t start_ns);

/* devices.c */
void stage_harvest(void); /* reports the commands that have ended by now */

#endif
