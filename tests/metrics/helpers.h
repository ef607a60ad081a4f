/* A made-up device whose kernels take the time that a test says, and a reader of metrics files. */
#ifndef GPROF_TESTS_METRICS_HELPERS_H
#define GPROF_TESTS_METRICS_HELPERS_H

#include "core/core.h"

#include <gprof/device.h>

#define METRICS "m.prom"
#define US UINT64_C(1000)

extern gprof_device device;

/* `more` is further members of the config, each with a comma before it. */
void start_metrics(uint64_t period_ms, const char *more);

/* Says whether the launch was timed. */
bool launch(const char *name, uint64_t ns);

/* Shuts gprof down, and gives the file's text. */
const char *last_metrics(void);

/* The sum, and the number, of a metric's samples whose lines hold `part`. */
double sum_of(const char *text, const char *metric, const char *part);
size_t series_of(const char *text, const char *metric, const char *part);

/* The file's launch count, or -1 if there is no file. */
double launches_in(const char *path);

#endif
