#include "analysis/analysis.h"

#include "analysis/parts/paths.h"
#include "analysis/parts/phases.h"
#include "analysis/steps/pace.h"
#include "analysis/steps/survey.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LIMIT 16384
#define OP_LIMIT 8192
#define KIND_LIMIT 32

/* Another core may have decoded the records, so each is fetched this many ahead of its turn. */
#define PREFETCHED 6
#define CACHE_LINE 64

/* The lanes must catch up before a step retires, so steps do that many at a time. */
#define RETIRED_AT_ONCE (GPROF_STEP_WINDOW / 8)

/* Kinds whose times show when the program ran; the others may bear none. */
#define TIMED_KINDS                                                                  \
    (GPROF_COMMAND_KINDS | GPROF_KIND(STEP) | GPROF_KIND(RANGE) | GPROF_KIND(SPAN) | \
     GPROF_KIND(MARK) | GPROF_KIND(API) | GPROF_KIND(STALL) | GPROF_KIND(ALLOC) |    \
     GPROF_KIND(FREE) | GPROF_KIND(OBJECT) | GPROF_KIND(COUNTER) | GPROF_KIND(FAULT))

/* Kinds that count towards their step. */
#define STEP_KINDS                                                                  \
    (GPROF_COMMAND_KINDS | GPROF_KIND(STEP) | GPROF_KIND(RANGE) | GPROF_KIND(API) | \
     GPROF_KIND(STALL) | GPROF_KIND(ALLOC))

/* With GPROF_FLAG_CUT, these only say what the program held from a time that is not reported on. */
#define HELD_KINDS                                                                      \
    (GPROF_KIND(ALLOC) | GPROF_KIND(FREE) | GPROF_KIND(RESERVE) | GPROF_KIND(RELEASE) | \
     GPROF_KIND(OBJECT))

/* Kinds whose item has its path. */
#define PLACED_KINDS (GPROF_COMMAND_KINDS | GPROF_KIND(RANGE) | GPROF_KIND(STALL))

static const gprof_part *const parts[] = {
#define PART_ROW(name) &gprof_##name##_part,
    GPROF_PARTS(PART_ROW)
#undef PART_ROW
};

typedef struct taker {
    gprof_taker *take;
    void *state;
} taker;

/* An analysis, with what the parts need not see. */
typedef struct driver {
    gprof_analysis analysis;
    uint64_t opened_ns;     /* when the trace began */
    uint64_t held_until_ns; /* the device ran work that was left out, before the next command */
    gprof_pace pace;
    gprof_late_steps late_found;
    void *states[GPROF_COUNT(parts)];
    gprof_taker *wishes[KIND_LIMIT][GPROF_COUNT(parts)];
    taker takers[KIND_LIMIT][GPROF_COUNT(parts) + 1]; /* the same, packed, up to an empty one */
} driver;

void gprof_listen(gprof_analysis *analysis, void *state, uint32_t kinds, gprof_taker *take)
{
    driver *self = (driver *)analysis;
    for (; kinds; kinds &= kinds - 1) {
        const int kind = __builtin_ctz(kinds);
        taker *next = self->takers[kind];
        for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
            gprof_taker **wish = &self->wishes[kind][part];
            *wish = self->states[part] == state ? take : *wish;
            if (*wish) {
                *next++ = (taker){*wish, self->states[part]};
            }
        }
        *next = (taker){0};
    }
}

