/* Hands each record to the parts that want it. */
#include "analysis/report.h"

#include "analysis/advice.h"
#include "analysis/parts.h"
#include "analysis/steps/survey.h"
#include "offline/symbols.h"
#include "reader/traits.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LIMIT 16384
#define OP_LIMIT 8192
#define KIND_LIMIT 32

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

static const gprof_part *const parts[] = {
#define PART_ROW(name) &gprof_##name##_part,
    GPROF_PARTS(PART_ROW)
#undef PART_ROW
};

typedef struct taker {
    void (*take)(void *self, gprof_analysis *analysis, gprof_item *item);
    void *state;
} taker;

struct gprof_report {
    const gprof_source *source;
    gprof_analysis analysis;
    uint64_t opened_ns; /* when the trace began */
    uint64_t
        held_until_ns; /* the device ran work that was left out, just before the next command */
    void *states[GPROF_COUNT(parts)];
    struct {
        const char *name; /* in the tables of the trace being read */
        gprof_op *op;
    } known_ops[4096];
    taker takers[KIND_LIMIT][GPROF_COUNT(parts) + 1]; /* of each kind, up to an empty one */
};

static void begin_trace(gprof_report *report)
{
    gprof_analysis *analysis = &report->analysis;
    analysis->source = *report->source;
    analysis->start_ns = UINT64_MAX;
    analysis->end_ns = 0;
    analysis->steps.steady_from_ns = 0;
    analysis->steps.are_inferred = false;
    report->held_until_ns = 0;
    memset(report->known_ops, 0, sizeof report->known_ops);
    analysis->trace = gprof_json_add_object(gprof_json_at(analysis->document, "traces"), NULL);
}

/* Returns true for a note that only tells the report what was found out about the steps. */
static bool take_plan(gprof_report *report, const gprof_record *note)
{
    gprof_step_window *steps = &report->analysis.steps;
    if (strcmp(note->name, GPROF_NOTE_START_UP) == 0) {
        steps->steady_from_ns = note->start_ns;
    } else if (strcmp(note->name, GPROF_NOTE_INFERRED) == 0) {
        steps->are_inferred = true;
    } else {
        const bool is_left_out = strcmp(note->name, GPROF_NOTE_LEFT_OUT) == 0;
        report->held_until_ns = is_left_out ? note->end_ns : report->held_until_ns;
        return false;
    }
    return true;
}

GPROF_INLINE gprof_op *op_of(gprof_report *report, const gprof_record *record)
{
    const size_t slot = (uintptr_t)record->op / sizeof(uint64_t) % GPROF_COUNT(report->known_ops);
    const __auto_type known = &report->known_ops[slot];
    if (GPROF_LIKELY(known->name == record->op)) {
        return known->op;
    }
    gprof_op *op = gprof_op_named(&report->analysis, record->op);
    if (gprof_text_lasts(record->tables, record->op)) {
        known->name = record->op;
        known->op = op;
    }
    return op;
}

static void look_up(gprof_report *report, uint32_t kind_bit, gprof_item *item)
{
    gprof_analysis *analysis = &report->analysis;
    const gprof_record *record = item->record;
    uint64_t host_ns = record->start_ns;
    if (kind_bit & GPROF_COMMAND_KINDS) {
        host_ns = record->command.enqueue_ns;
        item->weighted_ns =
            record->flags & GPROF_FLAG_TIMED ? item->ns * GPROF_MAX(record->command.weight, 1) : 0;
    }
    if (kind_bit & GPROF_KIND(SPAN)) {
        host_ns = GPROF_MAX(host_ns, report->opened_ns); /* it may date from an earlier segment */
    }
    if (kind_bit & HELD_KINDS && record->flags & GPROF_FLAG_CUT) {
        item->op = op_of(report, record);
        return;
    }
    if (kind_bit & TIMED_KINDS) {
        analysis->start_ns = GPROF_MIN(analysis->start_ns, host_ns);
        analysis->end_ns = GPROF_MAX(analysis->end_ns, record->end_ns);
        item->op = op_of(report, record);
    }
    if (kind_bit & STEP_KINDS) {
        /* Threads that each mark one step end it at different times, and each end counts. */
        host_ns += kind_bit == GPROF_KIND(STEP) && item->ns ? item->ns - 1 : 0;
        item->step = gprof_step_at(&analysis->steps, record->step, host_ns);
    }
    if (GPROF_UNLIKELY(report->held_until_ns) && kind_bit & GPROF_COMMAND_KINDS) {
        item->step->held_until_ns = GPROF_MIN(report->held_until_ns, record->start_ns);
        report->held_until_ns = 0;
    }
    item->is_steady =
        item->step->serial ? !item->step->is_warm_up : host_ns >= analysis->steps.steady_from_ns;
    if (kind_bit & GPROF_KIND(STALL) && !item->step->serial &&
        record->stall.cause == GPROF_STALL_BUILD) {
        item->is_steady &= !gprof_late_steps_have(&analysis->steps.late, GPROF_NO_STEP, host_ns);
    }
}

