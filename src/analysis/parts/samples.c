/* For `diff`: the time of each step, kernel, transfer, op and span, in the order of the run. */
#include "analysis/samples.h"

#include "analysis/parts/children.h"
#include "analysis/parts/paths.h"
#include "analysis/steps/beat.h"

#include <libiberty/libiberty.h>

/* How many steps back a command that comes late is looked for. */
#define LOOK_BACK 256

typedef struct amount {
    gprof_measure *measure;
    double ns;
} amount;

/* A step's kind, and so its place, is known only from its own record. What comes sooner waits. */
typedef struct open_step {
    uint64_t serial;
    bool has_ended;
    bool has_first_launch;
    bool is_late;            /* it is warm-up, but came after start-up */
    gprof_sequence *stratum; /* NULL for a step that is not whole */
    size_t stratum_index;
    uint64_t position;
    amount *pending;
    size_t pending_count;
} open_step;

typedef struct known_measure {
    gprof_row row; /* by sort, and by the address of its name or path */
    gprof_measure *measure;
} known_measure;

typedef struct collector {
    gprof_samples *samples; /* NULL unless the report is made for `diff` */
    open_step *steps;
    open_step gap;        /* what has come in no step since the latest one ended */
    uint64_t last_serial; /* of that step */
    gprof_table known;
    gprof_table threads;
    gprof_sequence kinds[GPROF_STEP_KIND_LIMIT];
    const gprof_step_kind *kind_of[GPROF_STEP_KIND_LIMIT];
    uint64_t first_start_ns;
    uint64_t last_done_ns;
} collector;

static gprof_measure *measure_named(collector *self, gprof_measure_sort sort, const char *name,
                                    const gprof_path *path, bool is_sum)
{
    cJSON *names = cJSON_CreateObject();
    gprof_json_add_text(names, "name", name);
    gprof_json_add_path(names, "path", path);
    char *printed = cJSON_PrintUnformatted(names);
    char *identity = xasprintf("%d %d %s", (int)sort, is_sum, printed);
    gprof_measure *measure = gprof_table_by_name(&self->samples->measures, identity);
    free(identity);
    free(printed);
    if (measure->names) {
        cJSON_Delete(names);
    } else {
        measure->names = names;
        measure->sort = sort;
        measure->is_sum = is_sum;
    }
    return measure;
}

/* `name` is one that the report keeps. Kernels go by name alone, so that an edit changes no row. */
static gprof_measure *measure_of(collector *self, gprof_measure_sort sort, const char *name,
                                 const gprof_path *path)
{
    known_measure *known = gprof_table_by_key(&self->known, sort, (uintptr_t)name, (uintptr_t)path);
    if (!known->measure) {
        const char *all = sort == GPROF_MEASURE_KERNEL     ? "all kernels"
                          : sort == GPROF_MEASURE_TRANSFER ? "all transfers"
                                                           : name;
        gprof_measure *sum = measure_named(self, sort, all, NULL, true);
        known->measure = measure_named(self, sort, name, path, false);
        known->measure->sum = sum;
        sum->only_part = sum->occurrences == 0 ? known->measure : NULL;
    }
    return known->measure;
}

static open_step *open_step_of(collector *self, const gprof_step *step)
{
    if (!self->steps) {
        self->steps = xcalloc(GPROF_STEP_WINDOW, sizeof *self->steps);
    }
    open_step *open = &self->steps[step->serial % GPROF_STEP_WINDOW];
    if (open->serial != step->serial) {
        free(open->pending);
        *open = (open_step){.serial = step->serial};
    }
    return open;
}

static void add_to_step(open_step *step, gprof_measure *measure, double ns)
{
    if (step->stratum) {
        gprof_course **course = &measure->by_step[step->stratum_index];
        *course = *course ? *course : xcalloc(1, sizeof **course);
        gprof_course_add(*course, step->position, ns);
    } else if (!step->has_ended) {
        if (!step->pending || measure->pending_serial != step->serial) {
            const size_t count = step->pending_count++;
            if ((count & (count - 1)) == 0) {
                step->pending = xrealloc(step->pending, GPROF_MAX(2 * count, 1) * sizeof(amount));
            }
            step->pending[count] = (amount){measure, 0};
            measure->pending_serial = step->serial;
            measure->pending_index = count;
        }
        step->pending[measure->pending_index].ns += ns;
    }
}