gprof_analysis *gprof_analysis_create(const gprof_analysis_setup *setup)
{
    driver *self = XCNEW(driver);
    gprof_analysis *analysis = &self->analysis;
    analysis->source = setup->source;
    analysis->start_ns = UINT64_MAX;
    analysis->names = GPROF_TABLE(gprof_row, NAME_LIMIT);
    analysis->ops = GPROF_TABLE(gprof_op, OP_LIMIT);
    analysis->names.has_own_doubt = analysis->ops.has_own_doubt = true;
    analysis->nodes = gprof_nodes_create();
    analysis->lanes = (gprof_lanes){.spare_threads = setup->spare_threads,
                                    .has_full_table = &analysis->has_full_table};
    analysis->symbols = setup->symbols;
    analysis->samples = setup->samples;
    if (setup->late && setup->late->count) {
        analysis->steps.late = *setup->late;
    } else {
        analysis->late_found = &self->late_found;
    }

    cJSON *document = analysis->document = cJSON_CreateObject();
    gprof_json_add_count(document, "gprof_report", 1);
    cJSON *quality = gprof_json_add_object(document, "quality");
    gprof_json_add_list(quality, "doubts");
    gprof_json_add_list(quality, "notes");
    gprof_json_add_object(document, "totals");
    gprof_json_add_list(document, "traces");
    gprof_json_add_list(document, "advice");

    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        void *state = self->states[part] = xcalloc(1, parts[part]->size);
        gprof_listen(analysis, state, parts[part]->kinds, parts[part]->take);
        if (parts[part]->begin) {
            parts[part]->begin(state, analysis);
        }
    }
    return analysis;
}

/* Retires the steps up to the serial number `last`. Those up to `complete` are taken to have all
 * their records. */
static void retire_steps(driver *self, uint64_t last, uint64_t complete)
{
    gprof_analysis *analysis = &self->analysis;
    gprof_step_window *window = &analysis->steps;
    gprof_lanes_drain(&analysis->lanes);
    window->recent = NULL;
    while (window->retired < last) {
        gprof_step *step = gprof_step_with_serial(window, window->retired + 1);
        if (step->ended && !step->kind) {
            gprof_kinds_assign(&analysis->kinds, window, complete);
        }
        if (step->ended) {
            gprof_pace_set(&self->pace, window, step);
        }
        window->retired++;
        gprof_phases_settle(step);
        for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
            if (parts[part]->retire) {
                parts[part]->retire(self->states[part], analysis, step);
            }
        }
    }
}

void gprof_retire_all(gprof_analysis *analysis)
{
    retire_steps((driver *)analysis, analysis->steps.newest, analysis->steps.newest);
}

/* Returns true for a note that only tells the report what was found out about the steps. */
static bool take_plan(driver *self, const gprof_record *note)
{
    gprof_step_window *steps = &self->analysis.steps;
    if (strcmp(note->name, GPROF_NOTE_START_UP) == 0) {
        gprof_lanes_drain(&self->analysis.lanes);
        steps->steady_from_ns = note->start_ns;
    } else if (strcmp(note->name, GPROF_NOTE_INFERRED) == 0) {
        gprof_lanes_drain(&self->analysis.lanes);
        steps->are_inferred = true;
    } else {
        const bool is_left_out = strcmp(note->name, GPROF_NOTE_LEFT_OUT) == 0;
        self->held_until_ns = is_left_out ? note->end_ns : self->held_until_ns;
        return false;
    }
    return true;
}

