/* What the parts of the report share. Each part is one file in parts/, and one row below. */
#ifndef GPROF_ANALYSIS_PARTS_H
#define GPROF_ANALYSIS_PARTS_H

#include "analysis/stats.h"
#include "analysis/step.h"
#include "analysis/table.h"
#include "analysis/work.h"
#include "offline/source.h"

/* A record, with what the report and the earlier parts have looked up for it. */
typedef struct gprof_item {
    const gprof_record *record;
    uint64_t ns;          /* its duration */
    uint64_t weighted_ns; /* of a command: times the number that it stands for; 0 if untimed */
    gprof_op *op;         /* NULL outside any op */
    gprof_op *range;      /* of a range: the op that it is */
    gprof_step *step;     /* never NULL */
    gprof_work *kernel;
    gprof_work *work;     /* the kernel, or the sort of transfer */
    uint64_t own_idle_ns; /* of a command: so much of the device's gap before it is gprof's doing */
    bool first_launch;    /* of this kernel in this trace */
    bool is_steady; /* false in start-up: before the first steady step, or in a warm-up step */
} gprof_item;

typedef struct gprof_analysis {
    gprof_source source; /* of the trace being read */
    uint64_t start_ns;   /* its first and last times so far, on its own clock */
    uint64_t end_ns;
    cJSON *trace; /* its row in the document; NULL between traces */
    cJSON *document;
    uint64_t records;
    bool has_missed;
    gprof_table names;
    gprof_table ops;
    struct gprof_nodes *nodes; /* see paths.h */
    gprof_octaves octaves;
    gprof_step_window steps;
    gprof_late_steps *late_found; /* where to list the late warm-up, or NULL */
    struct gprof_symbols *symbols;
    struct gprof_samples *samples; /* what `diff` wants kept, or NULL; see samples.h */
} gprof_analysis;

/* X(name), in the order in which they get each record, and finish. */
#define GPROF_PARTS(X) \
    X(quality)         \
    X(kernels)         \
    X(transfers)       \
    X(ops)             \
    X(devices)         \
    X(calls)           \
    X(cost)            \
    X(idle)            \
    X(memory)          \
    X(leaks)           \
    X(triggers)        \
    X(steps)           \
    X(ranks)           \
    X(samples)         \
    X(pace_without)    \
    X(checks)

/* Of the functions, only `take` is needed. */
typedef struct gprof_part {
    size_t size;    /* of its state, which starts zeroed */
    uint32_t kinds; /* GPROF_KIND() of each kind that it takes */
    void (*begin)(void *self, gprof_analysis *analysis);
    void (*take)(void *self, gprof_analysis *analysis, gprof_item *item);
    /* Gets each step, in order, once nothing more can come for it. A trace's last steps retire when
     * the part `steps` takes its `end` record, and so after the parts above it have. */
    void (*retire)(void *self, gprof_analysis *analysis, const gprof_step *step);
    /* Adds to the document, and frees what no other part may still point to. */
    void (*finish)(void *self, gprof_analysis *analysis);
    void (*clear)(void *self); /* frees the rest, once all have finished */
} gprof_part;

#define GPROF_PART_DECLARATION(name) extern const gprof_part gprof_##name##_part;
GPROF_PARTS(GPROF_PART_DECLARATION)
#undef GPROF_PART_DECLARATION

#define GPROF_KIND(kind) (UINT32_C(1) << GPROF_RECORD_##kind)
#define GPROF_COMMAND_KINDS (GPROF_KIND(KERNEL) | GPROF_KIND(COPY) | GPROF_KIND(COMMAND))

/* The dumps that wait for the device, and so change the program's times. */
#define GPROF_WAITING_DUMPS (GPROF_DUMP_DATA | GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION)

/* Hands a step to each part that has a `retire`. */
void gprof_parts_retire(gprof_analysis *analysis, const gprof_step *step);

/* A copy that lasts as long as the report, the same for equal texts. NULL gives NULL. */
GPROF_INLINE const char *gprof_keep(gprof_analysis *analysis, const char *text)
{
    return text ? ((gprof_row *)gprof_table_by_name(&analysis->names, text))->name : NULL;
}

/* The op with this name. NULL gives NULL. */
gprof_op *gprof_op_named(gprof_analysis *analysis, const char *name);

GPROF_INLINE const char *gprof_op_name(const gprof_op *op)
{
    return op ? op->work.name : NULL;
}

/* A time of the trace being read, on the first trace's clock. */
GPROF_INLINE uint64_t gprof_aligned(const gprof_analysis *analysis, uint64_t ns)
{
    return ns + (uint64_t)analysis->source.offset_ns;
}

/* Says why some numbers should not be trusted, once for equal messages. */
void gprof_doubt(gprof_analysis *analysis, const char *code, const char *format, ...)
    GPROF_PRINTF(3, 4);

/* Adds the op, path, step and rank of a record of the trace being read. Where `path` is taken, as
 * by a dump's folder, that of the ranges is `op_path`. */
void gprof_write_place(const gprof_analysis *analysis, const gprof_record *record, cJSON *object);

#endif
