/* Which of a launch's buffers the check for NaN and Inf can vouch for. */
#ifndef GPROF_DUMP_COVERAGE_H
#define GPROF_DUMP_COVERAGE_H

#include "subscribers/dump/format/subject.h"

static inline bool gprof_operand_is_checked(const gprof_operand *operand)
{
    return !operand->unread && gprof_dtype_is_float(operand->layout.dtype);
}

/* A buffer that the launch may have read, and that may hide a NaN or Inf; else NULL. */
const gprof_operand *gprof_unchecked_input(const gprof_launch *launch);

/* The first scalar argument that is a bad value of these kinds, or NULL. */
const gprof_argument_info *gprof_bad_argument(const gprof_launch *launch, unsigned kinds);

/* Why the launch was not wholly checked, and what to do; 0 if it was. The text names no kernel, so
 * that the report can group launches by it. */
gprof_entry gprof_launch_gap(const gprof_launch *launch);

/* Writes the `check` record of a launch that was not looked at. */
void gprof_check_skipped(gprof_thread *thread, const gprof_subject *subject, const char *reason);

#endif