GPROF_INLINE void look_up(driver *self, uint32_t kind_bit, gprof_item *item)
{
    gprof_analysis *analysis = &self->analysis;
    const gprof_record *record = item->record;
    uint64_t host_ns = record->start_ns;
    if (kind_bit & GPROF_COMMAND_KINDS) {
        host_ns = record->command.enqueue_ns;
        item->weighted_ns =
            record->flags & GPROF_FLAG_TIMED ? item->ns * GPROF_MAX(record->command.weight, 1) : 0;
    }
    if (kind_bit & GPROF_KIND(SPAN)) {
        host_ns = GPROF_MAX(host_ns, self->opened_ns); /* it may date from an earlier segment */
    }
    if (kind_bit & HELD_KINDS && record->flags & GPROF_FLAG_CUT) {
        item->op = gprof_op_named(analysis, record->op);
        return;
    }
    if (kind_bit & TIMED_KINDS) {
        if (GPROF_UNLIKELY(host_ns < analysis->start_ns)) {
            analysis->start_ns = host_ns;
        }
        analysis->end_ns = GPROF_MAX(analysis->end_ns, record->end_ns);
        item->op = gprof_op_named(analysis, record->op);
    }
    if (kind_bit & PLACED_KINDS) {
        item->path = gprof_path_of(analysis, record);
    }
    if (kind_bit & STEP_KINDS) {
        /* Threads that each mark one step end it at different times, and each end counts. */
        host_ns += kind_bit == GPROF_KIND(STEP) && item->ns ? item->ns - 1 : 0;
        item->step = gprof_step_at(&analysis->steps, record->step, host_ns);
    }
    if (kind_bit & GPROF_COMMAND_KINDS && GPROF_UNLIKELY(self->held_until_ns)) {
        item->step->held_until_ns = GPROF_MIN(self->held_until_ns, record->start_ns);
        self->held_until_ns = 0;
    }
    const bool is_in_step = item->step != &analysis->steps.outside;
    item->is_steady =
        is_in_step ? !item->step->is_warm_up : host_ns >= analysis->steps.steady_from_ns;
    if (kind_bit & GPROF_KIND(STALL) && !is_in_step && record->stall.cause == GPROF_STALL_BUILD) {
        item->is_steady &= !gprof_late_steps_have(&analysis->steps.late, GPROF_NO_STEP, host_ns);
    }
}

/* Where `kind` is a constant, all that is not for that kind is compiled away. */
GPROF_INLINE void hand_out(driver *self, const gprof_record *record, uint32_t kind)
{
    gprof_analysis *analysis = &self->analysis;
    gprof_step_window *window = &analysis->steps;
    analysis->records += kind != GPROF_RECORD_STEP || !window->are_inferred;
    gprof_item item = {
        .record = record,
        .ns = record->end_ns > record->start_ns ? record->end_ns - record->start_ns : 0,
        .step = &window->outside,
    };
    look_up(self, UINT32_C(1) << kind, &item);
    for (const taker *each = self->takers[kind]; each->take; each++) {
        each->take(each->state, analysis, &item);
    }
    if (GPROF_UNLIKELY(window->newest - window->retired == GPROF_STEP_WINDOW)) {
        retire_steps(self, window->retired + RETIRED_AT_ONCE,
                     window->retired + GPROF_STEP_WINDOW / 4);
    }
}

/* Returns false after the trace's end. */
static bool take_rare(driver *self, const gprof_record *record)
{
    gprof_analysis *analysis = &self->analysis;
    if (record->kind == GPROF_RECORD_PROCESS) {
        self->opened_ns = record->start_ns;
        analysis->trace = gprof_json_add_object(gprof_json_at(analysis->document, "traces"), NULL);
    }
    if (record->kind >= KIND_LIMIT ||
        (record->kind == GPROF_RECORD_NOTE && take_plan(self, record))) {
        return true;
    }
    if (record->kind == GPROF_RECORD_END) {
        gprof_lanes_drain(&analysis->lanes);
    }
    hand_out(self, record, record->kind);
    if (record->kind != GPROF_RECORD_END) {
        return true;
    }
    analysis->trace = NULL;
    memset(&analysis->known_names, 0, sizeof analysis->known_names);
    memset(&analysis->known_ops, 0, sizeof analysis->known_ops);
    return false;
}

GPROF_INLINE void prefetch(const gprof_record *record)
{
    const char *bytes = (const char *)record;
#pragma GCC unroll 8
    for (size_t at = 0; at < sizeof *record; at += CACHE_LINE) {
        __builtin_prefetch(bytes + at);
    }
}