static void take_records(const gprof_record *const *records, size_t count, void *user)
{
    gprof_report *report = user;
    gprof_analysis *analysis = &report->analysis;
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = records[i];
        if (GPROF_UNLIKELY(record->kind == GPROF_RECORD_PROCESS)) {
            begin_trace(report);
            report->opened_ns = record->start_ns;
        }
        if (GPROF_UNLIKELY(record->kind >= KIND_LIMIT || !analysis->trace ||
                           (record->kind == GPROF_RECORD_NOTE && take_plan(report, record)))) {
            continue;
        }
        analysis->records += record->kind != GPROF_RECORD_STEP || !analysis->steps.are_inferred;
        gprof_item item = {
            .record = record,
            .ns = record->end_ns > record->start_ns ? record->end_ns - record->start_ns : 0,
            .step = &analysis->steps.outside,
        };
        look_up(report, UINT32_C(1) << record->kind, &item);
        for (const taker *each = report->takers[record->kind]; each->take; each++) {
            each->take(each->state, analysis, &item);
        }
        if (GPROF_UNLIKELY(record->kind == GPROF_RECORD_END)) {
            analysis->trace = NULL;
        }
    }
}

void gprof_parts_retire(gprof_analysis *analysis, const gprof_step *step)
{
    gprof_report *report = (gprof_report *)((char *)analysis - offsetof(gprof_report, analysis));
    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->retire) {
            parts[part]->retire(report->states[part], analysis, step);
        }
    }
}

gprof_report *gprof_report_create(const gprof_source *source)
{
    gprof_report *report = xcalloc(1, sizeof *report);
    report->source = source;
    gprof_analysis *analysis = &report->analysis;
    analysis->names = GPROF_TABLE(gprof_row, NAME_LIMIT);
    analysis->ops = GPROF_TABLE(gprof_op, OP_LIMIT);
    analysis->symbols = gprof_symbols_new();

    cJSON *document = analysis->document = cJSON_CreateObject();
    gprof_json_add_count(document, "gprof_report", 1);
    cJSON *quality = gprof_json_add_object(document, "quality");
    gprof_json_add_list(quality, "doubts");
    gprof_json_add_list(quality, "notes");
    gprof_json_add_object(document, "totals");
    gprof_json_add_list(document, "traces");
    gprof_json_add_list(document, "advice");

    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        report->states[part] = xcalloc(1, parts[part]->size);
        if (parts[part]->begin) {
            parts[part]->begin(report->states[part], analysis);
        }
    }
    for (size_t kind = 0; kind < KIND_LIMIT; kind++) {
        taker *next = report->takers[kind];
        for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
            if (parts[part]->kinds >> kind & 1) {
                *next++ = (taker){parts[part]->take, report->states[part]};
            }
        }
    }
    return report;
}

void gprof_report_fill(gprof_report *report, struct gprof_samples *samples)
{
    report->analysis.samples = samples;
}

void gprof_report_late_warm_up(gprof_report *report, gprof_late_steps *late)
{
    report->analysis.steps.late = *late;
    report->analysis.late_found = late->count ? NULL : late;
}

gprof_sink gprof_report_sink(gprof_report *report)
{
    return (gprof_sink){.size = sizeof(gprof_sink), .write = take_records, .user = report};
}

void gprof_report_missed(gprof_report *report)
{
    report->analysis.has_missed = true;
    gprof_doubt(&report->analysis, "unreadable", "some of the files could not be read");
}

cJSON *gprof_report_finish(gprof_report *report)
{
    gprof_analysis *analysis = &report->analysis;
    if (analysis->trace) {
        const gprof_record end = {.kind = GPROF_RECORD_END, .name = "", .step = GPROF_NO_STEP};
        take_records(&(const gprof_record *){&end}, 1, report);
    }
    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->finish) {
            parts[part]->finish(report->states[part], analysis);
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
    gprof_advise(document);

    for (size_t part = 0; part < GPROF_COUNT(parts); part++) {
        if (parts[part]->clear) {
            parts[part]->clear(report->states[part]);
        }
        free(report->states[part]);
    }
    gprof_table_clear(&analysis->names);
    gprof_table_clear(&analysis->ops);
    gprof_octaves_free(&analysis->octaves);
    gprof_symbols_free(analysis->symbols);
    free(analysis->steps.steps);
    free(report);
    return document;
}