/* Work between two steps counts for the second, as its time does. NULL before the first step. */
static open_step *open_step_for(collector *self, gprof_analysis *analysis, const gprof_item *item)
{
    if (item->step->serial) {
        return open_step_of(self, item->step);
    }
    const uint64_t ns = gprof_host_ns(item->record);
    for (uint64_t back = 0; back < GPROF_MIN(self->last_serial, LOOK_BACK); back++) {
        const gprof_step *step = gprof_step_with_serial(&analysis->steps, self->last_serial - back);
        if (step->ended && ns >= step->start_ns - step->sums.gap_ns) {
            return ns < step->start_ns               ? open_step_of(self, step)
                   : back == 0 && ns >= step->end_ns ? &self->gap
                                                     : NULL;
        }
    }
    return NULL;
}

static void add(collector *self, gprof_analysis *analysis, const gprof_item *item,
                gprof_measure *measure, double ns)
{
    open_step *step = open_step_for(self, analysis, item);
    gprof_measure *both[] = {measure, measure->sum};
    for (size_t i = 0; i < GPROF_COUNT(both); i++) {
        gprof_course_add(&both[i]->by_occurrence, both[i]->occurrences++, ns);
        if (GPROF_COMMAND_KINDS >> item->record->kind & 1) {
            gprof_tally_add(&both[i]->commands, item->record);
        }
        if (step) {
            add_to_step(step, both[i], ns);
        }
    }
}

static void take_command(collector *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    const bool has_time = record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT);
    if (item->step->serial && item->first_launch) {
        open_step_of(self, item->step)->has_first_launch = true;
    }
    /* A command buffer's time holds that of its kernels, if they have none of their own. */
    if (record->flags & GPROF_FLAG_NO_WORK || (record->flags & GPROF_FLAG_REPLAYED && !has_time)) {
        return;
    }
    self->samples->commands++;
    self->samples->untimed += !has_time && record->kind != GPROF_RECORD_COMMAND;
    if (!has_time) {
        return;
    }
    const bool is_transfer = record->kind == GPROF_RECORD_COPY;
    gprof_measure *measure =
        measure_of(self, is_transfer ? GPROF_MEASURE_TRANSFER : GPROF_MEASURE_KERNEL,
                   gprof_keep(analysis, record->name), NULL);
    const double ns = (double)gprof_tally_estimate(&measure->commands, record);
    add(self, analysis, item, measure, ns);
    const gprof_path *path = item->path;
    if (path && !is_transfer) {
        add(self, analysis, item, measure_of(self, GPROF_MEASURE_OP_DEVICE, path->name, path), ns);
    }
}

/* An op's host time leaves out its children and its waits for a device, which have other rows. */
static void take_range(collector *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_children children = gprof_children_claim(&self->threads, item->record);
    uint64_t own_ns = item->ns - GPROF_MIN(item->record->range.suspended_ns, item->ns);
    for (size_t i = 0; i < children.count; i++) {
        own_ns -= GPROF_MIN(children.items[i].end_ns - children.items[i].start_ns, own_ns);
    }
    gprof_children_leave(&self->threads, item->record, NULL);
    const gprof_path *path = item->path;
    if (path) {
        add(self, analysis, item, measure_of(self, GPROF_MEASURE_OP_HOST, path->name, path),
            (double)own_ns);
    }
}

static void take_stall(collector *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    if (record->stall.cause != GPROF_STALL_WAIT && record->stall.cause != GPROF_STALL_TRANSFER) {
        return;
    }
    gprof_children_leave(&self->threads, record, NULL);
    const gprof_path *path = item->path;
    if (path) {
        add(self, analysis, item, measure_of(self, GPROF_MEASURE_OP_WAITS, path->name, path),
            (double)item->ns);
    }
}

static void hand_over(open_step *from, open_step *to)
{
    for (size_t i = 0; i < from->pending_count; i++) {
        add_to_step(to, from->pending[i].measure, from->pending[i].ns);
    }
    free(from->pending);
    from->pending = NULL;
    from->pending_count = 0;
}

static void take_step(collector *self, const gprof_item *item)
{
    gprof_samples *samples = self->samples;
    open_step *step = open_step_of(self, item->step);
    if (step->has_ended) {
        return;
    }
    step->has_ended = true;
    if (!(item->record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED))) {
        const char *kind = item->record->detail;
        step->stratum = gprof_table_by_name(&samples->stratum_names, kind ? kind : "");
        while (step->stratum_index < samples->stratum_count &&
               samples->strata[step->stratum_index] != step->stratum) {
            step->stratum_index++;
        }
        samples->strata[step->stratum_index] = step->stratum;
        samples->stratum_count = GPROF_MAX(samples->stratum_count, step->stratum_index + 1);
        step->position = step->stratum->length++;
    }
    hand_over(step, step);
    hand_over(&self->gap, step);
    self->last_serial = step->serial;
    self->gap.serial = ~step->serial; /* unlike any step's, and any other gap's */
}

