/* What the parts of the report share. Each part is one file in parts/, and one row below. */
#ifndef GPROF_ANALYSIS_PARTS_H
#define GPROF_ANALYSIS_PARTS_H

#include "analysis/lane.h"
#include "analysis/stats.h"
#include "analysis/step.h"
#include "analysis/steps/kinds.h"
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
    /* Of a range, a command or a stall: what gprof_path_of() gives. */
    const gprof_path *path;
    gprof_work *kernel;
    gprof_work *work;  /* the kernel, or the sort of transfer */
    bool first_launch; /* of this kernel in this trace */
    bool is_steady;    /* false in start-up: before the first steady step, or in a warm-up step */
} gprof_item;

/* What a text at one address in the trace's tables was found to be. */
typedef struct gprof_known_texts {
    struct gprof_known_text {
        const char *text;
        void *found;
    } slots[4096];
} gprof_known_texts;

/* Each trace has one of its own. The first trace's then becomes the total, into which the later
 * ones are merged. */
typedef struct gprof_analysis {
    gprof_source source; /* of the trace being read or merged */
    cJSON *trace;        /* its row in the document; NULL at other times */
    uint64_t start_ns;   /* its first and last times so far, on its own clock */
    uint64_t end_ns;
    cJSON *document;
    uint64_t records;
    bool has_missed;
    _Atomic bool has_full_table; /* other than those of names and ops */
    gprof_table names;
    gprof_table ops;
    struct gprof_nodes *nodes; /* see paths.h */
    gprof_octaves octaves;
    gprof_step_window steps;
    gprof_kinds kinds;
    gprof_lanes lanes;
    gprof_late_steps *late_found; /* where to list the late warm-up, or NULL */
    struct gprof_symbols *symbols;
    struct gprof_samples *samples; /* what `diff` wants kept, or NULL; see samples.h */
    const gprof_tables *tables;    /* of the trace being read, or NULL */
    gprof_known_texts known_names;
    gprof_known_texts known_ops;
} gprof_analysis;

/* X(name), in the order in which they get each record, and finish. */
#define GPROF_PARTS(X) \
    X(quality)         \
    X(kernels)         \
    X(transfers)       \
    X(ops)             \
    X(devices)         \
    X(calls)           \
    X(idle)            \
    X(memory)          \
    X(leaks)           \
    X(triggers)        \
    X(steps)           \
    X(ranks)           \
    X(samples)         \
    X(pace_without)    \
    X(checks)

typedef void gprof_taker(void *self, gprof_analysis *analysis, gprof_item *item);

/* A state serves for one trace. It then either takes in the later traces' states and finishes, or
 * is itself taken in. Any function may be NULL. */
typedef struct gprof_part {
    size_t size;    /* of its state, which starts zeroed */
    uint32_t kinds; /* GPROF_KIND() of each kind that `take` gets; see also gprof_listen() */
    void (*begin)(void *self, gprof_analysis *analysis);
    gprof_taker *take;
    /* Gets each step, in order, once nothing more can come for it. A trace's last steps retire when
     * the part `steps` takes its `end` record, and so after the parts above it have. */
    void (*retire)(void *self, gprof_analysis *analysis, const gprof_step *step);
    /* Takes in the state of the next trace, and what that added to the document in `from`. Nothing
     * of either lasts: use gprof_keep(), and the functions whose names end in `in_total`. */
    void (*merge)(void *self, gprof_analysis *analysis, void *later, gprof_analysis *from);
    void (*conclude)(void *self, gprof_analysis *analysis); /* for what others' `finish` needs */
    void (*finish)(void *self, gprof_analysis *analysis);   /* adds to the document */
    void (*clear)(void *self); /* frees all, once every part has finished or been taken in */
} gprof_part;

#define GPROF_PART_DECLARATION(name) extern const gprof_part gprof_##name##_part;
GPROF_PARTS(GPROF_PART_DECLARATION)
#undef GPROF_PART_DECLARATION

#define GPROF_KIND(kind) (UINT32_C(1) << GPROF_RECORD_##kind)
#define GPROF_COMMAND_KINDS (GPROF_KIND(KERNEL) | GPROF_KIND(COPY) | GPROF_KIND(COMMAND))

/* The dumps that wait for the device, and so change the program's times. */
#define GPROF_WAITING_DUMPS (GPROF_DUMP_DATA | GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION)

/* Has the part with this state get these kinds of record through `take`, or not at all if that is
 * NULL. It must not be called for the kind that is being taken. */
void gprof_listen(gprof_analysis *analysis, void *state, uint32_t kinds, gprof_taker *take);

/* Hands each step that is left to the parts that have a `retire`. */
void gprof_retire_all(gprof_analysis *analysis);

GPROF_INLINE struct gprof_known_text *gprof_known_slot(gprof_known_texts *known, const char *text)
{
    return &known->slots[(uintptr_t)text / sizeof(uint64_t) % GPROF_COUNT(known->slots)];
}

const char *gprof_name_search(gprof_analysis *analysis, const char *text);
gprof_op *gprof_op_search(gprof_analysis *analysis, const char *name);

/* A copy that lasts as long as the analysis, the same for equal texts. NULL gives NULL. */
GPROF_INLINE const char *gprof_keep(gprof_analysis *analysis, const char *text)
{
    const struct gprof_known_text *known = gprof_known_slot(&analysis->known_names, text);
    return GPROF_LIKELY(known->text == text) ? known->found : gprof_name_search(analysis, text);
}

/* The op with this name. NULL gives NULL. */
GPROF_INLINE gprof_op *gprof_op_named(gprof_analysis *analysis, const char *name)
{
    const struct gprof_known_text *known = gprof_known_slot(&analysis->known_ops, name);
    return GPROF_LIKELY(known->text == name) ? known->found : gprof_op_search(analysis, name);
}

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

/* Takes over the doubts of a later trace. */
void gprof_doubts_merge(gprof_analysis *analysis, const gprof_analysis *from);

/* Adds the op, path, step and rank of a record of the trace being read. Where `path` is taken, as
 * by a dump's folder, that of the ranges is `op_path`. */
void gprof_write_place(const gprof_analysis *analysis, const gprof_record *record, cJSON *object);

#endif