size_t gprof_analysis_take(gprof_analysis *analysis, const gprof_record *const *records,
                           size_t count)
{
    driver *self = (driver *)analysis;
    gprof_table_watch(&analysis->has_full_table);
    analysis->tables = records[0]->tables;
    size_t taken = 0;
    for (; taken < count; taken++) {
        const gprof_record *record = records[taken];
        if (taken + PREFETCHED < count) {
            prefetch(records[taken + PREFETCHED]);
        }
        switch (record->kind) {
#define COMMON(kind)                                 \
    case GPROF_RECORD_##kind:                        \
        hand_out(self, record, GPROF_RECORD_##kind); \
        continue;
            COMMON(RANGE)
            COMMON(API)
            COMMON(KERNEL)
            COMMON(COPY)
            COMMON(STALL)
            COMMON(ALLOC)
            COMMON(FREE)
#undef COMMON
        default:
            break;
        }
        if (record->kind == GPROF_RECORD_PROCESS && analysis->trace) {
            break;
        }
        if (!take_rare(self, record)) {
            taken++;
            break;
        }
    }
    analysis->tables = NULL;
    gprof_table_watch(NULL);
    return taken;
}

/* Finds what the later trace's ops, paths and kinds of step are called here. */
static void merge_names(gprof_analysis *analysis, gprof_analysis *from)
{
    GPROF_TABLE_EACH (gprof_op, later, &from->ops) {
        gprof_op *op = gprof_table_merge_by_name(&analysis->ops, &from->ops, &later->work.row);
        op->work.name = op->work.row.name;
    }
    if (from->names.other) {
        gprof_table_merge_by_name(&analysis->names, &from->names, from->names.other);
    }
    gprof_nodes_merge(analysis, from->nodes);
    for (size_t i = 0; i < from->kinds.count; i++) {
        gprof_step_kind *kind = &from->kinds.rows[i].kind;
        kind->name = kind->is_declared ? gprof_keep(analysis, kind->name) : kind->name;
    }
    gprof_kinds_merge(&analysis->kinds, &from->kinds);
}

void gprof_analysis_merge(gprof_analysis *analysis, gprof_analysis *from)
{
    cJSON *rows = gprof_json_at(from->document, "traces");
    gprof_table_watch(&analysis->has_full_table);
    analysis->source = from->source;
    analysis->trace = rows->child;
    analysis->start_ns = from->start_ns;
    analysis->end_ns = from->end_ns;
    merge_names(analysis, from);
    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->merge) {
            parts[part]->merge(((driver *)analysis)->states[part], analysis,
                               ((driver *)from)->states[part], from);
        }
    }
    gprof_doubts_merge(analysis, from);
    gprof_json_move(gprof_json_at(analysis->document, "traces"), rows, SIZE_MAX);
    for (size_t i = 0; from->late_found && i < from->late_found->count; i++) {
        gprof_late_steps_add(analysis->late_found, from->late_found->steps[i]);
    }
    analysis->records += from->records;
    analysis->octaves.exhausted |= from->octaves.exhausted;
    analysis->has_full_table |= from->has_full_table;
    analysis->trace = NULL;
    gprof_table_watch(NULL);
}

cJSON *gprof_analysis_finish(gprof_analysis *analysis)
{
    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->conclude) {
            parts[part]->conclude(((driver *)analysis)->states[part], analysis);
        }
    }
    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->finish) {
            parts[part]->finish(((driver *)analysis)->states[part], analysis);
        }
    }
    if (analysis->names.other || analysis->ops.other) {
        gprof_doubt(analysis, "too_many_names",
                    "there are more names than the report keeps apart, so the later ones are "
                    "summed as (other)");
    }
    if (analysis->octaves.exhausted) {
        gprof_doubt(analysis, "too_many_percentiles",
                    "there are too many kernels and ops to keep percentiles for all of them");
    }
    cJSON *document = analysis->document;
    analysis->document = NULL;
    return document;
}

void gprof_analysis_free(gprof_analysis *analysis)
{
    if (!analysis) {
        return;
    }
    driver *self = (driver *)analysis;
    gprof_lanes_close(&analysis->lanes);
    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->clear) {
            parts[part]->clear(self->states[part]);
        }
        free(self->states[part]);
    }
    cJSON_Delete(analysis->document);
    gprof_nodes_free(analysis->nodes);
    gprof_table_clear(&analysis->names);
    gprof_table_clear(&analysis->ops);
    gprof_octaves_free(&analysis->octaves);
    gprof_step_window_free(&analysis->steps);
    free(self);
}