static void take_span(collector *self, const gprof_item *item)
{
    if (!(item->record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED))) {
        gprof_sequence *spans = gprof_table_by_name(&self->samples->spans, item->record->name);
        gprof_sequence_add(spans, spans->length++, (double)item->ns, (double)item->ns);
        if (!item->is_steady) {
            spans->start_up = spans->warm_up = spans->length;
        }
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    collector *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_RANGE) {
        take_range(self, analysis, item);
    } else if (record->kind == GPROF_RECORD_STALL) {
        take_stall(self, analysis, item);
    } else if (record->kind == GPROF_RECORD_STEP) {
        if (item->step->serial) {
            take_step(self, item);
        }
    } else if (record->kind == GPROF_RECORD_SPAN) {
        take_span(self, item);
    } else {
        take_command(self, analysis, item);
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    collector *self = state;
    self->known = GPROF_TABLE(known_measure, SIZE_MAX);
    self->threads = gprof_children_table();
    self->first_start_ns = UINT64_MAX;
    self->samples = analysis->samples;
    if (self->samples) {
        gprof_listen(analysis, self,
                     GPROF_COMMAND_KINDS | GPROF_KIND(RANGE) | GPROF_KIND(STALL) |
                         GPROF_KIND(STEP) | GPROF_KIND(SPAN),
                     take);
    }
}

/* Late warm-up may stand amid steady steps, so only its compiling can move to start-up. */
static uint64_t moved_ns(const gprof_step *step, const open_step *open)
{
    return open->is_late ? gprof_step_compile_ns(step) + gprof_step_compile_before_ns(step) : 0;
}

static void add_step(gprof_sequence *to, uint64_t position, const gprof_step *step,
                     const open_step *open)
{
    const uint64_t inside_ns = step->sums.period_ns -
                               GPROF_MIN(step->rest_ns, step->sums.period_ns) -
                               (open->is_late ? gprof_step_compile_ns(step) : 0);
    gprof_sequence_add(to, position, (double)(step->sums.period_ns - moved_ns(step, open)),
                       (double)inside_ns);
    if (step->is_warm_up && (!open->is_late || position == to->warm_up)) {
        to->warm_up = position + 1;
        if (open->has_first_launch || position == 0) {
            to->start_up = position + 1;
        }
    }
}

static void retire(void *state, gprof_analysis *analysis, const gprof_step *step)
{
    collector *self = state;
    open_step *open = analysis->samples && step->ended ? open_step_of(self, step) : NULL;
    if (!open) {
        return;
    }
    self->first_start_ns = GPROF_MIN(self->first_start_ns, step->start_ns);
    self->last_done_ns = GPROF_MAX(self->last_done_ns, step->done_ns);
    if (!open->stratum) {
        return;
    }
    open->is_late = gprof_step_is_late_warm_up(&analysis->steps, step);
    analysis->samples->before_ns += (double)moved_ns(step, open);
    add_step(open->stratum, open->position, step, open);
    if (step->kind && !step->kind->is_declared) {
        gprof_sequence *kind = &self->kinds[step->kind->index];
        self->kind_of[step->kind->index] = step->kind;
        add_step(kind, kind->length++, step, open);
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    collector *self = state;
    gprof_samples *samples = analysis->samples;
    if (!samples) {
        return;
    }
    for (size_t i = 0; i < GPROF_STEP_KIND_LIMIT; i++) {
        if (self->kind_of[i]) {
            gprof_sequence *kept = gprof_table_by_name(&samples->kinds, self->kind_of[i]->name);
            free(kept->samples);
            self->kinds[i].row = kept->row;
            *kept = self->kinds[i];
        }
    }
    if (self->first_start_ns != UINT64_MAX) {
        samples->before_ns +=
            (double)(self->first_start_ns - GPROF_MIN(analysis->start_ns, self->first_start_ns));
        samples->after_ns =
            (double)(analysis->end_ns - GPROF_MIN(analysis->end_ns, self->last_done_ns));
    }
}

static void clear(void *state)
{
    collector *self = state;
    for (size_t i = 0; self->steps && i < GPROF_STEP_WINDOW; i++) {
        free(self->steps[i].pending);
    }
    free(self->steps);
    free(self->gap.pending);
    gprof_table_clear(&self->known);
    gprof_children_clear(&self->threads);
}

const gprof_part gprof_samples_part = {
    .size = sizeof(collector),
    .begin = begin,
    .retire = retire,
    .finish = finish,
    .clear = clear,
};
