/* How long the spans of each name take. */
#ifndef GPROF_SUBSCRIBERS_METERS_SPANS_H
#define GPROF_SUBSCRIBERS_METERS_SPANS_H

#include "subscribers/meters/meters.h"

/* The last of the meters has no name, and takes the spans of all further names. */
#define GPROF_SPAN_METERS 33

extern GPROF_HIDDEN gprof_meter gprof_span_meters[GPROF_SPAN_METERS];

/* Spans whose start was forgotten, since so many were open at once. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_spans_forgotten;

/* Call these while gprof_metrics_are_on(). Ids count up from 1. An unknown one is ignored. */
void gprof_meter_span_begins(uint64_t id, const char *name);
void gprof_meter_span_ended(uint64_t id);

void gprof_span_meters_forked(void);

#endif
