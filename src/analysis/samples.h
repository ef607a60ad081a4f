/* What `diff` keeps of one run. A report has totals and percentiles, but the noise of a figure can
 * only be told from its course in time. parts/samples.c fills this in; its size is bounded. */
#ifndef GPROF_ANALYSIS_SAMPLES_H
#define GPROF_ANALYSIS_SAMPLES_H

#include "analysis/stats.h"
#include "analysis/table.h"

#define GPROF_COURSE_BINS 128

/* Amounts by their position, which is a step's or an occurrence's count from 0. Neighbours share a
 * bin once there are more positions than bins. Zero it to begin. */
typedef struct gprof_course {
    unsigned shift; /* a bin holds 2 to this power of positions */
    double bins[GPROF_COURSE_BINS];
} gprof_course;

void gprof_course_add(gprof_course *course, uint64_t position, double amount);

/* Positions from the first up to, but not including, the second. */
typedef struct gprof_stretch {
    uint64_t from;
    uint64_t to;
} gprof_stretch;

/* The sum over a stretch of a course with `length` positions. A bin that the stretch cuts counts in
 * proportion. NULL has nothing in it. */
double gprof_course_sum(const gprof_course *course, uint64_t length, gprof_stretch stretch);

typedef struct gprof_sample {
    uint64_t position;
    double ns;
} gprof_sample;

/* Like things in their order: the steps of a kind, or the spans with one name. */
typedef struct gprof_sequence {
    gprof_row row;
    uint64_t length;
    uint64_t start_up;     /* so many leading ones are start-up: they launch new kernels */
    uint64_t warm_up;      /* and so many with those that are merely slow */
    gprof_course time;     /* a step's pace, or a span's duration */
    gprof_course inside;   /* the part of that from its beginning on, */
    gprof_course rest;     /* and the part before it */
    gprof_sample *samples; /* from each one's beginning until it was done; a draw, of very many */
    size_t sample_count;
    unsigned thinning;
} gprof_sequence;

void gprof_sequence_add(gprof_sequence *sequence, uint64_t position, double time_ns,
                        double inside_ns);

/* X(constant, kind of row, what is measured) */
#define GPROF_MEASURE_SORTS(X)      \
    X(KERNEL, kernel, "device")     \
    X(TRANSFER, transfer, "device") \
    X(OP_DEVICE, op, "device")      \
    X(OP_HOST, op, "host")          \
    X(OP_WAITS, op, "waits")

typedef enum gprof_measure_sort {
#define GPROF_MEASURE_CONSTANT(constant, kind, what) GPROF_MEASURE_##constant,
    GPROF_MEASURE_SORTS(GPROF_MEASURE_CONSTANT)
#undef GPROF_MEASURE_CONSTANT
} gprof_measure_sort;

/* Steps are compared with their like. Each kind that the host names is a stratum, and all other
 * steps are one: a kind that gprof told apart may be the very thing that a regression adds. */
#define GPROF_STRATUM_LIMIT 33

/* The time of a kernel, a transfer or an op. Its row's name is the same in any run. */
typedef struct gprof_measure {
    gprof_row row;
    gprof_measure_sort sort;
    cJSON *names; /* `name`, and an op's `path`, which is null if it stands for all of its paths */
    bool is_sum;  /* of all kernels, of all transfers, or of all of an op's paths */
    const struct gprof_measure *only_part; /* of a sum that has just one */
    gprof_tally commands;
    uint64_t occurrences;
    gprof_course by_occurrence;
    gprof_course *by_step[GPROF_STRATUM_LIMIT];
    struct gprof_measure *sum; /* that it is a part of */
    uint64_t pending_serial;   /* these two are the part's */
    size_t pending_index;
} gprof_measure;

typedef struct gprof_samples {
    gprof_table measures;
    gprof_table spans;
    gprof_table kinds; /* that gprof told apart */
    gprof_sequence *strata[GPROF_STRATUM_LIMIT];
    size_t stratum_count;
    gprof_table stratum_names; /* owns the strata; "" is that of the steps with no named kind */
    double before_ns;          /* the first step; and the compiling in late warm-up */
    double after_ns;           /* the last */
    uint64_t commands;
    uint64_t untimed; /* of those, the ones whose time no other record has or stands for */
} gprof_samples;

gprof_samples *gprof_samples_create(void);
void gprof_samples_empty(gprof_samples *samples);
void gprof_samples_free(gprof_samples *samples);

/* The row with this name, or NULL. */
void *gprof_samples_find(const gprof_table *table, const char *name);

#endif
