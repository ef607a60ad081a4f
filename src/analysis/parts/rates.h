/* Sets the FLOPs and bytes that a range declares against the device time of the kernels inside it,
 * however deep, or against its own time if it holds no command. */
#ifndef GPROF_ANALYSIS_PARTS_RATES_H
#define GPROF_ANALYSIS_PARTS_RATES_H

#include "analysis/parts/op_message.h"

typedef struct gprof_rater gprof_rater;

gprof_rater *gprof_rater_create(void);
void gprof_rater_free(gprof_rater *self);

/* A range usually ends before its commands do, but either may come first. The command has a range
 * or a parent. */
void gprof_rater_take_command(gprof_rater *self, const gprof_op_message *message);
void gprof_rater_take_range(gprof_rater *self, const gprof_op_message *message, bool is_counted);
void gprof_rater_end_trace(gprof_rater *self);

/* The end of a recent range, which the caller may move; NULL if its record has not come. */
uint64_t *gprof_rater_end_of(gprof_rater *self, uint64_t id);

#endif
