/* Prometheus's text format. Nothing here depends on the host's locale. */
#ifndef GPROF_SUBSCRIBERS_METRICS_EXPOSITION_H
#define GPROF_SUBSCRIBERS_METRICS_EXPOSITION_H

#include "core/base/common.h"

#include <stdio.h>

/* Set `out` and `process`, the label that every sample bears. */
typedef struct gprof_exposition {
    FILE *out;
    const char *process;
    const char *family;
} gprof_exposition;

/* Begins the metric "gprof_" + `name`. */
void gprof_expose_family(gprof_exposition *page, const char *name, const char *type,
                         const char *help);

/* A line is a sample's start, any labels, and then one value. */
void gprof_expose_sample(const gprof_exposition *page, const char *suffix);

/* `text` is a user's, and NULL is "other". A text that cannot be shown as it is gains its hash, so
 * that two never give one label: a collector refuses samples that are alike. */
void gprof_expose_label(const gprof_exposition *page, const char *name, const char *text);
void gprof_expose_bound(const gprof_exposition *page, uint64_t ns);

void gprof_expose_number(const gprof_exposition *page, int64_t value);
void gprof_expose_seconds(const gprof_exposition *page, uint64_t ns);

#endif
